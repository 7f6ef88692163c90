// Copies of a length known only at run time, between odd addresses.
//! global 8
//! buffer uchar in[64] = 100 + i
//! buffer uchar out[256]
//! expect out = i % 32 >= 3 && i % 32 < 3 + i / 32 * 3 ? 100 + i / 32 + i % 32 - 3 : 0
kernel void k(global const uchar *in, global uchar *out) {
    size_t i = get_global_id(0);
    uchar staging[32];
    __builtin_memcpy(staging + 1, in + i, 3 * i);
    __builtin_memcpy(out + 32 * i + 3, staging + 1, 3 * i);
}
