// Each row's terms overwrite the last row's sum, with no barrier after that was read.
//! needs scoria
//! global 128
//! local 128
//! value int rows = 3
//! buffer int out[384]
//! expect out = 8128 + 128 * (i / 128)
kernel void k(int rows, global int *out) {
    local int sums[128];
    int id = get_local_id(0);
    for (int row = 0; row < rows; row++) {
        sums[id] = id + row;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int reach = 64; reach > 0; reach /= 2) {
            if (id < reach) sums[id] += sums[id + reach];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[128 * row + id] = sums[0];
    }
}
