// Quotients round towards zero and remainders take the dividend's sign.
//! global 256
//! buffer int a[256] = noise(i)
//! buffer int b[256] = (i % 2 * 2 - 1) * (noise(i + 999) % (2 << i % 30) + 2)
//! buffer int out[512]
//! expect out = a[i / 2] / b[i / 2], a[i / 2] % b[i / 2]
kernel void k(global const int *a, global const int *b, global int2 *out) {
    size_t i = get_global_id(0);
    out[i] = (int2)(a[i] / b[i], a[i] % b[i]);
}
