// What TTL needs, for host code built with clang: one address space, a group of one, and copies that end at once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define __TTL_HAS_DOUBLE

#define TTL_global(type) type
#define TTL_local(type) type

typedef int TTL_event_t;

__TTL_INLINE uint __TTL_group_size(void) { return 1; }
__TTL_INLINE uint __TTL_group_member(void) { return 0; }
__TTL_INLINE void __TTL_barrier(void) {}

__TTL_INLINE void __TTL_wait_for_group(int count, TTL_event_t *events) {
    (void)count;
    (void)events;
}

#define __TTL_line(tensor, y, z, element) \
    ((char *)(tensor).base + ((y) * (tensor).layout.row_spacing + (z) * (tensor).layout.plane_spacing) * (element))

#define __TTL_copy(to, from, sized, event)                                                                             \
    __extension__({                                                                                                    \
        for (size_t z = 0; z < (sized).shape.depth; z++) {                                                             \
            for (size_t y = 0; y < (sized).shape.height; y++) {                                                        \
                memcpy(__TTL_line(to, y, z, (sized).elem_size), __TTL_line(from, y, z, (sized).elem_size),             \
                       (size_t)(sized).shape.width * (sized).elem_size);                                               \
            }                                                                                                          \
        }                                                                                                              \
        (event);                                                                                                       \
    })
