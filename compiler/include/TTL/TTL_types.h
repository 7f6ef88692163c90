// Shapes, offsets and layouts. All count elements.
#pragma once

#include "TTL_macros.h"

typedef uint TTL_dim_t;
typedef int TTL_offset_dim_t;

typedef struct {
    TTL_dim_t width, height, depth;
} TTL_shape_t;

__TTL_OVERLOAD TTL_shape_t TTL_create_shape(TTL_dim_t width, TTL_dim_t height, TTL_dim_t depth) {
    return (TTL_shape_t){width, height, depth};
}

__TTL_OVERLOAD TTL_shape_t TTL_create_shape(TTL_dim_t width, TTL_dim_t height) {
    return TTL_create_shape(width, height, 1);
}

__TTL_OVERLOAD TTL_shape_t TTL_create_shape(TTL_dim_t width) { return TTL_create_shape(width, 1); }

__TTL_INLINE bool TTL_shape_empty(TTL_shape_t shape) { return shape.width == 0; }

typedef struct {
    TTL_offset_dim_t x, y, z;
} TTL_offset_t;

__TTL_OVERLOAD TTL_offset_t TTL_create_offset(TTL_offset_dim_t x, TTL_offset_dim_t y, TTL_offset_dim_t z) {
    return (TTL_offset_t){x, y, z};
}

__TTL_OVERLOAD TTL_offset_t TTL_create_offset(TTL_offset_dim_t x, TTL_offset_dim_t y) {
    return TTL_create_offset(x, y, 0);
}

__TTL_OVERLOAD TTL_offset_t TTL_create_offset(TTL_offset_dim_t x) { return TTL_create_offset(x, 0); }

__TTL_OVERLOAD TTL_offset_t TTL_create_offset(void) { return TTL_create_offset(0); }

// The distances from the start of one row, and of one plane, to the start of the next.
typedef struct {
    TTL_dim_t row_spacing, plane_spacing;
} TTL_layout_t;

__TTL_OVERLOAD TTL_layout_t TTL_create_layout(TTL_dim_t row_spacing, TTL_dim_t plane_spacing) {
    return (TTL_layout_t){row_spacing, plane_spacing};
}

__TTL_OVERLOAD TTL_layout_t TTL_create_layout(TTL_dim_t row_spacing) { return TTL_create_layout(row_spacing, 0); }

__TTL_OVERLOAD TTL_layout_t TTL_create_layout(void) { return TTL_create_layout(0); }

__TTL_INLINE TTL_layout_t __TTL_packed_layout(TTL_shape_t shape) {
    return TTL_create_layout(shape.width, shape.width * shape.height);
}

// In 64 bits, because an external tensor may hold more than 2^31 elements.
__TTL_INLINE long __TTL_distance(TTL_offset_t offset, TTL_layout_t layout) {
    return offset.x + (long)offset.y * layout.row_spacing + (long)offset.z * layout.plane_spacing;
}

__TTL_INLINE TTL_offset_dim_t TTL_linearize(TTL_offset_t offset, TTL_layout_t layout) {
    return (TTL_offset_dim_t)__TTL_distance(offset, layout);
}
