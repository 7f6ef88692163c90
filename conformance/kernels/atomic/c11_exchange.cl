// A failed compare-and-exchange reports what it found.
//! options -cl-std=CL3.0
//! buffer int v[5] = 5, 0, 0, 0, 0
//! expect v = 11, 0, 5, 1, 9
#define RELAXED memory_order_relaxed
kernel void k(global int *v) {
    global atomic_int *cell = (global atomic_int *)v;
    int expected = 4;
    v[1] = atomic_compare_exchange_strong_explicit(cell, &expected, 9, RELAXED, RELAXED, memory_scope_work_group);
    v[2] = expected;
    v[3] = atomic_compare_exchange_strong_explicit(cell, &expected, 9, RELAXED, RELAXED, memory_scope_work_group);
    v[4] = atomic_exchange_explicit(cell, 11, RELAXED, memory_scope_work_group);
}
