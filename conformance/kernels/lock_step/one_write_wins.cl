// Of the work-items that write one place together, exactly one finds its own value there.
//! needs scoria lock_step
//! global 8
//! local 8
//! buffer int winners[1]
//! expect winners = 1
kernel void k(global int *winners) {
    local int slot;
    int id = get_local_id(0);
    slot = id;
    if (slot == id) atomic_inc(winners);
}
