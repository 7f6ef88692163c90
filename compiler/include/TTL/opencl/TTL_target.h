// What TTL needs of OpenCL C: address spaces, the group, and a 3D copy in each direction.
#pragma once

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define __TTL_HAS_DOUBLE
#endif
#define __TTL_HAS_HALF

#define TTL_global(type) __global type
#define TTL_local(type) __local type

typedef event_t TTL_event_t;

__TTL_INLINE uint __TTL_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

__TTL_INLINE uint __TTL_group_member(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

__TTL_INLINE void __TTL_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// Waits for copies and for the whole group. OpenCL promises only the first of wait_group_events.
__TTL_INLINE void __TTL_wait_for_group(int count, TTL_event_t *events) {
    wait_group_events(count, events);
#ifndef __SCORIA__
    __TTL_barrier();
#endif
}

#ifndef cl_khr_extended_async_copies
// A core copy for each line, in words where that is possible.
#define __TTL_COPY_BY_LINES(TO, FROM)                                                                                  \
    __TTL_OVERLOAD event_t async_work_group_copy_3D3D(                                                                 \
        TO void *to, size_t to_offset, const FROM void *from, size_t from_offset, size_t element,                      \
        size_t line_elements, size_t lines, size_t planes, size_t from_line, size_t from_plane, size_t to_line,        \
        size_t to_plane, event_t event) {                                                                              \
        const size_t bytes = line_elements * element;                                                                  \
        for (size_t z = 0; z < planes; z++) {                                                                          \
            for (size_t y = 0; y < lines; y++) {                                                                       \
                TO uchar *a = (TO uchar *)to + (to_offset + z * to_plane + y * to_line) * element;                     \
                const FROM uchar *b =                                                                                  \
                    (const FROM uchar *)from + (from_offset + z * from_plane + y * from_line) * element;               \
                if (((size_t)a | (size_t)b | bytes) % 4 == 0) {                                                        \
                    event = async_work_group_copy((TO uint *)a, (const FROM uint *)b, bytes / 4, event);               \
                } else {                                                                                               \
                    event = async_work_group_copy(a, b, bytes, event);                                                 \
                }                                                                                                      \
            }                                                                                                          \
        }                                                                                                              \
        return event;                                                                                                  \
    }

__TTL_COPY_BY_LINES(__local, __global)
__TTL_COPY_BY_LINES(__global, __local)
#endif

// Starts a copy between two tensors, of the shape and element size of `sized`.
#define __TTL_copy(to, from, sized, event)                                                                             \
    async_work_group_copy_3D3D((to).base, 0, (from).base, 0, (sized).elem_size, (sized).shape.width,                   \
                               (sized).shape.height, (sized).shape.depth, (from).layout.row_spacing,                   \
                               (from).layout.plane_spacing, (to).layout.row_spacing, (to).layout.plane_spacing, event)

#ifdef __SCORIA__
// An import whose loads are in flight, to the registers of the group's work-items. With a width of 0 there is none.
#define __TTL_HOLDS_IMPORTS
typedef struct {
    uint16 data;
    uint8 offsets;
    __local void *base;
    uint width;
} __TTL_held_t;

uint __attribute__((overloadable)) __scoria_start_import(__private uint16 *, __private uint8 *, __local void *,
                                                         const __global void *, size_t, size_t, size_t, size_t, size_t,
                                                         size_t, size_t, size_t);
void __attribute__((overloadable)) __scoria_finish_import(__private uint16 *, __private uint8 *, __local void *, size_t,
                                                          uint);
#endif
