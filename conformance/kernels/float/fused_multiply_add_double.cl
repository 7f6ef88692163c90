// The same in double precision.
//! needs cl_khr_fp64
//! global 64
//! buffer double x[64] = (1 << 27) + 1 + 2 * i
//! buffer double out[64]
//! expect out = 1
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global const double *x, global double *out) {
    size_t i = get_global_id(0);
    out[i] = fma(x[i], x[i], -(double)((long)x[i] * (long)x[i] - 1));
}
