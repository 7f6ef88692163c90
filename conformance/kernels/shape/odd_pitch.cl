// Rows whose starts have every alignment.
//! global 64 16
//! buffer uchar in[1072] = noise(i)
//! buffer uchar out[1072] = 9
//! value int width = 61
//! value int pitch = 67
//! expect out = i % 67 < 61 ? 255 - in[i] : 9
kernel void k(global const uchar *in, global uchar *out, int width, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width) out[y * pitch + x] = ~in[y * pitch + x];
}
