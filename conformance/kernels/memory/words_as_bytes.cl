// A buffer of words read as bytes and shorts.
//! global 64
//! buffer uint in[64] = noise(i)
//! buffer uint out[64]
//! expect out = (in[i] >> 8 * (i % 4) & 255) + (in[i] >> 16)
kernel void k(global const uint *in, global uint *out) {
    size_t i = get_global_id(0);
    out[i] = ((global const uchar *)in)[4 * i + i % 4] + ((global const ushort *)(in + i))[1];
}
