// Each sub-group has its own barriers, and the last passes the fewest.
//! needs __opencl_c_subgroups
//! options -cl-std=CL3.0
//! global 128
//! local 128
//! buffer uint out[128]
//! expect out = 1
kernel void k(global uint *out) {
    uint turns = 2 * (get_num_sub_groups() - get_sub_group_id());
    for (uint turn = 0; turn < turns; turn++) {
        out[get_global_id(0)] += 1;
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    }
    out[get_global_id(0)] -= turns - 1;
}
