// Each turn writes the half that the last one did not read.

kernel void k(global float *p, int rows) {
    local float halves[2][64];
    uint i = get_local_id(0);
    for (int row = 0; row < rows; row++) {
        halves[row & 1][i] = p[row * 64 + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        p[row * 64 + i] = halves[row & 1][0];
    }
}

// Expected:
// Nothing changes.
