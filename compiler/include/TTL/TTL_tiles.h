// Tilers, which cut a space into a grid of tiles.
#pragma once

#include "TTL_types.h"

typedef uchar TTL_overlap_dim_t;
typedef uchar TTL_augmented_dim_t;

// How many elements neighbouring tiles share.
typedef struct {
    TTL_overlap_dim_t width, height, depth;
} TTL_overlap_t;

__TTL_OVERLOAD TTL_overlap_t TTL_create_overlap(TTL_overlap_dim_t width, TTL_overlap_dim_t height,
                                                TTL_overlap_dim_t depth) {
    return (TTL_overlap_t){width, height, depth};
}

__TTL_OVERLOAD TTL_overlap_t TTL_create_overlap(TTL_overlap_dim_t width, TTL_overlap_dim_t height) {
    return TTL_create_overlap(width, height, 0);
}

__TTL_OVERLOAD TTL_overlap_t TTL_create_overlap(TTL_overlap_dim_t width) { return TTL_create_overlap(width, 0); }

// How far the tiles reach past each side of the space.
typedef struct {
    TTL_augmented_dim_t left, right, top, bottom, front, back;
} TTL_augmentation_t;

__TTL_OVERLOAD TTL_augmentation_t TTL_create_augmentation(TTL_augmented_dim_t left, TTL_augmented_dim_t right,
                                                          TTL_augmented_dim_t top, TTL_augmented_dim_t bottom,
                                                          TTL_augmented_dim_t front, TTL_augmented_dim_t back) {
    return (TTL_augmentation_t){left, right, top, bottom, front, back};
}

__TTL_OVERLOAD TTL_augmentation_t TTL_create_augmentation(TTL_augmented_dim_t left, TTL_augmented_dim_t right,
                                                          TTL_augmented_dim_t top, TTL_augmented_dim_t bottom) {
    return TTL_create_augmentation(left, right, top, bottom, 0, 0);
}

__TTL_OVERLOAD TTL_augmentation_t TTL_create_augmentation(TTL_augmented_dim_t left, TTL_augmented_dim_t right) {
    return TTL_create_augmentation(left, right, 0, 0);
}

typedef struct {
    TTL_shape_t shape;
    TTL_offset_t offset;
} TTL_tile_t;

__TTL_INLINE TTL_tile_t TTL_create_empty_tile(void) { return (TTL_tile_t){{0, 0, 0}, {0, 0, 0}}; }

__TTL_INLINE bool TTL_tile_empty(TTL_tile_t tile) { return TTL_shape_empty(tile.shape); }

typedef struct {
    TTL_shape_t space, tile;
    TTL_overlap_t overlap;
    TTL_augmentation_t augmentation;
    struct {
        TTL_dim_t number_of_tiles, tiles_in_width, tiles_in_height, tiles_in_depth, tiles_in_plane;
    } cache;
} TTL_tiler_t;

// Gives 0 when `b` is 0.
__TTL_INLINE int TTL_ceil_of_a_div_b(int a, int b) { return b == 0 ? 0 : (a + b - 1) / b; }

// The number of tiles along an axis whose augmented length is `length`.
__TTL_INLINE TTL_dim_t __TTL_tile_count(TTL_dim_t length, TTL_dim_t tile, TTL_dim_t overlap) {
    return length > overlap && tile > overlap ? (length - overlap - 1) / (tile - overlap) + 1 : 0;
}

__TTL_INLINE TTL_tiler_t TTL_create_overlap_tiler(TTL_shape_t space, TTL_shape_t tile, TTL_overlap_t overlap,
                                                  TTL_augmentation_t extra) {
    const TTL_dim_t across = __TTL_tile_count(space.width + extra.left + extra.right, tile.width, overlap.width);
    const TTL_dim_t down = __TTL_tile_count(space.height + extra.top + extra.bottom, tile.height, overlap.height);
    const TTL_dim_t deep = __TTL_tile_count(space.depth + extra.front + extra.back, tile.depth, overlap.depth);
    return (TTL_tiler_t){space, tile, overlap, extra, {across * down * deep, across, down, deep, across * down}};
}

__TTL_INLINE TTL_tiler_t TTL_create_tiler(TTL_shape_t space, TTL_shape_t tile) {
    return TTL_create_overlap_tiler(space, tile, TTL_create_overlap(0), TTL_create_augmentation(0, 0));
}

