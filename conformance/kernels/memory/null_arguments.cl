// Null buffers compare equal to null, in the global and the constant space.
//! buffer int out[3]
//! null
//! null
//! expect out = 1, 1, 0
kernel void k(global int *out, global int *a, constant int *b) {
    out[0] = a == 0;
    out[1] = !b;
    out[2] = out == 0;
}
