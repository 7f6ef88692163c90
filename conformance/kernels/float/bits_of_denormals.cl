// Integer work on a float's bits sees a denormal as it is, also on a device that flushes them.
//! buffer uint in[2] = 0x80000123, 0x3F800000
//! buffer uint out[5]
//! expect out = 0x123, 0x123, 0, 1, 0x40000000
kernel void k(global const float *in, global uint *out) {
    float x = in[0];
    out[0] = as_uint(x) & 0x7FFFFFFF;
    out[1] = as_uint(x) ^ 0x80000000;
    out[2] = (as_uint(x) & 0x7FFFFFFF) == 0;
    out[3] = (as_uint(x) & 0x7F800000) == 0;
    out[4] = as_uint(x + in[1] + in[1]);
}
