// Barriers in shared functions and between their calls, while other calls depend on the work-item.
//! global 256
//! local 128
//! value int turns = 3
//! buffer int out[256]
//! expect out = (i + 3 * 3 + 1) % 128 + 3 * 10
#define SHARED __attribute__((cold))
SHARED int add(int a, int b) { return a + b; }

// Work-items take from none to six calls to get to the barrier.
SHARED int from_next(local int *row, int value) {
    int id = get_local_id(0);
    for (int i = 0; i < id % 7; i++) value = add(value, 1);
    row[id] = value - id % 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = row[(id + 1) % 128];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

SHARED int from_second(local int *row, int value) { return from_next(row, from_next(row, value)); }

kernel void k(int turns, global int *out) {
    local int row[128];
    int id = get_local_id(0), value = id;
    for (int turn = 0; turn < turns; turn++) {
        if (turn + get_group_id(0) & 1) value = from_second(row, value);
        else value = from_second(row, value + 1) - 1;
        row[id] = id < 70 ? add(value, 10) : value + 10;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = row[(id + 1) % 128];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = from_next(row, value);
}
