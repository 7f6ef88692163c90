// Each operation on halves rounds to half.
//! needs cl_khr_fp16
//! buffer ushort bits[4] = 0x6800, 0x3C00, 0x7BFF, 0x3555
//! expect bits = 0x6800, 0x4200, 0x7C00, 0x3C00
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *bits) {
    half one = bits[1];
    bits[0] += one; bits[1] = one * 3; bits[2] += bits[2]; bits[3] *= 3.0h;
}
