// A two-dimensional launch whose floating-point loop ends at a different turn in each neighbour.
//! global 64 16
//! buffer int turns[1024]
//! value int limit = 5
//! buffer int sum[1024] = i % 64 + i / 64
//! expect turns = (sum[i] < 32) + (sum[i] < 16) + (sum[i] < 8) + (sum[i] < 4) + (sum[i] < 2)
kernel void k(global int *turns, int limit, global const int *sum) {
    int column = get_global_id(0), row = get_global_id(1), t = 0;
    float x = column, y = sum[row * 64];
    for (; t < limit && x + y < 32; t++) {
        float next = 2 * y;
        y = 2 * x;
        x = next;
    }
    turns[row * 64 + column] = t;
}
