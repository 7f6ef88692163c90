// The bytes of a word are reversed, and all of the result or only a part is used.
//! global 64
//! buffer uchar in[256] = noise(i) & 0xFF
//! buffer uchar words[256]
//! buffer uchar halves[256]
//! buffer uchar longs[256]
//! expect words = in[i ^ 3]
//! expect halves = in[i ^ 3]
//! expect longs = in[i ^ 7]
uint swapped(uint x) { return bitselect(rotate(x, 24u), rotate(x, 8u), 0x00FF00FFu); }

kernel void k(global const volatile uint *in, global uint *words, global volatile ushort *halves, global ulong *longs) {
    uint i = get_global_id(0);
    words[i] = swapped(in[i]);
    halves[2 * i] = swapped(in[i]);
    halves[2 * i + 1] = swapped(in[i]) >> 16;
    if (i < 32) longs[i] = __builtin_bswap64(upsample(in[2 * i + 1], in[2 * i]));
}
