// A 3-vector takes the room of four, and vload3 of three.
//! global 8
//! buffer int padded[32] = i
//! buffer int packed[24]
//! expect packed = i / 3 * 4 + 2 - i % 3
kernel void k(global const int3 *padded, global int *packed) {
    vstore3(padded[get_global_id(0)].zyx, get_global_id(0), packed);
}
