// Atomics through a pointer that is global for some work-items and local for others.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 64
//! local 64
//! buffer int out[2]
//! expect out = 1024, 992
kernel void k(global atomic_int *out) {
    local atomic_int shared;
    int l = get_local_id(0);
    if (l == 0) atomic_init(&shared, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_int *volatile sum = l & 1 ? (atomic_int *)out : (atomic_int *)&shared;
    atomic_fetch_add_explicit(sum, l, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) atomic_init(out + 1, atomic_load_explicit(&shared, memory_order_relaxed, memory_scope_work_group));
}
