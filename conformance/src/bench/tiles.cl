// Each group brings a tile into local memory, reverses it and adds one, and sends it back.
kernel void k(const global T *in, global T *out) {
    local T tile[TILE], result[TILE];
    const size_t start = get_group_id(0) * TILE;
    event_t event = async_work_group_copy(tile, in + start, TILE, 0);
    wait_group_events(1, &event);
    for (uint i = get_local_id(0); i < TILE; i += get_local_size(0)) result[i] = tile[TILE - 1 - i] + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_copy(out + start, result, TILE, 0);
    wait_group_events(1, &event);
}
