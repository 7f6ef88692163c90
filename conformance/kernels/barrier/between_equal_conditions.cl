// The same divergent test on both sides of a barrier must not be threaded through it.
//! global 64
//! local 64
//! buffer int out[64]
//! expect out = i % 2 ? (i - 1) * 3 : (i + 1) * 5
kernel void k(global int *out) {
    local int evens[64], odds[64];
    int l = get_local_id(0);
    if (l & 1) odds[l] = l * 5; else evens[l] = l * 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l & 1) out[l] = evens[l - 1]; else out[l] = odds[l + 1];
}
