// Pointers and local sizes that no longer fit in push constants.
//! global 4
//! local 4
//! value uint big[100] = i
//! buffer uint in[4] = 99 - i
//! scratch 16
//! buffer uint out[4]
//! expect out = 96 + i
typedef struct { uint words[100]; } Big;
kernel void k(Big big, global const uint *in, local uint *shared, global uint *out) {
    size_t l = get_local_id(0);
    shared[l] = big.words[in[l]];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = shared[3 - l];
}
