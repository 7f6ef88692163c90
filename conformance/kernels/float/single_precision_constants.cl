// The option makes unsuffixed constants floats.
//! options -cl-single-precision-constant
//! buffer int out[1]
//! expect out = 4
kernel void k(global int *out) { *out = sizeof(0.1); }
