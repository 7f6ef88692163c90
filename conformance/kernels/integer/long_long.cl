// Programs written for C use `long long`, which clang makes 128 bits wide.
//! global 64
//! buffer ulong a[64] = noise(i)
//! buffer ulong b[64] = noise(i + 64) >> 1
//! buffer ulong out[256]
//! expect out = a[i / 4] * b[i / 4], (a[i / 4] & 0xFFFFFFFF) * 1000003 >> 20, a[i / 4] % 1000000007,
//!     a[i / 4] ^ 1 << i / 4
kernel void k(global const ulong *a, global const ulong *b, global ulong4 *out) {
    size_t i = get_global_id(0);
    unsigned long long x = a[i], y = b[i];
    out[i] = (ulong4)(x * y, (x & 0xFFFFFFFFULL) * 1000003ULL >> 20, x % 1000000007ULL, x ^ 1ULL << i);
}
