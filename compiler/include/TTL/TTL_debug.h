// Printing of TTL's values, and the trace that __TTL_DEBUG turns on.
#pragma once

#include "TTL_tensors.h"
#include "TTL_tiles.h"

// Defines __TTL_dump_NAME_t, which prints `*it`, and __TTL_dump_NAME, which also ends the line.
#define __TTL_DUMPER(name, body)                                                                                       \
    __TTL_INLINE void __TTL_dump_##name##_t(const TTL_##name##_t *it) { body }                                         \
    __TTL_INLINE void __TTL_dump_##name(const TTL_##name##_t *it) {                                                    \
        __TTL_dump_##name##_t(it);                                                                                     \
        printf("\n");                                                                                                  \
    }

#define __TTL_DUMP_TENSOR(kind)                                                                                        \
    printf(kind " tensor at %p of %u-byte elements ", it->base, it->elem_size);                                        \
    __TTL_dump_layout_t(&it->layout);                                                                                  \
    __TTL_dump_shape_t(&it->shape);

__TTL_DUMPER(shape, printf("shape %u,%u,%u ", it->width, it->height, it->depth);)
__TTL_DUMPER(layout, printf("layout %u,%u ", it->row_spacing, it->plane_spacing);)
__TTL_DUMPER(offset, printf("offset %d,%d,%d ", it->x, it->y, it->z);)
__TTL_DUMPER(overlap, printf("overlap %d,%d,%d ", it->width, it->height, it->depth);)
__TTL_DUMPER(augmentation,
             printf("augmentation %d,%d,%d,%d,%d,%d ", it->left, it->right, it->top, it->bottom, it->front, it->back);)
__TTL_DUMPER(tile, __TTL_dump_shape_t(&it->shape); __TTL_dump_offset_t(&it->offset);)
__TTL_DUMPER(tiler, printf("space "); __TTL_dump_shape_t(&it->space); printf("tile "); __TTL_dump_shape_t(&it->tile);
             __TTL_dump_overlap_t(&it->overlap); __TTL_dump_augmentation_t(&it->augmentation);)
__TTL_DUMPER(int_tensor, __TTL_DUMP_TENSOR("int"))
__TTL_DUMPER(ext_tensor, __TTL_DUMP_TENSOR("ext"))
__TTL_DUMPER(int_sub_tensor, __TTL_dump_int_tensor_t(&it->tensor); printf("origin ");
             __TTL_dump_shape_t(&it->origin.shape); __TTL_dump_offset_t(&it->origin.sub_offset);)

// One printf for each step, so that the lines of different groups do not mix.
#if __TTL_DEBUG > 0
#define __TTL_TRACE_COPY(line, verb, internal, external)                                                               \
    if (__TTL_group_member() == 0)                                                                                     \
    printf("TTL line %d: " verb " %u,%u,%u of %u bytes, int %p layout %u,%u, ext %p layout %u,%u\n", line,             \
           internal.shape.width, internal.shape.height, internal.shape.depth, internal.elem_size, internal.base,       \
           internal.layout.row_spacing, internal.layout.plane_spacing, external.base, external.layout.row_spacing,     \
           external.layout.plane_spacing)
#define __TTL_TRACE_WAIT(line, count) \
    if (__TTL_group_member() == 0) printf("TTL line %d: wait for %d\n", line, count)
#else
#define __TTL_TRACE_COPY(line, verb, internal, external) (void)(line)
#define __TTL_TRACE_WAIT(line, count) (void)(line)
#endif
