// There is no such size to ask for.
// Run: --device sub_group_size=16 --device sub_group_size_bounds=[8,16]

kernel void k(global int *out, volatile local int *sums) {
    int id = get_local_id(0);
    sums[id] = out[id];
    out[id] = sums[id ^ 16];
}

// Expected:
// Nothing changes.
