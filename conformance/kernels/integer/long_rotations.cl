// 64-bit rotations and funnel shifts by constants on either side of 32.
//! global 16
//! buffer ulong a[16] = noise(i) << 32 | noise(i + 16)
//! buffer ulong out[64]
//! expect out = a[i / 4] << 5 | a[i / 4] >> 59, a[i / 4] << 32 | a[i / 4] >> 32, a[i / 4] << 50 | a[15 - i / 4] >> 14,
//!     a[i / 4] << 19 | a[15 - i / 4] >> 45
kernel void k(global const ulong *a, global ulong4 *out) {
    int i = get_global_id(0);
    ulong x = a[i], y = a[15 - i];
    out[i] = (ulong4)(rotate(x, 5ul), x << 32 | x >> 32, x << 50 | y >> 14, x << 19 | y >> 45);
}
