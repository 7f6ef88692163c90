// Strides of two and three, with gaps that must stay as they are.
//! global 1024
//! buffer uchar rgb[3072] = noise(i)
//! buffer uchar out[2048] = 200
//! expect out = (rgb[i / 2 * 3] + rgb[i / 2 * 3 + 1] + rgb[i / 2 * 3 + 2]) / 3, 200
kernel void k(global const uchar *rgb, global uchar *out) {
    size_t i = get_global_id(0);
    out[2 * i] = (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 3;
}
