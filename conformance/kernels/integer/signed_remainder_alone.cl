// A remainder with no quotient beside it, by variables and by constants.
//! global 64
//! buffer int a[64] = i * 37 - 1200
//! buffer int b[64] = i % 2 ? 7 : -5
//! buffer int out[256]
//! expect out = a[i / 4] % b[i / 4], a[i / 4] % 8, a[i / 4] % -3, a[i / 4] / 16
kernel void k(global const int *a, global const int *b, global int4 *out) {
    size_t i = get_global_id(0);
    out[i] = (int4)(a[i] % b[i], a[i] % 8, a[i] % -3, a[i] / 16);
}
