// The next test cannot be worked out before its load.
// Run: --kernel k --variant 64 --fact most_lanes=1

kernel void k(global const int *next, global int *out, int n) {
    int i = get_local_id(0);
    while (i < n) i += next[i];
    *out = i;
}

// Expected:
// Nothing changes.
