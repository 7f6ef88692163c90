// The dimension given to a work-item function need not be a constant.
//! global 4 3
//! local 2 3
//! buffer uint out[4]
//! value uint dimensions = 4
//! expect out = 3421, 2321, 110, 110
kernel void k(global uint *out, uint dimensions) {
    if (get_global_id(0) != 3 || get_global_id(1) != 2) return;
    for (uint d = 0; d < dimensions; d++)
        out[d] = get_global_id(d) * 1000 + get_global_size(d) * 100 +
                 (d == 1 ? get_local_id(d) : get_local_size(d)) * 10 +
                 (d == 1 ? get_num_groups(d) : get_group_id(d));
}
