// Async copies. The whole group makes each copy when it is asked for, so events carry nothing and a wait is a barrier.
// Only TTL's schemes, which know when they will need a tile, have imports in two halves.
#include "intrinsics.h"

// One side's distances, in bytes, from line to line and from plane to plane.
typedef struct {
    size_t line, plane;
} Pitch;

// What a copy moves. It fits in local memory, so its counts fit in 32 bits.
typedef struct {
    uint line_bytes, lines, planes;
    Pitch to, from;
} Box;

// One access of a copy: whether it is to be made, and where, in bytes from the start of each side.
typedef struct {
    bool wanted;
    size_t to, from;
} Access;

// A number of accesses, as whole rows and bytes beyond them. Rows are counted through all planes.
typedef struct {
    uint row, byte;
} Place;

static uint group_items(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

static uint item_in_group(void) {
    return ((uint)get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

// This and `next_access` test for flat copies, which then need no division.
static Place place_of(Box box, uint bytes) {
    uint line_bytes = max(box.line_bytes, 1u);
    return box.lines == 1 && box.planes == 1 ? (Place){0, bytes} : (Place){bytes / line_bytes, bytes % line_bytes};
}

// Gives the access at `*at`, and moves that on by `stride`.
static Access next_access(Box box, private Place *at, Place stride) {
    uint plane = box.planes == 1 ? 0 : at->row / max(box.lines, 1u), line = at->row - plane * box.lines;
    bool is_flat = box.lines == 1 && box.planes == 1;
    Access access = {is_flat ? at->byte < box.line_bytes : at->row < box.lines * box.planes,
                     plane * box.to.plane + line * box.to.line + at->byte,
                     plane * box.from.plane + line * box.from.line + at->byte};
    bool carries = !is_flat && at->byte + stride.byte >= box.line_bytes;
    *at = (Place){at->row + stride.row + carries, at->byte + stride.byte - (carries ? box.line_bytes : 0)};
    return access;
}

// The addresses and sizes that a copy's accesses must divide, or-ed together.
static uint bits_of(size_t to, size_t from, Box box) {
    uint bits = to | from | box.line_bytes;
    if (box.lines > 1) bits |= box.to.line | box.from.line;
    if (box.planes > 1) bits |= box.to.plane | box.from.plane;
    return bits & (UINT_MAX << __scoria_known_zeros(bits));
}

// Does something with the widest type, of 16, 4 or 1 bytes, that divides `bits`.
// Elements of 8 and 2 bytes add their own width. Each that stays possible costs code, and constants rule most out.
#define WITH_WIDEST(bits, element, DO, ...)                                                                            \
    if (bits % 16 == 0) DO(uint4, __VA_ARGS__)                                                                         \
    else if (element % 8 == 0 && bits % 8 == 0) DO(uint2, __VA_ARGS__)                                                 \
    else if (bits % 4 == 0) DO(uint, __VA_ARGS__)                                                                      \
    else if (element % 2 == 0 && bits % 2 == 0) DO(ushort, __VA_ARGS__)                                                \
    else DO(uchar, __VA_ARGS__)

#define RETURN_SIZE(T, ...) return sizeof(T);
static uint widest(uint bits, size_t element) { WITH_WIDEST(bits, element, RETURN_SIZE, ) }

// Loads, runs LATER, and only then stores: nested, the loads are all in flight together.
#define MOVE(T, TO, FROM, access, LATER)                                                                               \
    if (access.wanted) {                                                                                               \
        T value = *(const FROM T *)(from + access.from);                                                               \
        LATER;                                                                                                         \
        *(TO T *)(to + access.to) = value;                                                                             \
    }

#define IN_FLIGHT (__scoria_device(DEVICE_OVERLAPS_LOADS) ? 4 : 1)
#define MOVE_SOME(T, TO, FROM)                                                                                         \
    { MOVE(T, TO, FROM, a, MOVE(T, TO, FROM, b, MOVE(T, TO, FROM, c, MOVE(T, TO, FROM, d, )))) }

static Access later_access(Box box, private Place *at, Place stride) {
    return IN_FLIGHT > 1 ? next_access(box, at, stride) : (Access){false};
}

// `aligned` is an alignment that the caller's types promise.
#define DIRECTION(TO, FROM)                                                                                            \
    static OVERLOAD void copy_box(TO uchar *to, const FROM uchar *from, Box box, size_t element, size_t aligned) {     \
        uint bits = bits_of((size_t)to, (size_t)from, box) & -aligned;                                                 \
        uint width = widest(bits, element), step = group_items() * width;                                              \
        Place at = place_of(box, item_in_group() * width), stride = place_of(box, step);                               \
        uint bytes = box.line_bytes * box.lines * box.planes;                                                          \
        _Pragma("nounroll") for (uint done = 0; done < bytes; done += IN_FLIGHT * step) {                              \
            Access a = next_access(box, &at, stride), b = later_access(box, &at, stride);                              \
            Access c = later_access(box, &at, stride), d = later_access(box, &at, stride);                             \
            WITH_WIDEST(bits, element, MOVE_SOME, TO, FROM)                                                            \
        }                                                                                                              \
    }                                                                                                                  \
                                                                                                                       \
    /* An odd length leaves a few bytes for the end, and does not narrow the other accesses. */                        \
    static OVERLOAD void copy_run(TO uchar *to, const FROM uchar *from, uint count, uint element) {                    \
        uint bytes = count * element;                                                                                  \
        uint rest = bytes & (widest(((size_t)to | (size_t)from) & -(size_t)element, element) - 1);                     \
        copy_box(to, from, (Box){bytes - rest, 1, 1}, element, element);                                               \
        _Pragma("nounroll") for (uint i = item_in_group(); i < rest; i += group_items()) {                             \
            to[bytes - rest + i] = from[bytes - rest + i];                                                             \
        }                                                                                                              \
    }                                                                                                                  \
                                                                                                                       \
    OVERLOAD event_t async_work_group_copy_3D3D(TO void *to, size_t to_offset, const FROM void *from,                  \
                                                size_t from_offset, size_t element, size_t line_elements,              \
                                                size_t lines, size_t planes, size_t from_line, size_t from_plane,      \
                                                size_t to_line, size_t to_plane, event_t event) {                      \
        Box box = {line_elements * element, lines, planes, {to_line * element, to_plane * element},                    \
                   {from_line * element, from_plane * element}};                                                       \
        copy_box((TO uchar *)to + to_offset * element, (const FROM uchar *)from + from_offset * element, box,          \
                 element, 1);                                                                                          \
        return event;                                                                                                  \
    }                                                                                                                  \
                                                                                                                       \
    OVERLOAD event_t async_work_group_copy_2D2D(TO void *to, size_t to_offset, const FROM void *from,                  \
                                                size_t from_offset, size_t element, size_t line_elements,              \
                                                size_t lines, size_t from_line, size_t to_line, event_t event) {       \
        return async_work_group_copy_3D3D(to, to_offset, from, from_offset, element, line_elements, lines, 1,          \
                                          from_line, 0, to_line, 0, event);                                            \
    }

DIRECTION(local, global)
DIRECTION(global, local)

// ---- An import in two halves. Between them its loads are in flight, bound for 16 registers of each work-item.
#define NO_ACCESS UINT_MAX

// Up to 4 bytes, the alignment of an element of this size.
static uint natural_alignment(size_t element) { return min((uint)(element & -element), 4u); }

static uint accesses_held(uint width) { return width == 16 ? 4 : 8; }

// Where access `i` lies in `data`. A narrow one has a word to itself.
#define HELD_uint4(i) ((private uint4 *)data)[i]
#define HELD_uint2(i) ((private uint2 *)data)[i]
#define HELD_uint(i) ((private uint *)data)[i]
#define HELD_ushort HELD_uint
#define HELD_uchar HELD_uint

#define LOAD_HELD(T, ...)                                                                                              \
    {                                                                                                                  \
        Place at = place_of(box, item_in_group() * sizeof(T)), stride = place_of(box, group_items() * sizeof(T));      \
        _Pragma("unroll") for (uint i = 0; i < accesses_held(sizeof(T)); i++) {                                        \
            Access access = next_access(box, &at, stride);                                                             \
            ((private uint *)offsets)[i] = access.wanted ? access.to : NO_ACCESS;                                      \
            if (access.wanted) HELD_##T(i) = *(const global T *)((const global uchar *)from + access.from);            \
        }                                                                                                              \
    }

#define STORE_HELD(T, ...)                                                                                             \
    _Pragma("unroll") for (uint i = 0; i < accesses_held(sizeof(T)); i++) {                                            \
        uint offset = ((private uint *)offsets)[i];                                                                    \
        if (offset != NO_ACCESS) *(local T *)((local uchar *)to + offset) = HELD_##T(i);                               \
    }

// Starts the loads and gives their width. Or gives 0 and does nothing, if the box is too large or nothing would be gained.
OVERLOAD uint __scoria_start_import(private uint16 *data, private uint8 *offsets, local void *to,
                                    const global void *from, size_t element, size_t line_elements, size_t lines,
                                    size_t planes, size_t from_line, size_t from_plane, size_t to_line,
                                    size_t to_plane) {
    Box box = {line_elements * element, lines, planes, {to_line * element, to_plane * element},
               {from_line * element, from_plane * element}};
    uint bits = bits_of((size_t)to, (size_t)from, box), aligned = natural_alignment(element);
    if (!__scoria_device(DEVICE_OVERLAPS_LOADS) || (bits & (aligned - 1)) != 0) return 0;
    bits &= -aligned;
    uint width = widest(bits, element), step = group_items() * width;
    if (box.line_bytes * box.lines * box.planes > accesses_held(width) * step) return 0;
    WITH_WIDEST(bits, element, LOAD_HELD, )
    return width;
}

// Stores what was loaded. As after any copy, a wait must follow.
OVERLOAD void __scoria_finish_import(private uint16 *data, private uint8 *offsets, local void *to, size_t element,
                                     uint width) {
    uint bits = width & -natural_alignment(element);
    if (width == 0) return;
    WITH_WIDEST(bits, element, STORE_HELD, )
}

#define TYPED_COPIES(T, TO, FROM, to_stride, from_stride)                                                              \
    OVERLOAD event_t async_work_group_copy(TO T *to, const FROM T *from, size_t count, event_t event) {                \
        copy_run((TO uchar *)to, (const FROM uchar *)from, count, sizeof(T));                                          \
        return event;                                                                                                  \
    }                                                                                                                  \
    OVERLOAD event_t async_work_group_strided_copy(TO T *to, const FROM T *from, size_t count, size_t stride,          \
                                                   event_t event) {                                                    \
        Box box = {sizeof(T), count, 1, {to_stride * sizeof(T)}, {from_stride * sizeof(T)}};                           \
        copy_box((TO uchar *)to, (const FROM uchar *)from, box, sizeof(T), sizeof(T));                                 \
        return event;                                                                                                  \
    }

// Vulkan has no prefetch, and a load would make the work-item wait.
#define FOR_TYPE(T)                                                                                                    \
    TYPED_COPIES(T, local, global, 1, stride)                                                                          \
    TYPED_COPIES(T, global, local, stride, 1)                                                                          \
    OVERLOAD void prefetch(const global T *p, size_t count) {}

#define FOR_VECTORS(T) FOR_TYPE(T) FOR_TYPE(T##2) FOR_TYPE(T##3) FOR_TYPE(T##4) FOR_TYPE(T##8) FOR_TYPE(T##16)

FOR_VECTORS(char)
FOR_VECTORS(uchar)
FOR_VECTORS(short)
FOR_VECTORS(ushort)
FOR_VECTORS(int)
FOR_VECTORS(uint)
FOR_VECTORS(long)
FOR_VECTORS(ulong)
FOR_VECTORS(half)
FOR_VECTORS(float)
FOR_VECTORS(double)

// Other work-items make parts of each copy, so ordering two copies takes a barrier.
OVERLOAD void async_work_group_copy_fence(cl_mem_fence_flags flags) {
    __scoria_barrier(memory_scope_work_group, flags, memory_scope_work_group);
}

// Programs wait on events that they did not get from a copy, so the list is not consulted.
OVERLOAD void wait_group_events(int count, generic event_t *events) {
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

OVERLOAD void wait_group_events(int count, private event_t *events) {
    wait_group_events(count, (generic event_t *)events);
}
