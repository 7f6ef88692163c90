// A group whose size is no multiple of any sub-group size.
//! global 150
//! local 75
//! buffer int out[150]
//! expect out = (i % 75 + 1) * (i % 75 + 2) / 2
kernel void k(global int *out) {
    local int sums[75];
    int l = get_local_id(0);
    sums[l] = l + 1;
    for (int step = 1; step < 75; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = l >= step ? sums[l - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += before;
    }
    out[get_global_id(0)] = sums[l];
}
