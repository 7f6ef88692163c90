// Quotients of very large and very small numbers.
//! global 4
//! buffer float a[4] = 2.5521178e38, 1.7014118e38, 1.1754944e-38, 8.507059e37
//! buffer float b[4] = 2.5521178e38, 8.507059e37, 1.1754944e-38, 1.7014118e38
//! buffer int out[4]
//! expect out = 1000, 2000, 1000, 500
kernel void k(global const float *a, global const float *b, global int *out) {
    size_t i = get_global_id(0);
    out[i] = rint(a[i] / b[i] * 1000);
}
