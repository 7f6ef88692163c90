// A static variable in a function belongs to the program.
//! options -cl-std=CL3.0
//! needs __opencl_c_program_scope_global_variables
//! launches 3
//! buffer int out[2]
//! expect out = 14, 15
int next(void) {
    static global int counter = 10;
    return counter++;
}
kernel void k(global int *out) {
    out[0] = next();
    out[1] = next();
}
