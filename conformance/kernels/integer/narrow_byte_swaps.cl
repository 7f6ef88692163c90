// The two bytes of a short change places, written in every usual way.
//! global 64
//! buffer ushort in[64] = noise(i) & 0xFFFF
//! buffer ushort out[256]
//! expect out = (in[i / 4] << 8 | in[i / 4] >> 8) & 0xFFFF
kernel void k(global const ushort *in, global ushort *out) {
    uint i = get_global_id(0);
    global const volatile ushort *x = in + i;
    ushort a = *x;
    out[4 * i] = a << 8 | a >> 8;
    out[4 * i + 1] = rotate(*x, (ushort)8);
    ((global uchar2 *)out)[4 * i + 2] = as_uchar2(*x).yx;
    uchar2 bytes = as_uchar2(*x);
    out[4 * i + 3] = upsample(bytes.x, bytes.y);
}
