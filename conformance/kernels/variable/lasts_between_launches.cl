// Program-scope variables start at their initialiser, or zero, and then keep their values.
//! options -cl-std=CL3.0
//! needs __opencl_c_program_scope_global_variables
//! global 3
//! launches 4
//! buffer long out[3]
//! expect out = 16 * 5 + 4, 16 * -7 + 4, (16 << 40) + 4
global long doubling[3] = {5, -7, 1L << 40};
global uchar counting[3];
kernel void k(global long *out) {
    size_t i = get_global_id(0);
    out[i] = (doubling[i] *= 2) + ++counting[i];
}
