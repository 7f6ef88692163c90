// All of a sub-group read before any writes, also where only some take part.
//! needs scoria lock_step
//! global 32
//! local 8
//! buffer int out[32]
//! expect out = i % 8 == 0 ? i : i - 1
kernel void k(global int *out) {
    local int slots[8];
    int id = get_local_id(0);
    slots[id] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id > 0) slots[id] = slots[id - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = slots[id];
}
