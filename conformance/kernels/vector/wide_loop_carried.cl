// Sixteen longs carried round a loop and through a branch.
//! global 4
//! buffer long v[64] = i << 33
//! expect v = v[i / 16 * 16 + (i + i / 16) % 16] + i / 16
kernel void k(global long16 *v) {
    long16 x = v[get_global_id(0)];
    for (size_t t = 0; t < get_global_id(0); t++) x = x.s123456789abcdef0 + 1;
    v[get_global_id(0)] = x;
}
