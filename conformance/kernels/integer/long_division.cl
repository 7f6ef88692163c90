// 64-bit division, signed and unsigned.
//! global 128
//! buffer long a[128] = noise(i)
//! buffer long b[128] = (i % 2 * 2 - 1) * (noise(i + 999) % (2 << i % 62) + 2)
//! buffer long out[512]
//! expect out = a[i / 4] / b[i / 4], a[i / 4] % b[i / 4], noise(i / 4) / (b[i / 4] & (1 << 64) - 1),
//!     noise(i / 4) % 1000003
kernel void k(global const long *a, global const long *b, global long4 *out) {
    size_t i = get_global_id(0);
    out[i] = (long4)(a[i] / b[i], a[i] % b[i], (ulong)a[i] / (ulong)b[i], (ulong)a[i] % 1000003);
}
