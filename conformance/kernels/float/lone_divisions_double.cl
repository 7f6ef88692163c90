// Divisions that share no divisor are correctly rounded: at the limits, and by a number that a driver can know.
//! needs cl_khr_fp64
//! global 16
//! local 1
//! buffer double a[16] = 1.0, -7.0, 0.0, -0.0, inf, 1e-310, 1e308, 5.0, 0.0, inf, NaN, 1e-300, 3.0, 1e-310, 10.0,
//!     49.0
//! buffer double b[16] = 3.0, 0.0, 5.0, 2.0, -2.0, 1e-05, 1e-05, inf, 0.0, inf, 1.0, 1000000000000000.0, 1e-308,
//!     3e-310, NaN, 49.0
//! buffer double quotients[16]
//! buffer double parts[16]
//! expect quotients = 0.3333333333333333, -inf, 0.0, -0.0, -inf, 9.999999999999968e-306, inf, 0.0, NaN, NaN, NaN,
//!     1e-315, inf, 0.3333333333333333, NaN, 1.0
//! expect parts = 0.02040816326530612, -0.14285714285714285, 0.0, -0.0, inf, 2.04081632653e-312,
//!     2.0408163265306124e306, 0.10204081632653061, 0.0, inf, NaN, 2.0408163265306122e-302, 0.061224489795918366,
//!     2.04081632653e-312, 0.20408163265306123, 1.0
kernel void k(global const double *a, global const double *b, global double *quotients, global double *parts) {
    int i = get_global_id(0);
    quotients[i] = a[i] / b[i];
    parts[i] = a[i] / (get_local_size(0) + 48);
}
