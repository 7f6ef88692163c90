// A work-item reads back its own slot: where only it writes, where a neighbour writes too, and beside a second field.
//! global 64
//! local 32
//! buffer int out[256]
//! expect out = (i / 4 % 32 + 1) * (i / 4 % 32 + 2) / 2, i / 4 % 32 + (i / 4 % 32 ? 99 : 0), i / 4 % 32 * 2 + 31,
//!     i / 4 % 32 == 5 ? -1 : 7
kernel void k(global int4 *out) {
    local int sums[64], shifted[33], marked[32];
    local struct { int a, b; } pairs[32];
    int id = get_local_id(0);
    sums[id] = 0, sums[id + 32] = id + 1;
    shifted[id] = id, marked[id] = 7, pairs[id].a = id, pairs[id].b = 31 - id;
    for (int step = 1; step < 32; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = sums[id + 32 - step];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id + 32] += before;
    }
    shifted[id + 1] = id + 100;
    pairs[id].a += pairs[31 - id].b;
    if (id == 0) marked[5] = -1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = (int4)(sums[id + 32], shifted[id], pairs[id].a + pairs[id].b + id, marked[id]);
}
