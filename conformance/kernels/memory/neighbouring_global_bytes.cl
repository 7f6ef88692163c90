// Work-items of different groups store the bytes of one word.
//! global 256
//! local 1
//! buffer uchar out[256]
//! expect out = i % 4 * 64 + i / 4
kernel void k(global uchar *out) {
    size_t i = get_global_id(0);
    out[i % 64 * 4 + i / 64] = i;
}
