// With contraction off, a product is rounded before it is added.
//! buffer float v[3] = 4097, 4097, -16785408
//! expect v = 0, 4097, -16785408
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global float *v) { v[0] = v[0] * v[1] + v[2]; }