__TTL_INLINE int TTL_number_of_tiles(TTL_tiler_t tiler) { return (int)tiler.cache.number_of_tiles; }
__TTL_INLINE TTL_dim_t TTL_tiles_in_width(TTL_tiler_t tiler) { return tiler.cache.tiles_in_width; }
__TTL_INLINE TTL_dim_t TTL_tiles_in_height(TTL_tiler_t tiler) { return tiler.cache.tiles_in_height; }
__TTL_INLINE TTL_dim_t TTL_tiles_in_depth(TTL_tiler_t tiler) { return tiler.cache.tiles_in_depth; }

__TTL_INLINE bool TTL_valid_tile_id(int id, TTL_tiler_t tiler) { return id >= 0 && id < TTL_number_of_tiles(tiler); }

// Only the last tile of an axis reaches its `end`, and is cut short there.
__TTL_INLINE TTL_dim_t __TTL_tile_extent(TTL_dim_t tile, TTL_offset_dim_t offset, TTL_dim_t end) {
    return end - offset < tile ? end - offset : tile;
}

// The tile in column `x`, row `y` and plane `z` of the grid.
__TTL_INLINE TTL_tile_t TTL_create_tile(TTL_dim_t x, TTL_dim_t y, TTL_dim_t z, TTL_tiler_t tiler) {
    const TTL_augmentation_t extra = tiler.augmentation;
    const TTL_offset_t offset = TTL_create_offset(x * (tiler.tile.width - tiler.overlap.width) - extra.left,
                                                  y * (tiler.tile.height - tiler.overlap.height) - extra.top,
                                                  z * (tiler.tile.depth - tiler.overlap.depth) - extra.front);
    const TTL_shape_t shape =
        TTL_create_shape(__TTL_tile_extent(tiler.tile.width, offset.x, tiler.space.width + extra.right),
                         __TTL_tile_extent(tiler.tile.height, offset.y, tiler.space.height + extra.bottom),
                         __TTL_tile_extent(tiler.tile.depth, offset.z, tiler.space.depth + extra.back));
    return (TTL_tile_t){shape, offset};
}

// The plane of the grid that holds a valid id. The test lets a 2D tiler do without the division.
__TTL_INLINE TTL_dim_t __TTL_tile_plane(int id, TTL_tiler_t tiler) {
    return tiler.cache.tiles_in_depth == 1 ? 0 : id / TTL_MAX(tiler.cache.tiles_in_plane, 1u);
}

// With no branch, so that where a later test finds the tile not empty, the compiler still knows its shape.
__TTL_INLINE TTL_tile_t __TTL_tile_if(bool is_valid, TTL_tile_t tile) {
    const TTL_shape_t shape = tile.shape;
    const TTL_offset_t at = tile.offset;
    return (TTL_tile_t){{is_valid ? shape.width : 0, is_valid ? shape.height : 0, is_valid ? shape.depth : 0},
                        {is_valid ? at.x : 0, is_valid ? at.y : 0, is_valid ? at.z : 0}};
}

// Ids run along x, then y, then z. One out of range gives the empty tile.
__TTL_INLINE TTL_tile_t TTL_get_tile(int id, TTL_tiler_t tiler) {
    const TTL_dim_t z = __TTL_tile_plane(id, tiler), in_plane = id - z * tiler.cache.tiles_in_plane;
    const TTL_dim_t columns = TTL_MAX(tiler.cache.tiles_in_width, 1u);
    return __TTL_tile_if(TTL_valid_tile_id(id, tiler), TTL_create_tile(in_plane % columns, in_plane / columns, z, tiler));
}

// Ids run along y, then x, then z.
__TTL_INLINE TTL_tile_t TTL_get_tile_column_major(int id, TTL_tiler_t tiler) {
    const TTL_dim_t z = __TTL_tile_plane(id, tiler), in_plane = id - z * tiler.cache.tiles_in_plane;
    const TTL_dim_t rows = TTL_MAX(tiler.cache.tiles_in_height, 1u);
    return __TTL_tile_if(TTL_valid_tile_id(id, tiler), TTL_create_tile(in_plane / rows, in_plane % rows, z, tiler));
}
