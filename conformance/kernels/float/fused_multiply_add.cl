// fma rounds once: it finds the rounding error of a product.
//! global 64
//! buffer float x[64] = 4097 + 2 * i
//! buffer float out[64]
//! expect out = 1
kernel void k(global const float *x, global float *out) {
    size_t i = get_global_id(0);
    float square = convert_float_rtz((long)x[i] * (long)x[i]);
    out[i] = fma(x[i], x[i], -square);
}
