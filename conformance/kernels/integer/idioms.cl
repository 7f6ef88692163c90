// Patterns that an optimiser turns into intrinsics: byte swap, rotate, funnel shift, saturation, overflow, comparison.
//! global 64
//! buffer uint a[64] = noise(i)
//! buffer uint b[64] = noise(i + 64)
//! buffer uint out[512]
//! expect out = a[i / 8] << 24 | (a[i / 8] & 0xFF00) << 8 | a[i / 8] >> 8 & 0xFF00 | a[i / 8] >> 24,
//!     a[i / 8] << i / 8 % 32 | a[i / 8] >> 32 - i / 8 % 32, a[i / 8] << 5 | b[i / 8] >> 27,
//!     a[i / 8] + b[i / 8] >> 32 ? -1 : a[i / 8] + b[i / 8], a[i / 8] > b[i / 8] ? a[i / 8] - b[i / 8] : 0,
//!     a[i / 8] * (b[i / 8] >> 30) >> 32 != 0, a[i / 8] < b[i / 8] ? -1 : 1, a[i / 8] * b[i / 8] >> 32
kernel void k(global const uint *a, global const uint *b, global uint8 *out) {
    uint i = get_global_id(0), x = a[i], y = b[i], small = y >> 30;
    out[i] = (uint8)(x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24, x << i | x >> -i, x << 5 | y >> 27,
                     x + y < x ? ~0u : x + y, x > y ? x - y : 0, small && x * small / small != x, (x > y) - (x < y),
                     (ulong)x * y >> 32);
}
