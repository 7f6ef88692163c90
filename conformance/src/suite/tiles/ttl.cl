// Runs a 3D stencil through one TTL scheme, on elements of type T. It holds no barrier of its own.
#include "TTL.h"

// ttl_schedule.cl has its own.
#ifndef COMPUTE
#define COMPUTE compute
#define OBSERVE(from, to, memory, events)
#endif

#define NAME(prefix, constness, location, sub, suffix) __TTL_tensor_name(prefix, constness, location, T, sub, suffix)
typedef NAME(TTL_, , int_, sub_, _t) Tile;
typedef NAME(TTL_io_, , , , _t) Pair;

typedef struct {
    uint element, column_major;
    TTL_shape_t space, tile, before, after;
    TTL_layout_t source, target;
} Job;

static local uchar *byte_at(Tile tile, uint x, uint y, uint z, uint byte) {
    const int element = TTL_linearize(TTL_create_offset(x, y, z), tile.tensor.layout);
    return (local uchar *)tile.tensor.base + element * tile.tensor.elem_size + byte;
}

// Mixes each byte with those at the two far corners of its neighbourhood.
static void compute(Job job, Tile in, Tile out) {
    const TTL_shape_t shape = out.tensor.shape, a = job.before, b = job.after;
    const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    const uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    for (uint i = items - 1 - item; i < job.element * shape.width * shape.height * shape.depth; i += items) {
        const uint byte = i % job.element, x = i / job.element % shape.width, row = i / job.element / shape.width;
        const uint y = row % shape.height, z = row / shape.height;
        *byte_at(out, x, y, z, byte) =
            *byte_at(in, x, y, z, byte) + 3 * *byte_at(in, x + a.width, y + a.height, z + a.depth, byte) +
            5 * *byte_at(in, x + a.width + b.width, y + a.height + b.height, z + a.depth + b.depth, byte);
    }
}

static TTL_tile_t tile_of(Job job, int id, TTL_tiler_t tiler) {
    return job.column_major ? TTL_get_tile_column_major(id, tiler) : TTL_get_tile(id, tiler);
}

kernel void k(global T *from, global T *to, local uchar *memory, Job job) {
    local T *buffers[4];
    for (int i = 0; i < 4; i++) buffers[i] = (local T *)(memory + i * BUFFER_BYTES);
    const TTL_shape_t a = job.before, b = job.after;
    const TTL_overlap_t rim = TTL_create_overlap(a.width + b.width, a.height + b.height, a.depth + b.depth);
    const TTL_tiler_t outputs = TTL_create_tiler(job.space, job.tile);
    const TTL_shape_t with_rim =
        TTL_create_shape(job.tile.width + rim.width, job.tile.height + rim.height, job.tile.depth + rim.depth);
    const TTL_tiler_t inputs = TTL_create_overlap_tiler(
        job.space, with_rim, rim, TTL_create_augmentation(a.width, b.width, a.height, b.height, a.depth, b.depth));
    const NAME(TTL_, , ext_, , _t) source = TTL_create_ext_tensor(from, job.space, job.source, job.element);
    const NAME(TTL_, , ext_, , _t) target = TTL_create_ext_tensor(to, job.space, job.target, job.element);
    const int count = TTL_number_of_tiles(inputs);
    TTL_event_t events[2] = {TTL_get_event(), TTL_get_event()};
    OBSERVE(from, to, memory, events);

#if defined(DOUBLE)
    NAME(TTL_import_double_, const_, , , _buffering_t) imports = TTL_start_import_double_buffering(
        buffers[0], buffers[1], *TTL_to_const_tensor(&source), &events[0], tile_of(job, 0, inputs));
    NAME(TTL_export_double_, const_, , , _buffering_t) exports =
        TTL_start_export_double_buffering(buffers[2], buffers[3], target, &events[1]);
    for (int i = 0; i < count; i++) {
        const Tile in = TTL_step_buffering(&imports, tile_of(job, i + 1, inputs));
        COMPUTE(job, in, TTL_step_buffering(&exports, tile_of(job, i, outputs)));
    }
    TTL_finish_buffering(&imports);
    TTL_finish_buffering(&exports);
#elif defined(SIMPLEX)
    NAME(TTL_simplex_, const_, , , _buffering_t) scheme = TTL_start_simplex_buffering(
        buffers[0], buffers[1], buffers[2], source, target, &events[0], &events[1], tile_of(job, 0, inputs));
    for (int i = 0; i < count; i++) {
        const Pair pair = TTL_step_buffering(&scheme, tile_of(job, i + 1, inputs), tile_of(job, i, outputs));
        COMPUTE(job, pair.imported_to, pair.to_export_from);
    }
    TTL_finish_buffering(&scheme);
#elif defined(DUPLEX)
    NAME(TTL_duplex_, const_, , , _buffering_t) scheme =
        TTL_start_duplex_buffering(source, buffers[0], target, buffers[1], &events, tile_of(job, 0, inputs));
    for (int i = 0; i < count; i++) {
        const Pair pair = TTL_step_buffering(&scheme, tile_of(job, i, inputs), tile_of(job, i, outputs));
        COMPUTE(job, pair.imported_to, pair.to_export_from);
    }
    TTL_finish_buffering(&scheme);
#else
    // No scheme, and tiles that are not packed: all have the layout of a whole one.
    const TTL_layout_t layout = TTL_create_layout(inputs.tile.width, inputs.tile.width * inputs.tile.height);
    for (int i = 0; i < count; i++) {
        const TTL_tile_t wide = tile_of(job, i, inputs), tile = tile_of(job, i, outputs);
        const Tile in =
            TTL_create_int_sub_tensor(buffers[0], wide.shape, layout, *TTL_to_const_tensor(&source), wide.offset);
        const Tile out = TTL_create_int_sub_tensor(TTL_create_int_tensor(buffers[1], tile.shape, layout, job.element));
        events[0] = TTL_get_event();
        TTL_import_sub_tensor(in, TTL_create_const_ext_tensor(from, wide.shape, job.source, wide.offset, job.element),
                              events);
        TTL_wait(1, events);
        COMPUTE(job, in, out);
        TTL_blocking_export(out.tensor, TTL_create_ext_tensor(to, tile.shape, job.target, tile.offset, job.element));
    }
#endif
}
