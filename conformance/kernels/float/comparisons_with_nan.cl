// Every comparison with a NaN is false, except !=.
//! buffer float in[2] = NaN, 1
//! buffer int out[8]
//! expect out = 0, 1, 0, 0, 1, 1, 7, 8
kernel void k(global const float *in, global int *out) {
    float nan = in[0], one = in[1];
    out[0] = nan == nan; out[1] = nan != nan; out[2] = nan < one; out[3] = nan >= one; out[4] = !(nan > one);
    out[5] = (bool)nan; out[6] = (nan < one ? nan : one) * 7; out[7] = isnan(one > nan ? one : nan) * 8;
}
