// By-value aggregates of odd sizes.
//! buffer uint out[3]
//! value uchar packed[7] = i + 1
//! value uchar three[3] = 0xA0 + i
//! value uint either = 0x3F800000
//! expect out = 0x05040302, 0xA2, 1
typedef struct __attribute__((packed)) { uchar a; uint b; ushort c; } Packed;
typedef struct { uchar bytes[3]; } Three;
typedef union { uint bits; float real; } Either;
kernel void k(global uint *out, Packed packed, Three three, Either either) {
    out[0] = packed.b; out[1] = three.bytes[2]; out[2] = either.real;
}
