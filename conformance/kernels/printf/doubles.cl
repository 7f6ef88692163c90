// Doubles keep their precision.
//! needs cl_khr_fp64
//! value double x = 0.1
//! prints 0.10000000000000001 1e-301,2e+299
kernel void k(double x) { printf("%.17g %v2lg\n", x, (double2)(1e-300, 2e300) * x); }
