// Local arguments of odd sizes and local arrays are aligned and do not overlap.
//! global 16
//! local 8
//! buffer long out[16]
//! scratch 9
//! scratch 256
//! scratch 18
//! expect out = (7 - i % 8) * 11111
kernel void k(global long *out, local char *a, local long4 *b, local short *c) {
    local char d[11];
    local int e[8];
    size_t l = get_local_id(0), m = 7 - l;
    a[l] = l; b[l] = l * 10; c[l] = l * 100; d[l] = l; e[l] = l * 10000;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = a[m] + b[m].w + c[m] + d[m] * 1000 + e[m] + (size_t)b % 32 + (size_t)c % 2;
}
