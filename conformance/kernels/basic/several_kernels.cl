// Kernels of one program keep their own arguments and local memory.
//! global 8
//! local 8
//! buffer int out[8]
//! expect out = 7 - i
kernel void first(global float *a, local float *b) { local float c[99]; c[1] = b[2] = a[3]; a[0] = c[(int)a[1]]; }
kernel void k(global int *out) {
    local int ids[8];
    ids[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = ids[7 - get_local_id(0)];
}
kernel void last(void) {}
