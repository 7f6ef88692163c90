// A buffer of bytes written as wide vectors.
//! global 16
//! buffer uchar bytes[1024] = i
//! expect bytes = i / 64 * 64 + 56 - i % 64 / 8 * 8 + i % 8
kernel void k(global uchar *bytes) {
    global ulong8 *wide = (global ulong8 *)(bytes + 64 * get_global_id(0));
    *wide = (*wide).s76543210;
}
