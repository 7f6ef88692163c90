// as_type between vectors of different lengths.
//! global 4
//! buffer uchar in[128] = i
//! buffer ulong out[8]
//! expect out = (i / 2 * 32 + 16) * 0x0101010101010101 + 0x0706050403020100, (i / 2 * 32 + 6) * 0x0101 + 0x0100
kernel void k(global const ushort16 *in, global ulong2 *out) {
    size_t i = get_global_id(0);
    out[i] = (ulong2)(as_ulong4(as_float8(in[i])).z, as_ushort(as_uchar16(as_uint8(in[i]).lo).s67));
}
