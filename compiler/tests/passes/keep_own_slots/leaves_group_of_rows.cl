// Work-items of different rows have the same first id.
// Run: --kernel k --variant 8,8 --fact most_lanes=1

kernel void k(global int *data) {
    local int cells[8];
    int id = get_local_id(0);
    if (get_local_id(1) == 0) cells[id] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(1) * 8 + id] = cells[id];
}

// Expected:
// Nothing changes.
