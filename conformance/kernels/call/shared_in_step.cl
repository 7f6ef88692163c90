// Work-items keep in step through shared functions, and take turns at a lock that is held across a call.
//! needs scoria sub_groups_of_4
//! global 64
//! local 64
//! buffer int out[192]
//! expect out = i < 64 ? (i ^ 1) : i < 128 ? 100 + (i % 64 ^ 2) : 200 + (i % 64 ^ 3)
//! buffer int lock[2]
//! expect lock = 0, 64
#define SHARED __attribute__((cold))
SHARED int add(int a, int b) { return a + b; }
SHARED void put(local int *p, int value) { *p = value; }
SHARED int swap(local int *row, int id, int other, int value) {
    row[id] = value;
    return row[other];
}

kernel void k(global int *out, global int *lock) {
    local int row[64];
    int id = get_local_id(0);
    if (id & 1) put(row + id, add(id - 1, 1));
    else row[id] = id;
    out[id] = row[id ^ 1];
    out[64 + id] = swap(row, id, id ^ 2, 100 + id);
    put(row + id, 0);
    out[128 + id] = swap(row, id, id ^ 3, 200 + id);

    while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    lock[1] = add(lock[1], 1);
    atomic_xchg(lock, 0);
}
