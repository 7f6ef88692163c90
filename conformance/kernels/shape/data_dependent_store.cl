// Only the work-items that choose to store may touch memory.
//! global 2048
//! buffer uchar in[2048] = noise(i)
//! buffer uchar out[2048] = i
//! expect out = in[i] & 1 ? in[i] : i
kernel void k(global const uchar *in, global uchar *out) {
    size_t i = get_global_id(0);
    if (in[i] & 1) out[i] = in[i];
}
