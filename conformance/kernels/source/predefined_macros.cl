// Without -cl-std the language is OpenCL C 1.2, on an OpenCL 3.0 device.
//! buffer int out[5]
//! expect out = 120, 1, 1, 8, 1
kernel void k(global int *out) {
    out[0] = __OPENCL_C_VERSION__; out[1] = __OPENCL_VERSION__ >= 300; out[2] = __ENDIAN_LITTLE__;
    out[3] = sizeof(size_t);
    out[4] = INT_MAX == 2147483647 && FLT_EPSILON == 0x1p-23f && CL_VERSION_1_2 == 120;
}
