// A zero that the compiler or the driver can see acts like any other.
//! local 1
//! buffer float in[4] = 4, -1, -0.0, NaN
//! buffer float out[20]
//! expect out = inf, -inf, NaN, NaN, 0, -0.0, NaN, NaN, inf, -inf, NaN, NaN, 0, -0.0, NaN, NaN, 4, -1, 0, NaN
kernel void k(global const float4 *in, global float4 *out) {
    float zero = get_local_size(0) - 1;
    out[0] = *in / 0, out[1] = 0 / *in, out[2] = *in / zero, out[3] = zero / *in, out[4] = *in + zero;
}
