// The work-group collectives: each sub-group folds its own values, and they meet in local memory.
#include "types.h"

// The scratch memory has a slot for a reduction's result, then one for each sub-group. The latter are read only
// between a collective's two barriers, and the former is written only there, so collectives can follow each other.
HELPER local ulong *scratch(void) {
    uint sub_groups = __scoria_device(DEVICE_MAX_GROUP_SIZE) / get_max_sub_group_size();
    return __scoria_scratch(sizeof(ulong) * (sub_groups + 2));
}
#define RESULT(T) (*(local T *)scratch())
#define PARTS(T) ((local T *)(scratch() + 1))

#define BROADCASTS(T) \
    OVERLOAD T work_group_broadcast(T value, size_t x, size_t y, size_t z) { \
        if (get_local_id(0) == x & get_local_id(1) == y & get_local_id(2) == z) PARTS(T)[0] = value; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        value = PARTS(T)[0]; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        return value; \
    } \
    OVERLOAD T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
    OVERLOAD T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }

#define add(a, b) ((a) + (b))
#define mul(a, b) ((a) * (b))
#define and(a, b) ((a) & (b))
#define or(a, b) ((a) | (b))
#define xor(a, b) ((a) ^ (b))

#define FOLDS(T, op, identity) \
    /* The fold of the first `count` sub-groups' parts. */ \
    HELPER T gather_##op##_##T(uint count) { \
        T total = identity; \
        for (uint i = get_sub_group_local_id(); i < count; i += get_sub_group_size()) total = op(total, PARTS(T)[i]); \
        return sub_group_non_uniform_reduce_##op(total); \
    } \
    /* The fold of all earlier sub-groups, given the inclusive scan within each. */ \
    HELPER T earlier_##op(T scanned) { \
        if (get_sub_group_local_id() == get_sub_group_size() - 1) PARTS(T)[get_sub_group_id()] = scanned; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        T earlier = gather_##op##_##T(get_sub_group_id()); \
        barrier(CLK_LOCAL_MEM_FENCE); \
        return earlier; \
    } \
    OVERLOAD T work_group_reduce_##op(T value) { \
        T part = sub_group_non_uniform_reduce_##op(value); \
        if (get_sub_group_local_id() == 0) PARTS(T)[get_sub_group_id()] = part; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        if (get_sub_group_id() == 0) { \
            T total = gather_##op##_##T(get_num_sub_groups()); \
            if (get_sub_group_local_id() == 0) RESULT(T) = total; \
        } \
        barrier(CLK_LOCAL_MEM_FENCE); \
        return RESULT(T); \
    } \
    OVERLOAD T work_group_scan_inclusive_##op(T value) { \
        T scanned = sub_group_non_uniform_scan_inclusive_##op(value); \
        return op(earlier_##op(scanned), scanned); \
    } \
    OVERLOAD T work_group_scan_exclusive_##op(T value) { \
        T scanned = sub_group_non_uniform_scan_exclusive_##op(value); \
        return op(earlier_##op((T)op(scanned, value)), scanned); \
    }

#define COLLECTIVES(T, lowest, highest) \
    BROADCASTS(T) FOLDS(T, add, 0) FOLDS(T, mul, 1) FOLDS(T, min, highest) FOLDS(T, max, lowest)
// Only SPIR-V can ask for those of 8 and 16 bits.
COLLECTIVES(char, CHAR_MIN, CHAR_MAX)
COLLECTIVES(uchar, 0, UCHAR_MAX)
COLLECTIVES(short, SHRT_MIN, SHRT_MAX)
COLLECTIVES(ushort, 0, USHRT_MAX)
COLLECTIVES(int, INT_MIN, INT_MAX)
COLLECTIVES(uint, 0, UINT_MAX)
COLLECTIVES(long, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, 0, ULONG_MAX)
COLLECTIVES(half, -INFINITY, INFINITY)
COLLECTIVES(float, -INFINITY, INFINITY)
COLLECTIVES(double, -INFINITY, INFINITY)

#define BITWISE(T, ...) FOLDS(T, and, (T)~0ul) FOLDS(T, or, 0) FOLDS(T, xor, 0)
INTEGER_TYPES(BITWISE)

#define LOGICAL(kind, op) \
    OVERLOAD int work_group_##kind##_logical_##op(int predicate) { \
        return work_group_##kind##_##op((int)(predicate != 0)) & 1; \
    }
#define LOGICALS(kind) LOGICAL(kind, and) LOGICAL(kind, or) LOGICAL(kind, xor)
LOGICALS(reduce)
LOGICALS(scan_inclusive)
LOGICALS(scan_exclusive)

OVERLOAD int work_group_any(int predicate) { return work_group_reduce_max((uint)(predicate != 0)); }
OVERLOAD int work_group_all(int predicate) { return work_group_reduce_min((uint)(predicate != 0)); }
