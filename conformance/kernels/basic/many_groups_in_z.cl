// More groups than one Vulkan dispatch allows, on the last axis and with an offset.
//! global 1 2 66000
//! local 1 1 1
//! offset 0 0 5
//! buffer uint out[132000] = 1
//! expect out = 1 + i / 2 * 3 + i % 2 + 66000
kernel void k(global uint *out) {
    out[(get_global_id(2) - 5) * 2 + get_global_id(1)] += get_group_id(2) * 3 + get_group_id(1) + get_num_groups(2);
}
