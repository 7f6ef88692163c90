// Whole groups take different branches, each with its own barriers, or return before any.
//! global 96
//! local 32
//! buffer int out[96] = -1
//! expect out = i < 32 ? 31 - i : i < 64 ? (i + 1) % 32 * 2 : -1
kernel void k(global int *out) {
    local int slots[32];
    int l = get_local_id(0);
    if (get_group_id(0) == 2) return;
    if (get_group_id(0) == 0) {
        slots[l] = l;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] = slots[31 - l];
    } else {
        slots[l] = 2 * l;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[32 + l] = slots[(l + 1) % 32];
    }
}
