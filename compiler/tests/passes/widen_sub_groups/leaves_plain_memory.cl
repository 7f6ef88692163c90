// Other compilers would not keep these accesses in order either.
// Run: --device sub_group_size=16 --device sub_group_size_bounds=[8,32]

kernel void k(global int *out, local int *sums) {
    int id = get_local_id(0);
    sums[id] = out[id];
    out[id] = sums[id ^ 16];
}

// Expected:
// Nothing changes.
