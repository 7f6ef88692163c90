// These would give other results with another range.

#define i get_global_id(0)
kernel void local_id(global int *a) { a[i] = get_local_id(0); }
kernel void size(global int *a) { a[i] = get_global_size(0); }
kernel void second_axis(global int *a) { a[i] = get_global_id(1); }
kernel void own_id(global int *a, int n) { for (int j = i; j < n; j += get_global_size(0)) a[j] = i; }
kernel void meeting(global int *a) { barrier(CLK_GLOBAL_MEM_FENCE); a[i] = 1; }

// Expected:
// Nothing changes.
