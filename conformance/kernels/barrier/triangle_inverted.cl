// Sums of unknown length down local memory, which invert a triangle of ones from its last column backwards.
//! global 16
//! local 16
//! buffer float matrix[256] = i / 16 >= i % 16
//! expect matrix = i % 17 == 0 ? 1 : i % 17 == 16 ? -1 : 0
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void k(global float *matrix) {
    local float square[16][16];
    int row = get_local_id(0);
    for (int column = 0; column < 16; column++) square[row][column] = matrix[16 * row + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int column = 14; column >= 0; column--) {
        float sum = 0;
        if (row > column)
            for (int j = column + 1; j < 16; j++) sum += square[row][j] * square[j][column];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (row > column) square[row][column] = 0 - sum * square[column][column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int column = 0; column < 16; column++) matrix[16 * row + column] = square[row][column];
}
