// Old source, with the pragmas and atomics of its day.
//! options -cl-std=CL1.1
//! global 16
//! buffer int out[2]
//! expect out = 16, 110
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
__kernel void k(__global int *out) {
    atom_inc(out);
    atomic_xchg(out + 1, __OPENCL_C_VERSION__);
}
