// Built-ins that store through a pointer take a generic one.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 3
//! local 3
//! buffer float out[3]
//! expect out = 2.25, 3.25, 4.25
kernel void k(global float *out) {
    local float shared;
    int l = get_local_id(0);
    float mine, *volatile whole = l == 0 ? (float *)out : l == 1 ? (float *)&shared : &mine;
    float fraction = modf(l + 2.25f, whole);
    out[l] = *whole + fraction;
}
