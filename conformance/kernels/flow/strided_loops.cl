// Loops that step by a size make from 0 to 40 turns, upwards, downwards, by pointer and past an overflow.
//! global 16
//! local 8
//! buffer uint in[640] = 1
//! buffer int counts[16] = 0, 1, 2, 7, 8, 9, 15, 16, 17, 23, 24, 25, 31, 32, 33, 40
//! value uint top = 4294967280
//! buffer uint out[96]
//! expect out = i % 6 == 4 ? 4 + counts[i / 6] : i % 6 == 5 ? i / 6 + 16 * counts[i / 6] : counts[i / 6]
kernel void k(global const uint *in, global const int *counts, uint top, global uint *out) {
    int id = get_global_id(0), n = 16 * counts[id], i;
    uint up = 0, wide = 0, down = 0, walked = 0, wrapped = 0;
    for (i = id; i < n; i += get_global_size(0)) up += in[i];
    for (size_t j = id; j < n; j += get_global_size(0)) wide += in[j];
    for (int j = n - 1 - id; j >= 0; j -= get_global_size(0)) down += in[j];
    for (global const uint *p = in + id; p < in + n; p += get_global_size(0)) walked += *p;
    // It ends only by passing 2^32, after which later tests would hold again.
    for (uint j = top - 48 - n + id; j >= 16; j += get_global_size(0)) wrapped += in[j & 511];
    vstore3((uint3)(up, wide, down), 2 * id, out);
    vstore3((uint3)(walked, wrapped, i), 2 * id + 1, out);
}
