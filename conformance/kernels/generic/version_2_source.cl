// OpenCL C 2.0 has generic pointers and program-scope variables without asking.
//! options -cl-std=CL2.0
//! needs __opencl_c_generic_address_space __opencl_c_program_scope_global_variables
//! buffer int out[2]
//! expect out = 200, 12
int total = 5;
void add(int *to, int amount) { *to += amount; }
kernel void k(global int *out) {
    add(&total, 7);
    add(out, __OPENCL_C_VERSION__);
    add(out + 1, total);
}
