// Transfers between external and internal tensors. The internal tensor comes first, and sizes the copy.
//
// The public names are macros that add the caller's line, for the trace.
#pragma once

#include "TTL_debug.h"

#define TTL_wait(count, events) __TTL_wait(__LINE__, count, events)
#define TTL_import(...) __TTL_import(__LINE__, __VA_ARGS__)
#define TTL_export(...) __TTL_export(__LINE__, __VA_ARGS__)
#define TTL_blocking_import(...) __TTL_blocking_import(__LINE__, __VA_ARGS__)
#define TTL_blocking_export(...) __TTL_blocking_export(__LINE__, __VA_ARGS__)
#define TTL_import_sub_tensor(...) __TTL_import_sub_tensor(__LINE__, __VA_ARGS__)
#define TTL_import_base TTL_import
#define TTL_export_base TTL_export
#define TTL_blocking_import_base TTL_blocking_import
#define TTL_blocking_export_base TTL_blocking_export

__TTL_INLINE TTL_event_t TTL_get_event(void) { return (TTL_event_t)0; }

// Afterwards every work-item sees what the transfers wrote, and all that the others did before.
__TTL_INLINE void __TTL_wait(int line, int count, TTL_event_t *events) {
    __TTL_TRACE_WAIT(line, count);
    __TTL_wait_for_group(count, events);
}

#ifndef __TTL_HOLDS_IMPORTS
typedef struct {
    uint width;
} __TTL_held_t;
#endif

// The three that start a transfer expect that the group has met at a barrier since it last used either tensor.
// With `may_hold`, the import may not reach local memory until the result is given to `__TTL_deliver`.
__TTL_INLINE __TTL_held_t __TTL_start_import(int line, TTL_int_tensor_t to, TTL_const_ext_tensor_t from,
                                             TTL_event_t *event, bool may_hold) {
    __TTL_held_t held = {.width = 0};
    if (TTL_shape_empty(to.shape)) return held;
    __TTL_TRACE_COPY(line, "import", to, from);
#ifdef __TTL_HOLDS_IMPORTS
    if (may_hold) {
        held.base = to.base;
        held.width = __scoria_start_import(&held.data, &held.offsets, to.base, from.base, to.elem_size, to.shape.width,
                                           to.shape.height, to.shape.depth, from.layout.row_spacing,
                                           from.layout.plane_spacing, to.layout.row_spacing, to.layout.plane_spacing);
    }
#else
    (void)may_hold;
#endif
    if (held.width == 0) *event = __TTL_copy(to, from, to, *event);
    return held;
}

__TTL_INLINE void __TTL_deliver(__TTL_held_t held, TTL_dim_t elem_size) {
#ifdef __TTL_HOLDS_IMPORTS
    __scoria_finish_import(&held.data, &held.offsets, held.base, elem_size, held.width);
#else
    (void)held;
    (void)elem_size;
#endif
}

__TTL_INLINE void __TTL_start_export(int line, TTL_const_int_tensor_t from, TTL_ext_tensor_t to, TTL_event_t *event) {
    if (TTL_shape_empty(from.shape)) return;
    __TTL_TRACE_COPY(line, "export", from, to);
    *event = __TTL_copy(to, from, from, *event);
}

__TTL_INLINE TTL_dim_t __TTL_clamp(int value, int low, int high) {
    const int raised = TTL_MAX(value, low);
    return raised < high ? raised : high;
}

// The part of a sub-tensor that lies within its origin, relative to the sub-tensor's corner.
__TTL_INLINE TTL_tile_t __TTL_part_within_origin(TTL_int_sub_tensor_t piece) {
    const TTL_shape_t shape = piece.tensor.shape, whole = piece.origin.shape;
    const TTL_offset_t at = piece.origin.sub_offset;
    const TTL_dim_t x = __TTL_clamp(-at.x, 0, shape.width), y = __TTL_clamp(-at.y, 0, shape.height),
                    z = __TTL_clamp(-at.z, 0, shape.depth);
    return (TTL_tile_t){TTL_create_shape(__TTL_clamp(whole.width - at.x, x, shape.width) - x,
                                         __TTL_clamp(whole.height - at.y, y, shape.height) - y,
                                         __TTL_clamp(whole.depth - at.z, z, shape.depth) - z),
                        TTL_create_offset(x, y, z)};
}

// Made by the calling work-item alone.
__TTL_INLINE TTL_local(void) *TTL_local_memset(TTL_local(void) *start, char value, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) ((TTL_local(char) *)start)[i] = value;
    return start;
}

// The group shares out the zeroing of every element but those of `kept`, which a copy may be writing meanwhile.
__TTL_INLINE void __TTL_zero_around(TTL_int_tensor_t tensor, TTL_tile_t kept) {
    const TTL_shape_t shape = tensor.shape;
    const uint count = shape.width * shape.height * shape.depth;
    if (kept.shape.width * kept.shape.height * kept.shape.depth == count) return;
#pragma unroll 1
    for (uint i = __TTL_group_member(); i < count; i += __TTL_group_size()) {
        const uint row = i / shape.width, x = i - row * shape.width;
        const uint z = shape.depth == 1 ? 0 : row / shape.height, y = row - z * shape.height;
        if (x - kept.offset.x >= kept.shape.width || y - kept.offset.y >= kept.shape.height ||
            z - kept.offset.z >= kept.shape.depth) {
            const uint element = x + y * tensor.layout.row_spacing + z * tensor.layout.plane_spacing;
            TTL_local_memset((TTL_local(char) *)tensor.base + element * tensor.elem_size, 0, tensor.elem_size);
        }
    }
}

