// Every id and size in three dimensions with an offset, and the defaults for a dimension that does not exist.
//! global 6 4 10
//! local 3 2 5
//! offset 7 100 1
//! buffer uint out[960]
//! expect out = 7 + i / 4 % 6 + (100 + i / 24 % 4) * 100 + (1 + i / 96) * 100000,
//!     i / 4 % 3 + i / 24 % 2 * 10 + i / 96 % 5 * 100, i / 12 % 2 + i / 48 % 2 * 10 + i / 480 * 100, 1
kernel void k(global uint4 *out) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    bool sizes = get_work_dim() == 3 && get_local_size(0) == 3 && get_local_size(1) == 2 && get_local_size(2) == 5 &&
                 get_num_groups(0) == 2 && get_num_groups(2) == 2 && get_global_size(2) == 10;
    bool beyond = get_global_id(3) == 0 && get_local_size(5) == 1 && get_global_size(3) == 1;
    out[(z * get_global_size(1) + y) * get_global_size(0) + x] =
        (uint4)(get_global_id(0) + get_global_id(1) * 100 + get_global_id(2) * 100000,
                get_local_id(0) + get_local_id(1) * 10 + get_local_id(2) * 100,
                get_group_id(0) + get_group_id(1) * 10 + get_group_id(2) * 100, sizes && beyond);
}
