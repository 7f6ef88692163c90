// A vector at an odd offset.
//! global 8
//! buffer uchar data[136] = i
//! buffer uint out[8]
//! expect out = (17 * i + 9) * 0x01010101 + 0x03020100
typedef struct __attribute__((packed)) { uchar pad; uint4 vector; } Skewed;
kernel void k(global const Skewed *data, global uint *out) {
    uint4 whole = data[get_global_id(0)].vector;
    out[get_global_id(0)] = whole.z;
}
