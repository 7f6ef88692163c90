// An initialiser that becomes a copy from a hidden constant, and is then changed.
//! global 10
//! buffer int out[10]
//! expect out = 4, 2, 5, 2, 6, 10, 3, 7, 6, 4
kernel void k(global int *out) {
    int i = get_global_id(0);
    char digits[10] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
    digits[i]++;
    out[i] = digits[i * 11 % 10];
}
