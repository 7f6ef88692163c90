// Work-items must pass barriers together.
// Run: --kernel k --variant 64 --fact most_lanes=1

kernel void k(global int *data, int n, int step) {
    for (int i = 0; i < n; i += step) {
        data[get_global_id(0)] += data[i];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// Expected:
// Nothing changes.
