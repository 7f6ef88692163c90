// Each turn of the loop serves the work-items that have one key, and only those take part.
//! options -cl-std=CL3.0
//! needs cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic sub_groups_of_4
//! global 4
//! local 4
//! buffer int keys[4] = 7, 8, 7, 9
//! buffer int out[4]
//! expect out = 2, 1, 2, 1
kernel void k(global const int *keys, global int *out) {
    int id = get_local_id(0), key = keys[id];
    bool done = false;
    while (!done)
        if (key == sub_group_broadcast_first(key)) out[id] = sub_group_non_uniform_reduce_add(1), done = true;
}
