// Rows of whole warps are not split into Intel's sub-groups of 8.
//! needs scoria warps cl_nv_device_attribute_query cl_intel_subgroups
//! global 64
//! local 64
//! buffer uint out[64]
//! expect out = i / 32 * 32 + 31 - i % 32
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(global uint *out) {
    uint i = get_global_id(0);
    out[i] = intel_sub_group_shuffle(i, 31 - get_sub_group_local_id());
}
