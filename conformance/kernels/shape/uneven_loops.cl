// Neighbours leave a loop at different times.
//! global 1024
//! buffer uint v[1024] = i
//! expect v = i + i % 13 * (i % 13 - 1) / 2
kernel void k(global uint *v) {
    uint i = get_global_id(0), sum = v[i];
    for (volatile uint t = 0; t < i % 13; t++) sum += t;
    v[i] = sum;
}
