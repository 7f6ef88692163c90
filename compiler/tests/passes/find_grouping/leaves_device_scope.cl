// OpenCL 1.x's atomics and fences reach the whole device, in groups of any size.

kernel void k(global int *p, global int *count) {
  *p = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(count);
}

// Expected:
// Nothing changes.
