// None of these only computes and moves numbers.

#define i get_global_id(0)
global int total;
constant int table[2] = {1, 2};
kernel void atomic(global int *a) { atomic_inc(a + i); }
kernel void unsteady(volatile global int *a) { a[i] = 1; }
kernel void variable(global int *a) { a[i] = total; }
kernel void printing(global int *a) { a[i] = printf("?"); }
kernel void address(global ulong *a) { a[i] = (ulong)table; }
kernel void inner_address(global ulong *a) { a[i] = (ulong)(table + i); }

// Expected:
// Nothing changes.
