// The second write reaches the slot of the next work-item.
// Run: --kernel k --variant 64 --fact most_lanes=1

kernel void k(global int *data) {
    local int cells[65];
    int id = get_local_id(0);
    cells[id] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[id + 1] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[id] = cells[id];
}

// Expected:
// Nothing changes.
