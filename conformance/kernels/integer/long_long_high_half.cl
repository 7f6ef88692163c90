// The upper half of 128-bit products, sums, shifts and quotients.
//! global 64
//! buffer long a[64] = noise(i)
//! buffer long b[64] = noise(i + 64) >> 1 | 1
//! buffer long out[256]
//! expect out = a[i / 4] * b[i / 4] >> 64, (a[i / 4] << i / 4) + b[i / 4] >> 64, a[i / 4] * 1000003 / b[i / 4],
//!     a[i / 4] * a[i / 4] % b[i / 4] + (a[i / 4] * 4 < b[i / 4])
kernel void k(global const long *a, global const long *b, global long4 *out) {
    size_t i = get_global_id(0);
    long long x = a[i], y = b[i];
    out[i] = (long4)(x * y >> 64, (x << i) + y >> 64, x * 1000003 / y, x * x % y + (x * 4 < y));
}
