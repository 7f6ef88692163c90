// A private union written at one width and read at others, with indices known only at run time.
//! global 64
//! buffer ulong in[64] = noise(i)
//! buffer ulong out[64]
//! expect out = in[i] & (-1 ^ 0xFFFF << 16 * (i % 4)) | (in[i] >> 8 * (i % 8) & 255) << 16 * (i % 4)
kernel void k(global const ulong *in, global ulong *out) {
    size_t i = get_global_id(0);
    union { ulong whole; ushort shorts[4]; uchar bytes[8]; } u = {in[i]};
    u.shorts[i % 4] = u.bytes[i % 8];
    out[i] = u.whole;
}
