// Local atomics, merged into global ones.
//! global 4096
//! local 128
//! buffer uint bins[16]
//! expect bins = 256
kernel void k(global uint *bins) {
    local uint counts[16];
    size_t l = get_local_id(0);
    if (l < 16) counts[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[get_global_id(0) * 7 % 16]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 16) atomic_add(&bins[l], counts[l]);
}
