// More groups than one Vulkan dispatch has to allow.
//! global 140002
//! local 2
//! buffer uint out[140002] = 1
//! expect out = 1 + i / 2 + 70001
kernel void k(global uint *out) {
    out[get_global_id(0)] += get_group_id(0) + get_num_groups(0);
}
