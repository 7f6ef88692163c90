// The attribute fixes the group size.
//! global 24 6
//! local 8 3
//! buffer uint out[144]
//! expect out = 803
kernel __attribute__((reqd_work_group_size(8, 3, 1))) void k(global uint *out) {
    out[get_global_id(1) * 24 + get_global_id(0)] = get_local_size(0) * 100 + get_local_size(1);
}
