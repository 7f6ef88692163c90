// The work-items of a sub-group add up through memory that is local, or volatile, with no barrier.
//! needs scoria lock_step
//! global 64
//! local 8
//! buffer int data[64] = i * i
//! buffer int scratch[128]
//! buffer int out[24]
//! expect scratch = 0
//! expect out = 512 * (i / 3) * (i / 3) + 448 * (i / 3) + 140
#define FOLD(slots, result) \
    slots[id] = sum = mine; \
    slots[id] = sum += slots[id + 4]; \
    slots[id] = sum += slots[id + 2]; \
    slots[id] = sum += slots[id + 1]; \
    if (id == 0) result = sum; \
    slots[id] = 0;

kernel void k(global const int *data, volatile global int *scratch, global int *out) {
    local int plain[16];
    volatile local int marked[16];
    int id = get_local_id(0), group = get_group_id(0), mine = data[get_global_id(0)], sum;
    FOLD(plain, out[3 * group])
    FOLD(marked, out[3 * group + 1])
    FOLD((scratch + 16 * group), out[3 * group + 2])
}
