// Pipelining: schemes that move a series of tiles through rotating local buffers, a step for each tile.
//
// Each scheme is made of an importing half, an exporting half or both. The halves are untyped.
#pragma once

#include "TTL_import_export.h"

#define TTL_start_import_double_buffering(...) __TTL_start_import_double_buffering(__LINE__, __VA_ARGS__)
#define TTL_start_export_double_buffering(...) __TTL_start_export_double_buffering(__LINE__, __VA_ARGS__)
#define TTL_start_simplex_buffering(...) __TTL_start_simplex_buffering(__LINE__, __VA_ARGS__)
#define TTL_start_duplex_buffering(...) __TTL_start_duplex_buffering(__LINE__, __VA_ARGS__)
#define TTL_step_buffering(...) __TTL_step_buffering(__LINE__, __VA_ARGS__)
#define TTL_finish_buffering(scheme) __TTL_finish_buffering(__LINE__, scheme)

typedef struct {
    TTL_const_ext_tensor_t source;
    TTL_event_t *event;
    // The tile whose import was started last, and its buffer.
    TTL_tile_t tile;
    TTL_local(void) *buffer;
    __TTL_held_t held;
} __TTL_importer_t;

typedef struct {
    TTL_ext_tensor_t target;
    TTL_event_t *event;
    // The tile that the kernel was last given to fill, and its buffer.
    TTL_tile_t tile;
    TTL_local(void) *buffer;
} __TTL_exporter_t;

// A tile of `whole`, packed into a buffer.
__TTL_INLINE TTL_int_sub_tensor_t __TTL_packed_tile(TTL_local(void) *buffer, TTL_tile_t tile,
                                                    TTL_const_ext_tensor_t whole) {
    return TTL_create_int_sub_tensor(buffer, tile.shape, __TTL_packed_layout(tile.shape), whole, tile.offset);
}

__TTL_INLINE TTL_int_sub_tensor_t __TTL_imported(const __TTL_importer_t *in) {
    return __TTL_packed_tile(in->buffer, in->tile, in->source);
}

__TTL_INLINE TTL_int_sub_tensor_t __TTL_to_fill(const __TTL_exporter_t *out) {
    return __TTL_packed_tile(out->buffer, out->tile, *TTL_to_const_tensor(&out->target));
}

// An import that is `ahead` runs while the kernel computes, and must end with `__TTL_await_tile`.
__TTL_INLINE void __TTL_import_tile(int line, __TTL_importer_t *in, TTL_tile_t tile, TTL_local(void) *buffer,
                                    bool ahead) {
    const TTL_const_ext_tensor_t whole = in->source;
    in->tile = tile;
    in->buffer = buffer;
    in->held.width = 0;
    if (TTL_shape_empty(tile.shape)) return;
    in->held = __TTL_start_padded_import(
        line, __TTL_imported(in),
        TTL_create_const_ext_tensor(whole.base, tile.shape, whole.layout, tile.offset, whole.elem_size), in->event,
        ahead);
}

// Starts the export of the tile that was last filled, and makes `next` the one to fill.
__TTL_INLINE void __TTL_export_tile(int line, __TTL_exporter_t *out, TTL_tile_t next, TTL_local(void) *buffer) {
    const TTL_int_sub_tensor_t filled = __TTL_to_fill(out);
    const TTL_ext_tensor_t whole = out->target;
    __TTL_start_export(
        line, *TTL_to_const_tensor(&filled.tensor),
        TTL_create_ext_tensor(whole.base, out->tile.shape, whole.layout, out->tile.offset, whole.elem_size),
        out->event);
    out->tile = next;
    out->buffer = buffer;
}

// A wait releases its event, so the next transfer must ask for a new one.
__TTL_INLINE void __TTL_settle(int line, TTL_event_t *event) {
    __TTL_wait(line, 1, event);
    *event = TTL_get_event();
}

__TTL_INLINE void __TTL_await_tile(int line, __TTL_importer_t *in) {
    __TTL_deliver(in->held, in->source.elem_size);
    in->held.width = 0;
    __TTL_settle(line, in->event);
}

__TTL_INLINE __TTL_importer_t __TTL_start_importer(int line, TTL_const_ext_tensor_t source, TTL_event_t *event,
                                                   TTL_tile_t first, TTL_local(void) *buffer) {
    __TTL_importer_t in = {source, event, first, buffer, {.width = 0}};
    __TTL_barrier();
    __TTL_import_tile(line, &in, first, buffer, false);
    return in;
}

__TTL_INLINE __TTL_exporter_t __TTL_start_exporter(TTL_ext_tensor_t target, TTL_event_t *event,
                                                   TTL_local(void) *buffer) {
    return (__TTL_exporter_t){target, event, TTL_create_empty_tile(), buffer};
}

__TTL_INLINE void __TTL_export_last(int line, __TTL_exporter_t *out) {
    __TTL_export_tile(line, out, TTL_create_empty_tile(), out->buffer);
    __TTL_settle(line, out->event);
}

#define __TTL_TEMPLATE "TTL_schemes.h"
#include "typed/TTL_each_type.h"
