// Work-items that meet at a barrier must be one workgroup.

kernel void k(global int *p) {
  p[get_local_id(0)] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  p[64 + get_local_id(0)] = p[0];
}

// Expected:
// Nothing changes.
