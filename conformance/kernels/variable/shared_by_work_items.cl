// All work-items of all groups see one variable.
//! options -cl-std=CL3.0
//! needs __opencl_c_program_scope_global_variables
//! global 1000
//! launches 2
//! buffer int highest[1]
//! expect highest = 1999
global int tickets;
kernel void k(global int *highest) { atomic_max(highest, atomic_inc(&tickets)); }
