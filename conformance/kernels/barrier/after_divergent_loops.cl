// Work-items that left a loop by different exits meet again at a barrier.
//! global 64
//! local 64
//! buffer int out[64]
//! value int rounds = 3
//! expect out = 3 * ((63 - i) % 5 == 0 ? 100 : (63 - i) % 9)
kernel void k(global int *out, int rounds) {
    local int counts[64];
    int l = get_local_id(0);
    for (int r = 0; r < rounds; r++) {
        volatile int turns = 0;
        while (true) {
            if (l % 5 == 0 && turns == 2) { counts[l] = 100; break; }
            if (l % 5 != 0 && turns == l % 9) { counts[l] = turns; break; }
            turns++;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] += counts[63 - l];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
