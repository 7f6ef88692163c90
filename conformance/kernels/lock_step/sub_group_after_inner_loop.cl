// A sub-group operation that follows an inner loop, at the end of an outer one's body, sees all work-items.
//! options -cl-std=CL3.0
//! needs cl_khr_subgroup_non_uniform_arithmetic sub_groups_of_8
//! global 8
//! local 8
//! value int rounds = 2
//! buffer int out[8]
//! expect out = 2 * (i / 2 + 1) + 2 * 800
kernel void k(int rounds, global int *out) {
    int id = get_local_id(0), round, turn;
    for (round = 0; round < rounds; round++) {
        for (turn = 0; turn <= id / 2; turn++) out[id]++;
        out[id] += sub_group_non_uniform_reduce_add(100);
    }
}
