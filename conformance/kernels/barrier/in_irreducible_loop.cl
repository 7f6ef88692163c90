// Barriers in a loop that groups enter at different points.
//! global 64
//! local 32
//! buffer int out[64]
//! value int turns = 3
//! expect out = (i + 3) % 32 + (i < 32 ? 300 : 200)
kernel void k(global int *out, int turns) {
    local int slots[32];
    int l = get_local_id(0), value = l;
    if (get_group_id(0)) goto pass;
add:
    value += 100;
    barrier(CLK_LOCAL_MEM_FENCE);
pass:
    slots[l] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = slots[(l + 1) % 32];
    if (--turns) goto add;
    out[get_global_id(0)] = value;
}
