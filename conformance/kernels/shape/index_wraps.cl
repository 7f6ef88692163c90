// An index narrowed to eight bits wraps in the middle of a run of neighbours.
//! global 1024
//! buffer uchar table[256] = noise(i)
//! buffer uchar out[1024]
//! value uchar start = 250
//! expect out = table[(i + 250) % 256]
kernel void k(global const uchar *table, global uchar *out, uchar start) {
    size_t i = get_global_id(0);
    out[i] = table[(uchar)(i + start)];
}
