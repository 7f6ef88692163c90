// A group that is smaller than a sub-group walks up a diagonal, as the inversion of a triangular matrix does.
//! global 16
//! local 16
//! buffer uint in[256] = i % 17 == 0 ? i / 17 + 1 : 1
//! buffer uint out[256]
//! expect out = i / 16 > i % 16 ? (i / 16 - i % 16) * (i % 16 + 1) : in[i]
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void k(global const uint *in, global uint *out) {
    local uint square[16][16], ones[16];
    int row = get_local_id(0);
    for (int column = 0; column < 16; column++) square[row][column] = in[16 * row + column];
    ones[row] = in[row ^ 1 ? 1 : 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int column = 14; column >= 0; column--) {
        uint sum;
        if (row > column) {
            sum = 0;
            for (int j = column + 1; j < 16; j++) sum += ones[j] * (j <= row);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (row > column) square[row][column] = sum * square[column][column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int column = 0; column < 16; column++) out[16 * row + column] = square[row][column];
}
