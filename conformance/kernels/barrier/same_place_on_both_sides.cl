// A work-item writes its place, and reads it after a distant one has changed it. No store may be dropped or forwarded
// across a barrier, and no load reused or taken out of the loop, in local or in global memory.
//! global 256
//! local 128
//! buffer int places[256]
//! buffer int out[256]
//! value int turns = 5
//! expect places = 3 * (i + 4)
//! expect out = 2 * 4 * (5 * i + 10)
#define TRIPLE_BY_OTHER(places, own, FENCE)                                                                            \
    for (int turn = 0; turn < turns; turn++) {                                                                         \
        places[own] = id + turn;                                                                                       \
        sum += places[own];                                                                                            \
        barrier(FENCE);                                                                                                \
        places[own ^ 64] *= 3;                                                                                         \
        barrier(FENCE);                                                                                                \
        sum += places[own];                                                                                            \
    }

kernel void k(global int *places, global int *out, int turns) {
    local int near[128];
    const int id = get_global_id(0);
    int sum = 0;
    TRIPLE_BY_OTHER(near, get_local_id(0), CLK_LOCAL_MEM_FENCE)
    TRIPLE_BY_OTHER(places, id, CLK_GLOBAL_MEM_FENCE)
    out[id] = sum;
}
