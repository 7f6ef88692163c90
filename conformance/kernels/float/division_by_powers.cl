// A division by an integer with one bit, or none, is exact.
//! needs scoria
//! global 4
//! buffer int levels[4] = 0, 3, 30, 31
//! buffer float in[4] = 7, -0.1, 1e30, 3
//! buffer float out[16]
//! expect out = 7, 7, inf, NaN, -0.0125, -0.0125, -0.1, 0,
//!     9.313226e20, 9.313226e20, 7.4505807e21, 0, -1.3969839e-9, 1.3969839e-9, 1.1175871e-8, 0
kernel void k(global const int *levels, global const float *in, global float4 *out) {
    int i = get_global_id(0);
    uint power = 1u << levels[i];
    out[i] = (float4)(in[i] / (int)power, in[i] / power, in[i] / (power >> 3), 0.0f / (power >> 3));
}
