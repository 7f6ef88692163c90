// Intel's sub-group functions, in terms of Khronos's. Those on images are in image_blocks.h.
#include "intel_blocks.h"

#define SHUFFLED(lane, name) name(value.lane, index)
#define VECTOR_SHUFFLES(n, T) \
    OVERLOAD T##n intel_sub_group_shuffle(T##n value, uint index) { return (T##n)(LANES(n, SHUFFLED, sub_group_shuffle)); }

// Two values of each work-item make a row twice as long as the sub-group.
#define DERIVED_SHUFFLES(n, T) \
    OVERLOAD T##n intel_sub_group_shuffle_xor(T##n value, uint mask) { \
        return intel_sub_group_shuffle(value, get_sub_group_local_id() ^ mask); \
    } \
    HELPER T##n from_either(T##n low, T##n high, uint index) { \
        uint size = get_max_sub_group_size(); \
        T##n first = intel_sub_group_shuffle(low, index % size), second = intel_sub_group_shuffle(high, index % size); \
        return index < size ? first : second; \
    } \
    OVERLOAD T##n intel_sub_group_shuffle_down(T##n current, T##n next, uint delta) { \
        return from_either(current, next, get_sub_group_local_id() + delta); \
    } \
    OVERLOAD T##n intel_sub_group_shuffle_up(T##n previous, T##n current, uint delta) { \
        return from_either(previous, current, get_max_sub_group_size() + get_sub_group_local_id() - delta); \
    }

#define SHUFFLES(T, ...) \
    OVERLOAD T intel_sub_group_shuffle(T value, uint index) { return sub_group_shuffle(value, index); } \
    VECTOR_WIDTHS(VECTOR_SHUFFLES, T) \
    WIDTHS(DERIVED_SHUFFLES, T)
ALL_TYPES(SHUFFLES)

#define ALIAS(T, name) \
    OVERLOAD T intel_sub_group_##name(T value) { return sub_group_##name(value); }
#define FOLDS(T, op) ALIAS(T, reduce_##op) ALIAS(T, scan_inclusive_##op) ALIAS(T, scan_exclusive_##op)
#define BROADCAST(n, T) \
    OVERLOAD T##n intel_sub_group_broadcast(T##n value, uint index) { return sub_group_broadcast(value, index); }
#define NARROW(T) FOLDS(T, add) FOLDS(T, min) FOLDS(T, max) WIDTHS(BROADCAST, T)
NARROW(char)
NARROW(uchar)
NARROW(short)
NARROW(ushort)

#define ROW(row) p[get_sub_group_local_id() + (row) * get_max_sub_group_size()]
#define IN_SPACE(name, T, n, rows, SPACE) \
    OVERLOAD T##n intel_sub_group_block_read##name##n(const SPACE T *p) { \
        T##n data; \
        EACH_ROW(rows) ((T *)&data)[row] = ROW(row); \
        return data; \
    } \
    OVERLOAD void intel_sub_group_block_write##name##n(SPACE T *p, T##n data) { \
        EACH_ROW(rows) ROW(row) = ((T *)&data)[row]; \
    }
#define EACH_ROW(rows) _Pragma("unroll") for (uint row = 0; row < rows; row++)
#define IN_MEMORY(...) IN_SPACE(__VA_ARGS__, global) IN_SPACE(__VA_ARGS__, local)
BLOCKS(IN_MEMORY)
