// Saturation together with each rounding mode.
//! global 9
//! buffer float in[9] = -1e30, -128.5, -2.5, -0.25, 0.5, 3.5, 126.75, inf, NaN
//! buffer char out[36]
//! expect out = -128, -128, -128, -128, -128, -128, -128, -128, -2, -2, -2, -3, 0, 0, 0, -1, 0, 0, 1, 0, 4, 3, 4, 3,
//!     127, 126, 127, 126, 127, 127, 127, 127, 0, 0, 0, 0
kernel void k(global const float *in, global char4 *out) {
    float x = in[get_global_id(0)];
    out[get_global_id(0)] = (char4)(convert_char_sat_rte(x), convert_char_sat_rtz(x), convert_char_sat_rtp(x),
                                    convert_char_sat_rtn(x));
}
