// Dividing by zero gives some value and disturbs nothing else; so does the one quotient that overflows.
//! global 4
//! buffer int a[4] = 7, -2147483648, 9, 0
//! buffer int b[4] = 0, -1, 3, 0
//! buffer int out[4]
//! expect out = 1, 1, 3, 1
kernel void k(global const int *a, global const int *b, global int *out) {
    size_t i = get_global_id(0);
    int quotient = a[i] / b[i];
    volatile long sink = quotient + (long)(a[i] % b[i]) + (uint)a[i] / (uint)b[i] + (ulong)a[i] % (ulong)b[i];
    out[i] = b[i] == 0 || b[i] == -1 ? 1 : quotient;
}
