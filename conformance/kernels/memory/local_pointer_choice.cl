// A pointer that swaps between two local arrays, and one that is null.
//! global 16
//! local 16
//! buffer int out[16]
//! value int turns = 3
//! expect out = (i + 3) % 16 + (i % 2 ? 1000 : 0)
kernel void k(global int *out, int turns) {
    local int ping[16], pong[16];
    local int *from = ping, *to = pong;
    int l = get_local_id(0);
    from[l] = l;
    for (int t = 0; t < turns; t++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[l] = from[(l + 1) % 16];
        local int *was = from; from = to; to = was;
    }
    local int *volatile maybe = l & 1 ? (l & 2 ? ping : pong) : 0;
    out[l] = from[l] + (maybe ? 1000 : 0);
}
