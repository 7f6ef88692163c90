// A barrier before this store would not be met by the whole group.

kernel void k(global float *p, local float *sums) {
    uint i = get_local_id(0);
    float first = sums[0];
    if (i < 40) sums[i] = first;
    barrier(CLK_LOCAL_MEM_FENCE);
    p[i] = sums[i ^ 1];
}

// Expected:
// Nothing changes.
