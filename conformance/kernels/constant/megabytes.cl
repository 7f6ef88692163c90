// A table of two megabytes, set at both ends.
//! global 4
//! buffer uint indices[4] = 0, 1, 300000, 524287
//! buffer uint out[4]
//! expect out = 11, 0, 22, 33
constant uint table[524288] = {11, [300000] = 22, [524287] = 33};
kernel void k(global const uint *indices, global uint *out) {
    out[get_global_id(0)] = table[indices[get_global_id(0)]];
}
