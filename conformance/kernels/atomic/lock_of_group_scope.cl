// The kernel never asks for its group, but its atomics reach no further, so it must not run in other groups.
//! options -cl-std=CL3.0
//! global 1280
//! local 128
//! launches 3
//! buffer int locks[10]
//! buffer int counts[10]
//! expect counts = 3 * 128
kernel void k(global atomic_int *locks, global int *counts) {
    int own = get_global_id(0) / 128;
    while (atomic_exchange_explicit(locks + own, 1, memory_order_acquire, memory_scope_work_group)) {}
    counts[own]++;
    atomic_store_explicit(locks + own, 0, memory_order_release, memory_scope_work_group);
}
