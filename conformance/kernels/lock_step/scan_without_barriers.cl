// A step of a scan reads its neighbours' sums before any of them has moved on.
//! needs scoria lock_step
//! global 256
//! local 64
//! buffer int out[256]
//! expect out = (i % 8 + 1) * (i / 8 * 8) + i % 8 * (i % 8 + 1) / 2
kernel void k(global int *out) {
    local int sums[64];
    int id = get_local_id(0);
    sums[id] = get_global_id(0);
    for (int step = 1; step < 8; step *= 2)
        if (id % 8 >= step) sums[id] += sums[id - step];
    out[get_global_id(0)] = sums[id];
}
