// A zero that the compiler or the driver can see acts like any other.
//! needs cl_khr_fp64
//! local 1
//! buffer double in[4] = 4, -1, -0.0, NaN
//! buffer double out[20]
//! expect out = inf, -inf, NaN, NaN, 0, -0.0, NaN, NaN, inf, -inf, NaN, NaN, 0, -0.0, NaN, NaN, 4, -1, 0, NaN
kernel void k(global const double4 *in, global double4 *out) {
    double zero = get_local_size(0) - 1;
    out[0] = *in / 0, out[1] = 0 / *in, out[2] = *in / zero, out[3] = zero / *in, out[4] = *in + zero;
}
