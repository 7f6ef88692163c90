// The turns of these loops are not independent, or are not shared out one each.

#define EACH for (int i = get_global_id(0); i < n; i += get_global_size(0))
kernel void carrying(global int *a, int n) { int sum = 0; EACH a[i] = sum += a[i]; }
kernel void breaking(global int *a, int n) { EACH { if (a[i] == 0) break; a[i] = 1; } }
kernel void before(global int *a, global int *b, int n) { b[get_global_id(0)] = 0; EACH a[i] = 1; }
kernel void after(global int *a, global int *b, int n) { EACH a[i] = 1; b[get_global_id(0)] = 0; }
kernel void by_groups(global int *a, int n) { for (int i = get_global_id(0); i < n; i += get_local_size(0)) a[i]++; }
kernel void inclusive(global int *a, int n) { for (int i = get_global_id(0); i <= n; i += get_global_size(0)) a[i]++; }
kernel void loaded(global int *a, global int *n) { for (int i = get_global_id(0); i < *n; i += get_global_size(0)) a[i]++; }

// Expected:
// Nothing changes.
