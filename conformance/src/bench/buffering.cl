// Each group smooths the rows of its tiles, which it imports one ahead or, with BLOCKING, as it needs them.
#include "TTL/TTL.h"

#define WIDTH 64
#define HEIGHT 16

kernel void k(const global float *source, global float *target, int size) {
    local float buffers[2][WIDTH * HEIGHT];
    const TTL_shape_t image = TTL_create_shape(size, size);
    const TTL_tiler_t tiler = TTL_create_tiler(image, TTL_create_shape(WIDTH, HEIGHT));
    const TTL_const_ext_float_tensor_t whole = TTL_create_const_ext_tensor(source, image);
    const int first = get_group_id(0), step = get_num_groups(0);
#ifndef BLOCKING
    TTL_event_t event = TTL_get_event();
    TTL_import_double_const_float_tensor_buffering_t imports =
        TTL_start_import_double_buffering(buffers[0], buffers[1], whole, &event, TTL_get_tile(first, tiler));
#endif

    for (int i = first; i < TTL_number_of_tiles(tiler); i += step) {
#ifdef BLOCKING
        const TTL_tile_t tile = TTL_get_tile(i, tiler);
        const TTL_offset_t corner = tile.offset;
        const TTL_int_float_tensor_t in = TTL_create_int_tensor(buffers[0], tile.shape);
        TTL_blocking_import(in, TTL_create_const_ext_tensor(source, tile.shape, whole.layout, corner, sizeof(float)));
#else
        const TTL_int_float_sub_tensor_t piece = TTL_step_buffering(&imports, TTL_get_tile(i + step, tiler));
        const TTL_offset_t corner = piece.origin.sub_offset;
        const TTL_int_float_tensor_t in = piece.tensor;
#endif
        const uint x = get_local_id(0) % WIDTH;
        for (uint y = get_local_id(0) / WIDTH; y < HEIGHT; y += get_local_size(0) / WIDTH) {
            float sum = 0;
            for (uint tap = 0; tap < TAPS; tap++) sum += TTL_read_tensor(in, (x + tap) % WIDTH, y);
            target[(corner.y + y) * size + corner.x + x] = sum / TAPS;
        }
    }
#ifndef BLOCKING
    TTL_finish_buffering(&imports);
#endif
}
