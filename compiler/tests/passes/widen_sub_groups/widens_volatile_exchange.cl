// Each work-item reads what one 16 places away has just written.
// Run: --device sub_group_size=16 --device sub_group_size_bounds=[8,32]

kernel void k(global int *out, volatile local int *sums) {
    int id = get_local_id(0);
    sums[id] = out[id];
    out[id] = sums[id ^ 16];
}

// Expected:
//   !scoria.must_keep
// + ; k: sub-groups of 32
