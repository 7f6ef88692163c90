// The way hash kernels fill a block: bytes in, words out.
//! global 32
//! buffer uint out[32]
//! value uint length = 21
//! expect out = i % 8 < 5 ? (i + i % 8 * 4) * 0x01010101 + 0x03020100 : i % 8 == 5 ? 0x8000 + i + 20 : 0
kernel void k(global uint *out, uint length) {
    uint i = get_global_id(0), block[16] = {0};
    uchar *bytes = (uchar *)block;
    for (uint j = 0; j < length; j++) bytes[j] = i + j;
    bytes[length] = 0x80;
    out[i] = block[i % 8];
}
