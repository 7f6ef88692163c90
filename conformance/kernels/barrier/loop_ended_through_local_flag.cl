// The group agrees through local memory on when to stop.
//! global 64
//! local 64
//! buffer uint out[64]
//! expect out = 6
kernel void k(global uint *out) {
    local int changed;
    uint value = get_local_id(0), rounds = 0;
    while (true) {
        if (get_local_id(0) == 0) changed = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (value) atomic_or(&changed, 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!changed) break;
        value /= 2;
        rounds++;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_local_id(0)] = rounds;
}