// Zeroes each packed plane but for the columns from `x_offset` up to `x_end` of the lines from `y_offset` up to `y_end`.
__TTL_INLINE void TTL_clear_void_space(TTL_local(void) *base, size_t x_offset, size_t y_offset, size_t elem_size,
                                       size_t x_end, size_t width, size_t y_end, size_t height, size_t depth) {
    const TTL_shape_t kept = TTL_create_shape(x_end - x_offset, y_end - y_offset, depth);
    __TTL_zero_around(TTL_create_int_tensor(base, TTL_create_shape(width, height, depth), (TTL_dim_t)elem_size),
                      (TTL_tile_t){kept, TTL_create_offset(x_offset, y_offset)});
}

// Zeroes what lies outside the piece's origin, and gives the shape and the two addresses of the part to import.
// `from` starts at the piece's corner, even when that lies outside the origin.
__TTL_INLINE TTL_shape_t TTL_import_pre_fill(TTL_int_sub_tensor_t piece, TTL_const_ext_tensor_t from,
                                             TTL_local(void) **to_address, TTL_global(void) **from_address) {
    const TTL_int_tensor_t to = piece.tensor;
    const TTL_tile_t inside = __TTL_part_within_origin(piece);
    __TTL_zero_around(to, inside);
    *to_address = TTL_create_int_tensor(to.base, inside.shape, to.layout, inside.offset, to.elem_size).base;
    from = TTL_create_const_ext_tensor(from.base, inside.shape, from.layout, inside.offset, to.elem_size);
    *from_address = (TTL_global(void) *)from.base;
    return inside.shape;
}

__TTL_INLINE __TTL_held_t __TTL_start_padded_import(int line, TTL_int_sub_tensor_t piece, TTL_const_ext_tensor_t from,
                                                    TTL_event_t *event, bool may_hold) {
    const TTL_dim_t elem_size = piece.tensor.elem_size;
    TTL_local(void) *to_address;
    TTL_global(void) *from_address;
    const TTL_shape_t shape = TTL_import_pre_fill(piece, from, &to_address, &from_address);
    if (shape.height == 0 || shape.depth == 0) return (__TTL_held_t){.width = 0};
    return __TTL_start_import(line, TTL_create_int_tensor(to_address, shape, piece.tensor.layout, elem_size),
                              TTL_create_const_ext_tensor(from_address, shape, from.layout, elem_size), event,
                              may_hold);
}

// A tensor of any element type as the untyped one.
#define __TTL_UNTYPED(tensor) (*TTL_to_void_tensor(&(tensor)))
#define __TTL_UNTYPED_CONST(tensor) (*TTL_to_void_tensor(TTL_to_const_tensor(&(tensor))))

#define __TTL_IMPORTS(External)                                                                                        \
    __TTL_OVERLOAD void __TTL_import(int line, __TTL_TENSOR(, int_) to, External from, TTL_event_t *event) {           \
        __TTL_barrier();                                                                                               \
        __TTL_start_import(line, __TTL_UNTYPED(to), __TTL_UNTYPED_CONST(from), event, false);                          \
    }                                                                                                                  \
    __TTL_OVERLOAD void __TTL_blocking_import(int line, __TTL_TENSOR(, int_) to, External from) {                      \
        TTL_event_t event = TTL_get_event();                                                                           \
        __TTL_import(line, to, from, &event);                                                                          \
        __TTL_wait(line, 1, &event);                                                                                   \
    }                                                                                                                  \
    __TTL_OVERLOAD void __TTL_import_sub_tensor(int line, __TTL_SUB_TENSOR(, int_) to, External from,                  \
                                                TTL_event_t *event) {                                                  \
        __TTL_barrier();                                                                                               \
        __TTL_start_padded_import(line, *TTL_to_void_sub_tensor(&to), __TTL_UNTYPED_CONST(from), event, false);        \
    }

#define __TTL_EXPORTS(Internal)                                                                                        \
    __TTL_OVERLOAD void __TTL_export(int line, Internal from, __TTL_TENSOR(, ext_) to, TTL_event_t *event) {           \
        __TTL_barrier();                                                                                               \
        __TTL_start_export(line, __TTL_UNTYPED_CONST(from), __TTL_UNTYPED(to), event);                                 \
    }                                                                                                                  \
    __TTL_OVERLOAD void __TTL_blocking_export(int line, Internal from, __TTL_TENSOR(, ext_) to) {                      \
        TTL_event_t event = TTL_get_event();                                                                           \
        __TTL_export(line, from, to, &event);                                                                          \
        __TTL_wait(line, 1, &event);                                                                                   \
    }

#define __TTL_TEMPLATE "TTL_transfers.h"
#include "typed/TTL_each_type.h"
