// The stand-in would spread a group over several workgroups, between which these are not atomic.

kernel void k(global atomic_int *p) {
  atomic_fetch_add_explicit(p + get_group_id(0), 1, memory_order_relaxed, memory_scope_work_group);
}

// Expected:
// Nothing changes.
