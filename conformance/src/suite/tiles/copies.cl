// Makes one copy between `outside` and a local tile. The tile's contents come from `inside`, and go back there.

typedef struct {
    uint offset, line, plane;
} Side;

typedef struct {
    uint form, imports, element, width, lines, planes;
    Side outside, inside;
} Transfer;

#ifdef T
#define COPY(TO, to, FROM, from, t, f)                                                                                 \
    if (c.form == 0) event = async_work_group_copy((TO T *)to + t.offset, (FROM T *)from + f.offset, c.width, 0);      \
    else event = async_work_group_strided_copy((TO T *)to + t.offset, (FROM T *)from + f.offset, c.lines,              \
                                               c.outside.line, 0)
#else
#define COPY(TO, to, FROM, from, t, f)                                                                                 \
    if (c.form == 2) event = async_work_group_copy_2D2D(to, t.offset, from, f.offset, c.element, c.width, c.lines,     \
                                                        f.line, t.line, 0);                                            \
    else event = async_work_group_copy_3D3D(to, t.offset, from, f.offset, c.element, c.width, c.lines, c.planes,       \
                                            f.line, f.plane, t.line, t.plane, 0)
#endif

kernel void k(global uint *outside, global uint *inside, Transfer c) {
    local uint tile[TILE_BYTES / 4] __attribute__((aligned(128)));
    const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2), last = TILE_BYTES / 4 - 1;
    const uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    for (uint i = item; i <= last; i += items) tile[i] = inside[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    event_t event;
    if (c.imports) {
        COPY(local, tile, global, outside, c.inside, c.outside);
    } else {
        COPY(global, outside, local, tile, c.outside, c.inside);
    }
    wait_group_events(1, &event);

    // Backwards, so that a work-item reads what others copied.
    for (uint i = item; i <= last; i += items) inside[last - i] = tile[last - i];
}
