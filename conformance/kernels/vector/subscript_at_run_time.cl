// Components chosen by a variable.
//! global 16
//! buffer int out[16]
//! expect out = (15 - i) * 2 + i % 3 * 100
kernel void k(global int *out) {
    int i = get_global_id(0);
    int16 wide = (int16)(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    int3 narrow = (int3)(0, 100, 200);
    wide[i] = -1;
    out[i] = wide[15 - i] + narrow[i % 3];
}
