// Between barriers, neighbours branch differently and bring their own values out of the branch.
//! global 128
//! local 64
//! buffer uint in[128] = i * 37 % 64
//! buffer uint out[128]
//! buffer uint moved[128]
//! expect out = i % 64
//! expect moved = 1
kernel void k(global const uint *in, global uint *out, global uint *moved) {
    local uint keys[64];
    uint l = get_local_id(0), swaps = 1;
    keys[l] = in[get_global_id(0)];
    for (uint turn = 0; turn < 64; turn++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l % 2 == turn % 2 && l < 63 && keys[l] > keys[l + 1]) {
            uint mine = keys[l];
            keys[l] = keys[l + 1], keys[l + 1] = mine;
            swaps += 2 * mine;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = keys[l];
    moved[get_global_id(0)] = swaps % 2;
}
