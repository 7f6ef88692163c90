// Such a fence needs the sub-groups that the kernel was promised.

kernel void k(global int *p, global atomic_int *flag) {
  *p = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_sub_group);
  atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
}

// Expected:
//   !scoria.must_keep
// + ; k: uses sub-groups
// + ; k: sees groups
//   ; k: uses atomics
