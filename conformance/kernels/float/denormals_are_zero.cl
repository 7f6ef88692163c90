// With the option, a product that would be a denormal is zero, and keeps its sign.
//! options -cl-denorms-are-zero
//! buffer float in[4] = 1e-30, -1e-30, 1, 1e-10
//! buffer uint out[4]
//! expect out = 0, 2147483648, 786163455, 0
kernel void k(global const float4 *in, global uint4 *out) { *out = as_uint4(*in * (float4)(in->www, in->x)); }
