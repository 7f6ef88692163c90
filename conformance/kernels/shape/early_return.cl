// The bounds check as an early return, with the buffer ending at the bound.
//! global 2048
//! buffer float x[2001] = i % 100
//! buffer float y[2001] = i % 7
//! value float a = 2
//! value uint n = 2001
//! expect y = 2 * x[i] + y[i]
kernel void k(global const float *x, global float *y, float a, uint n) {
    uint i = get_global_id(0);
    if (i >= n) return;
    y[i] = a * x[i] + y[i];
}
