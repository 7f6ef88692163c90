// Three-dimensional arrays and pointers to rows.
//! global 24
//! buffer int cube[24] = i
//! buffer int out[24]
//! expect out = i % 2 * 12 + i / 2 % 3 * 4 + i / 6
kernel void k(global const int *cube, global int *out) {
    int i = get_global_id(0), turned[4][3][2];
    global const int (*planes)[3][4] = (global const int (*)[3][4])cube;
    for (int j = 0; j < 24; j++) turned[j % 4][j / 4 % 3][j / 12] = planes[j / 12][j / 4 % 3][j % 4];
    int (*row)[2] = turned[i / 6] + i / 2 % 3;
    out[i] = (*row)[i % 2];
}
