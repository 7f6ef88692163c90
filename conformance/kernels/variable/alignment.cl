// Variables are placed at their types' alignments.
//! options -cl-std=CL3.0
//! needs __opencl_c_program_scope_global_variables
//! buffer int out[3]
//! expect out = 0, 0, 19
global char a = 1;
global long16 b = (long16)(2);
global char c[3] = {3, 4, 5};
global short d __attribute__((aligned(64))) = 11;
kernel void k(global int *out) {
    volatile size_t addresses[2] = {(size_t)&b, (size_t)&d};
    out[0] = addresses[0] % 128; out[1] = addresses[1] % 64; out[2] = a++ + b.sf + c[2]++ + d;
}
