// However a sum of +0 and -0 is written, it is +0.
//! buffer float in[3] = 0, -0.0, 1
//! buffer float out[10]
//! expect out = 0, 0, 0, 0, 0, 0, 0, 0, 0, 1
kernel void k(global const float *in, global float *out) {
    float zero = in[0], negative = in[1], one = in[2];
    out[0] = negative + 0, out[1] = 0 + negative, out[2] = 0 - zero;
    out[3] = negative * one + 0, out[4] = 0 - zero * one, out[5] = fma(negative, one, 0), out[6] = mad(negative, one, 0);
    out[7] = negative - -0.0f;
    vstore2((float2)(negative, zero) + (float2)(0, 1), 4, out);
}
