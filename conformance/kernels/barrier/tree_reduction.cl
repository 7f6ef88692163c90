// Barriers in a loop whose body only some work-items enter.
//! global 1024
//! local 256
//! buffer uint in[1024] = i
//! buffer uint sums[4]
//! scratch 1024
//! expect sums = i * 65536 + 32640
kernel void k(global const uint *in, global uint *sums, local uint *partial) {
    size_t l = get_local_id(0);
    partial[l] = in[get_global_id(0)];
    for (size_t half_size = get_local_size(0) / 2; half_size; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < half_size) partial[l] += partial[l + half_size];
    }
    if (l == 0) sums[get_group_id(0)] = partial[0];
}
