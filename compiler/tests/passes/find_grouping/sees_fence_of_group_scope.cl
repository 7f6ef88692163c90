// The fence orders memory only for the work-item's own group.

kernel void k(global int *p, global atomic_int *flag) {
  *p = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
  atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
}

// Expected:
//   !scoria.must_keep
// + ; k: sees groups
//   ; k: uses atomics
