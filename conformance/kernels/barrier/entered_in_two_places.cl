// Work-items that enter a cycle in different places meet at its barrier.
//! global 16
//! local 16
//! buffer int out[16]
//! value int turns = 3
//! expect out = 9 - i % 2
kernel void k(global int *out, int turns) {
    local int shared[16];
    int id = get_local_id(0), sum = 0;
    switch (id & 1) {
        do {
        case 0: out[id]++;
        case 1:
            shared[id] = turns;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += shared[id ^ 1];
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (--turns > 0);
    }
    out[id] += sum;
}
