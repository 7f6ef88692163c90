// NaN equals nothing, and the two zeros are equal.
//! options -cl-std=CL3.0
//! needs cl_khr_subgroup_non_uniform_vote
//! global 4
//! local 2
//! buffer float in[4] = NaN, NaN, 0.0, -0.0
//! buffer int out[4]
//! expect out = 0, 0, 1, 1
kernel void k(global const float *in, global int *out) {
    out[get_global_id(0)] = sub_group_non_uniform_all_equal(in[get_global_id(0)]) != 0;
}
