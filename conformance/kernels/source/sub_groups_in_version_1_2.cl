// An extension's functions, and the basic ones that they need, are declared in OpenCL C 1.2.
//! options -cl-std=CL1.2
//! needs cl_khr_subgroup_shuffle sub_groups_of_2
//! global 64
//! local 32
//! buffer int out[64] = i
//! expect out = i ^ 1
// No later version allows this.
typedef int memory_scope;
kernel void k(global int *out) {
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = sub_group_shuffle(out[get_global_id(0)], get_sub_group_local_id() ^ 1);
}
