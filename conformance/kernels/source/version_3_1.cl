// OpenCL C 3.1 has its macros, and the functions of the extensions that it took in.
//! needs scoria
//! options -cl-std=CL3.1
//! buffer uint out[5]
//! expect out = 310, 310, 310, 1 << 31, 5
kernel void k(global uint *out) {
    out[0] = __OPENCL_C_VERSION__; out[1] = __OPENCL_VERSION__; out[2] = CL_VERSION_3_1;
    out[3] = bit_reverse(1u); out[4] = sub_group_shuffle(5, 0);
}
