// Neighbours walk memory backwards.
//! global 1024
//! buffer uint in[1024] = noise(i)
//! buffer uint out[1024]
//! expect out = in[1023 - i]
kernel void k(global const uint *in, global uint *out) {
    out[get_global_size(0) - 1 - get_global_id(0)] = in[get_global_id(0)];
}
