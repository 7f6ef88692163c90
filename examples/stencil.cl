// A five-point blur, double-buffered with TTL. Each group takes every n-th tile, and its work-items share the tile.
#include "TTL/TTL.h"

#define TILE_WIDTH 64
#define TILE_HEIGHT 16

static void blur_tile(TTL_int_float_sub_tensor_t in, TTL_int_float_sub_tensor_t out) {
    for (uint y = get_local_id(1); y < out.tensor.shape.height; y += get_local_size(1)) {
        for (uint x = get_local_id(0); x < out.tensor.shape.width; x += get_local_size(0)) {
            const float around = TTL_read_tensor(in, x + 1, y) + TTL_read_tensor(in, x, y + 1) +
                                 TTL_read_tensor(in, x + 2, y + 1) + TTL_read_tensor(in, x + 1, y + 2);
            TTL_write_tensor(out, 0.5f * TTL_read_tensor(in, x + 1, y + 1) + 0.125f * around, x, y);
        }
    }
}

kernel void blur(const global float *source, global float *target, int width, int height) {
    local float inputs[2][(TILE_WIDTH + 2) * (TILE_HEIGHT + 2)], outputs[2][TILE_WIDTH * TILE_HEIGHT];

    // An input tile is an output tile with a rim of one element, which is zero outside the image.
    const TTL_shape_t image = TTL_create_shape(width, height);
    const TTL_tiler_t out_tiles = TTL_create_tiler(image, TTL_create_shape(TILE_WIDTH, TILE_HEIGHT));
    const TTL_tiler_t in_tiles =
        TTL_create_overlap_tiler(image, TTL_create_shape(TILE_WIDTH + 2, TILE_HEIGHT + 2), TTL_create_overlap(2, 2),
                                 TTL_create_augmentation(1, 1, 1, 1));
    const int first = get_group_id(0), step = get_num_groups(0);

    TTL_event_t imported = TTL_get_event(), exported = TTL_get_event();
    TTL_import_double_const_float_tensor_buffering_t imports = TTL_start_import_double_buffering(
        inputs[0], inputs[1], TTL_create_const_ext_tensor(source, image), &imported, TTL_get_tile(first, in_tiles));
    TTL_export_double_const_float_tensor_buffering_t exports =
        TTL_start_export_double_buffering(outputs[0], outputs[1], TTL_create_ext_tensor(target, image), &exported);

    for (int i = first; i < TTL_number_of_tiles(out_tiles); i += step) {
        const TTL_int_float_sub_tensor_t in = TTL_step_buffering(&imports, TTL_get_tile(i + step, in_tiles));
        blur_tile(in, TTL_step_buffering(&exports, TTL_get_tile(i, out_tiles)));
    }
    TTL_finish_buffering(&imports);
    TTL_finish_buffering(&exports);
}
