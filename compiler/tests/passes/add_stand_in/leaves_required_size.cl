// A kernel with one group size needs only one pipeline.

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k(global int *p) { p[get_global_id(0)] = 1; }

// Expected:
// Nothing changes.
