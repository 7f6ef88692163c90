// Doubles keep their denormals, and divide and take roots exactly.
//! needs cl_khr_fp64
//! buffer double v[5] = 5e-324, 1, 3, 2, 0.1
//! expect v = 1.5e-323, 0.3333333333333333, 3, 1.4142135623730951, 0.10000000149011612
kernel void k(global double *v) {
    v[0] *= v[2]; v[1] /= v[2]; v[3] = sqrt(v[3]); v[4] = (float)v[4];
}
