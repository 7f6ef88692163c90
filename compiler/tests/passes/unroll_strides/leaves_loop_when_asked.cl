// A trial can do without.
// Run: --kernel k --variant 64 --fact most_lanes=1 --fact unrolling=Less

kernel void k(global int *data, int n, int step) {
    for (int i = get_global_id(0); i < n; i += step) data[i]++;
}

// Expected:
// Nothing changes.
