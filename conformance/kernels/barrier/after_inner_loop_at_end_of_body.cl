// Work-items leave an inner loop in different turns, and meet at a barrier that ends the outer loop's body. The counters
// are declared ahead, so nothing stands between the loop and the barrier.
//! global 64
//! local 64
//! buffer int out[64]
//! value int rounds = 3
//! expect out = (((i + 17) & 3) + 1) * 6 + ((i + 18) & 3) * 6
kernel void k(global int *out, int rounds) {
    local int counts[64], others[64];
    int id = get_local_id(0), sum = 0, round, turn;
    counts[id] = others[id] = 0;
    for (round = 0; round < rounds; round++) {
        for (turn = 0; turn <= id % 4; turn++) counts[id]++;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += counts[(id + 17) % 64];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (round = 0; round < rounds; round++) {
        turn = 0;
        while (turn++ < id % 4 && ++others[id]) {}
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += others[(id + 18) % 64];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = sum;
}
