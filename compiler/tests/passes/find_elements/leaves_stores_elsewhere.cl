// Each of these may write what another element touches.

kernel void scatter(global float *out, global const int *to) { out[to[get_global_id(0)]] = 1; }
kernel void flag(global int *out) { out[0] = 1; }
kernel void halved(global int *out) { out[get_global_id(0) / 2] = 1; }
kernel void narrow(global int *out) { out[(ushort)get_global_id(0)] = 1; }
kernel void previous(global int *a) { a[get_global_id(0)] = a[get_global_id(0) - 1]; }
kernel void shifted(global int *a, int by) { a[get_global_id(0)] = a[get_global_id(0) + by]; }
kernel void either(global int *a, global int *b, int c) { (c ? a : b)[get_global_id(0)] = 1; }
kernel void indirect(global ulong *a) { *(global int *)a[get_global_id(0)] = 1; }

// Expected:
// Nothing changes.
