// Loads at offsets that break the buffer's alignment, with a global offset.
//! global 1024
//! offset 1
//! buffer uchar in[1028] = noise(i)
//! buffer ushort out[1028]
//! expect out = i >= 1 && i <= 1024 ? in[i - 1] + 2 * in[i] + in[i + 3] : 0
kernel void k(global const uchar *in, global ushort *out) {
    size_t i = get_global_id(0);
    out[i] = in[i - 1] + 2 * in[i] + in[i + 3];
}
