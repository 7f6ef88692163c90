// In another group, a work-item would not be atomic against its neighbours.

kernel void k(global atomic_int *p) { atomic_fetch_add_explicit(p, 1, memory_order_relaxed, memory_scope_work_group); }

// Expected:
//   !scoria.must_keep
// + ; k: sees groups
//   ; k: uses atomics
