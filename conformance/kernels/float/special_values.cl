// Signed zeros, infinities and NaNs go through arithmetic as IEEE 754 says.
//! buffer float in[4] = 0.0, -0.0, inf, NaN
//! buffer float out[10]
//! expect out = 0.0, -0.0, NaN, NaN, -inf, -0.0, NaN, inf, -0.0, NaN
kernel void k(global const float *in, global float *out) {
    out[0] = in[1] + 0.0f; out[1] = -in[0]; out[2] = in[2] * 0.0f; out[3] = in[2] - in[2]; out[4] = 1 / in[1];
    out[5] = in[1] * 5; out[6] = in[3] * 0.0f; out[7] = in[2] + 1; out[8] = -1 / in[2]; out[9] = in[0] / in[0];
}
