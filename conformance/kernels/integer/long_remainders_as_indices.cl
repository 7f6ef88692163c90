// Several 64-bit remainders and quotients each index a table of bytes, by constant and by variable divisors.
//! global 32
//! buffer uchar table[64] = noise(i) & 255
//! buffer ulong in[32] = i * 7 + (i & 1) * 0x300000000
//! buffer uchar out[192]
//! value ulong n = 53
//! expect out = table[in[i / 6] % 61], table[(in[i / 6] + 1) % 61], table[in[i / 6] % 53], table[(in[i / 6] + 1) % 53],
//!     table[in[i / 6] / (53 << 23)], table[2 * in[i / 6] / (53 << 23)]
kernel void k(global const uchar *table, global const ulong *in, global uchar *out, ulong n) {
    ulong x = in[get_global_id(0)];
    uchar8 found = (uchar8)(table[x % 61], table[(x + 1) % 61], table[x % n], table[(x + 1) % n],
                            table[x / (n << 23)], table[2 * x / (n << 23)], 0, 0);
    vstore3(found.s012, 2 * get_global_id(0), out);
    vstore3(found.s345, 2 * get_global_id(0) + 1, out);
}
