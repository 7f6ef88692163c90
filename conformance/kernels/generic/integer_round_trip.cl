// A generic pointer keeps its space through an integer and through local memory.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 2
//! local 2
//! buffer int v[4] = 0, 0, 0, 40
//! expect v = 7, 40, 0, 40
kernel void k(global int *v) {
    local int shared[2];
    local uintptr_t passed[2];
    int l = get_local_id(0);
    shared[l] = 6 + l;
    passed[l] = (uintptr_t)(l ? (int *)shared : (int *)(v + 2)) + sizeof(int);
    barrier(CLK_LOCAL_MEM_FENCE);
    v[l] = *(int *)passed[1 - l];
}
