// The sub-group functions and their extensions, on SPIR-V's OpGroupNonUniform instructions.
#include "types.h"

#define GROUP_ELECT 333
#define GROUP_ALL 334
#define GROUP_ANY 335
#define GROUP_BROADCAST_FIRST 338
#define GROUP_BALLOT 339
#define GROUP_BALLOT_BIT_COUNT 342
#define GROUP_BALLOT_FIND_LSB 343
#define GROUP_BALLOT_FIND_MSB 344
#define GROUP_SHUFFLE 345
#define GROUP_SHUFFLE_XOR 346
#define GROUP_SHUFFLE_UP 347
#define GROUP_SHUFFLE_DOWN 348

#define IS_FLOAT(T) ((T)0.5f != 0)
#define BY_KIND(T, if_signed, if_unsigned, if_float) (IS_FLOAT(T) ? if_float : (T)-1 < 0 ? if_signed : if_unsigned)
#define GROUP_add(T) BY_KIND(T, 349, 349, 350)
#define GROUP_mul(T) BY_KIND(T, 351, 351, 352)
#define GROUP_min(T) BY_KIND(T, 353, 354, 355)
#define GROUP_max(T) BY_KIND(T, 356, 357, 358)
#define GROUP_and(T) 359
#define GROUP_or(T) 360
#define GROUP_xor(T) 361

#define REDUCE 0
#define INCLUSIVE_SCAN 1
#define EXCLUSIVE_SCAN 2
#define CLUSTERED_REDUCE 3

#define GROUP_INSTRUCTIONS(T, ...) \
    OVERLOAD T __scoria_group_op(uint opcode, T value); \
    OVERLOAD T __scoria_group_op_move(uint opcode, T value, uint lane); \
    OVERLOAD T __scoria_group_op_fold(uint opcode, uint operation, T value); \
    OVERLOAD T __scoria_group_op_fold(uint opcode, uint operation, T value, uint cluster_size);
ALL_TYPES(GROUP_INSTRUCTIONS)
OVERLOAD bool __scoria_group_op(uint opcode);
OVERLOAD bool __scoria_group_op(uint opcode, bool predicate);
uint4 __scoria_group_op_ballot(uint opcode, bool predicate);
OVERLOAD uint __scoria_group_op_bits(uint opcode, uint4 ballot);
OVERLOAD uint __scoria_group_op_bits(uint opcode, uint operation, uint4 ballot);

// ---- A kernel may require smaller sub-groups than the device has. Each of the device's is then split into several.
HELPER bool is_split(void) {
    return __scoria_device(DEVICE_SPLIT_SIZE) && get_max_sub_group_size() < __scoria_device(DEVICE_SPLIT_SIZE);
}

// Where the sub-group starts within the device's.
HELPER uint first_lane(void) {
    return is_split() ? get_sub_group_id() * get_max_sub_group_size() & (__scoria_device(DEVICE_SPLIT_SIZE) - 1) : 0;
}

HELPER uint own_bits(uint word) { return word & UINT_MAX >> (32 - get_max_sub_group_size()); }

// ---- Votes and ballots.
OVERLOAD uint4 sub_group_ballot(int predicate) {
    uint4 ballot = __scoria_group_op_ballot(GROUP_BALLOT, predicate);
    return is_split() ? (uint4)(own_bits(ballot[first_lane() / 32] >> first_lane()), 0, 0, 0) : ballot;
}

HELPER uint first_active(void) { return ctz(sub_group_ballot(true).x); }

OVERLOAD int sub_group_elect(void) {
    return is_split() ? get_sub_group_local_id() == first_active() : __scoria_group_op(GROUP_ELECT);
}
OVERLOAD int sub_group_all(int predicate) {
    return is_split() ? !sub_group_ballot(!predicate).x : __scoria_group_op(GROUP_ALL, (bool)predicate);
}
OVERLOAD int sub_group_any(int predicate) {
    return is_split() ? !!sub_group_ballot(predicate).x : __scoria_group_op(GROUP_ANY, (bool)predicate);
}
OVERLOAD int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
OVERLOAD int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
OVERLOAD uint sub_group_ballot_find_lsb(uint4 ballot) { return __scoria_group_op_bits(GROUP_BALLOT_FIND_LSB, ballot); }
OVERLOAD uint sub_group_ballot_find_msb(uint4 ballot) {
    return is_split() ? 31 - clz(own_bits(ballot.x)) : __scoria_group_op_bits(GROUP_BALLOT_FIND_MSB, ballot);
}
OVERLOAD int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return ballot[index / 32 % 4] >> index & 1; }
OVERLOAD int sub_group_inverse_ballot(uint4 ballot) {
    return sub_group_ballot_bit_extract(ballot, get_sub_group_local_id());
}

#define BIT_COUNT(name, operation, counted) \
    OVERLOAD uint sub_group_ballot_##name(uint4 ballot) { \
        if (is_split()) return popcount(ballot.x & counted); \
        return __scoria_group_op_bits(GROUP_BALLOT_BIT_COUNT | LITERAL(0), operation, ballot); \
    }
BIT_COUNT(bit_count, REDUCE, own_bits(UINT_MAX))
BIT_COUNT(inclusive_scan, INCLUSIVE_SCAN, get_sub_group_le_mask().x)
BIT_COUNT(exclusive_scan, EXCLUSIVE_SCAN, get_sub_group_lt_mask().x)

HELPER uint4 lanes_below(uint lane) {
    int4 count = (int)lane - (int4)(0, 32, 64, 96);
    return count >= 32 ? (uint4)UINT_MAX : count > 0 ? ((uint4)1 << as_uint4(count)) - 1 : (uint4)0;
}

OVERLOAD uint4 get_sub_group_lt_mask(void) { return lanes_below(get_sub_group_local_id()); }
OVERLOAD uint4 get_sub_group_le_mask(void) { return lanes_below(get_sub_group_local_id() + 1); }
OVERLOAD uint4 get_sub_group_eq_mask(void) { return get_sub_group_le_mask() ^ get_sub_group_lt_mask(); }
OVERLOAD uint4 get_sub_group_ge_mask(void) { return lanes_below(get_max_sub_group_size()) ^ get_sub_group_lt_mask(); }
OVERLOAD uint4 get_sub_group_gt_mask(void) { return lanes_below(get_max_sub_group_size()) ^ get_sub_group_le_mask(); }

// ---- Moving values between work-items. A shuffle broadcasts too, and its lane need not be constant.
#define MOVE(T, name, opcode) \
    OVERLOAD T sub_group_##name(T value, uint lane) { \
        return __scoria_group_op_move(opcode, value, opcode == GROUP_SHUFFLE ? first_lane() + lane : lane); \
    }

#define FROM_LANE(lane, ...) sub_group_broadcast(value.lane, from)
#define BROADCASTS(n, T) \
    OVERLOAD T##n sub_group_broadcast(T##n value, uint from) { return (T##n)(LANES(n, FROM_LANE)); } \
    OVERLOAD T##n sub_group_non_uniform_broadcast(T##n value, uint from) { return sub_group_broadcast(value, from); }

#define MOVES(T, ...) \
    MOVE(T, broadcast, GROUP_SHUFFLE) \
    MOVE(T, non_uniform_broadcast, GROUP_SHUFFLE) \
    MOVE(T, shuffle, GROUP_SHUFFLE) \
    MOVE(T, shuffle_xor, GROUP_SHUFFLE_XOR) \
    MOVE(T, shuffle_up, GROUP_SHUFFLE_UP) \
    MOVE(T, shuffle_down, GROUP_SHUFFLE_DOWN) \
    VECTOR_WIDTHS(BROADCASTS, T) \
    OVERLOAD T sub_group_broadcast_first(T value) { \
        return is_split() ? sub_group_shuffle(value, first_active()) : __scoria_group_op(GROUP_BROADCAST_FIRST, value); \
    } \
    OVERLOAD int sub_group_non_uniform_all_equal(T value) { \
        /* This compares as OpenCL C does, so a NaN equals nothing. */ \
        return sub_group_non_uniform_all(value == sub_group_broadcast_first(value)); \
    } \
    OVERLOAD T sub_group_clustered_rotate(T value, int delta, uint size) { \
        uint lane = get_sub_group_local_id(); \
        return sub_group_shuffle(value, bitselect(lane, lane + delta, size - 1)); \
    } \
    OVERLOAD T sub_group_rotate(T value, int delta) { \
        return sub_group_clustered_rotate(value, delta, get_max_sub_group_size()); \
    }
ALL_TYPES(MOVES)

// ---- Reductions and scans.
// A device without 64-bit integers can only move them, and Vulkan has no scans of a sub-group's parts. There each
// active work-item's value visits all the others in turn.
#define FOLD_IN_TURN(T, op, identity, combined) \
    HELPER T fold_##op(uint operation, T value, uint cluster_size) { \
        uint own = get_sub_group_local_id(); \
        uint4 active = sub_group_ballot(true); \
        T total = identity; \
        _Pragma("nounroll") for (uint lane = 0; lane < get_max_sub_group_size(); lane++) { \
            if (!sub_group_ballot_bit_extract(active, lane)) continue; \
            T other = sub_group_shuffle(value, lane); \
            if (is_folded(operation, lane, own, cluster_size)) total = combined; \
        } \
        return total; \
    }

HELPER bool is_folded(uint operation, uint lane, uint own, uint cluster_size) {
    if (operation == INCLUSIVE_SCAN) return lane <= own;
    if (operation == EXCLUSIVE_SCAN) return lane < own;
    return operation == REDUCE || (lane ^ own) < cluster_size;
}

#define ARITHMETIC_IN_TURN(T, Wrapping, lowest, highest) \
    FOLD_IN_TURN(T, add, 0, (Wrapping)total + other) \
    FOLD_IN_TURN(T, mul, 1, (Wrapping)total * other) \
    FOLD_IN_TURN(T, min, highest, other < total ? other : total) \
    FOLD_IN_TURN(T, max, lowest, other > total ? other : total)
#define INTEGERS_IN_TURN(T, ...) \
    ARITHMETIC_IN_TURN(T, __VA_ARGS__) \
    FOLD_IN_TURN(T, and, (T)-1, total & other) \
    FOLD_IN_TURN(T, or, 0, total | other) \
    FOLD_IN_TURN(T, xor, 0, total ^ other)
INTEGERS_IN_TURN(char, uint, CHAR_MIN, CHAR_MAX)
INTEGERS_IN_TURN(uchar, uint, 0, UCHAR_MAX)
INTEGERS_IN_TURN(short, uint, SHRT_MIN, SHRT_MAX)
INTEGERS_IN_TURN(ushort, uint, 0, USHRT_MAX)
INTEGERS_IN_TURN(int, uint, INT_MIN, INT_MAX)
INTEGERS_IN_TURN(uint, uint, 0, UINT_MAX)
INTEGERS_IN_TURN(long, ulong, LONG_MIN, LONG_MAX)
INTEGERS_IN_TURN(ulong, ulong, 0, ULONG_MAX)
#define FLOATS_IN_TURN(T, ...) ARITHMETIC_IN_TURN(T, T, -INFINITY, INFINITY)
FLOAT_TYPES(FLOATS_IN_TURN)

#define RETURN_IF_IN_TURN(T, op, operation, cluster_size) \
    if (sizeof(T) == 8 && !IS_FLOAT(T) && !__scoria_device(DEVICE_INT64) || \
        (operation == INCLUSIVE_SCAN || operation == EXCLUSIVE_SCAN) && is_split()) \
        return fold_##op(operation, value, cluster_size)

#define FOLD(T, name, op, operation) \
    OVERLOAD T name(T value) { \
        RETURN_IF_IN_TURN(T, op, operation, 0); \
        if (is_split()) return cluster_##op(value, get_max_sub_group_size()); \
        return __scoria_group_op_fold(GROUP_##op(T) | LITERAL(0), operation, value); \
    }
#define FOLDS(T, prefix, op) \
    FOLD(T, prefix##reduce_##op, op, REDUCE) \
    FOLD(T, prefix##scan_inclusive_##op, op, INCLUSIVE_SCAN) \
    FOLD(T, prefix##scan_exclusive_##op, op, EXCLUSIVE_SCAN)

// SPIR-V needs a constant power of two. One instruction is left when `size` is constant.
#define NON_UNIFORM_FOLDS(T, op) \
    HELPER T cluster_##op(T value, uint size) { \
        CLUSTER(T, op, 2) CLUSTER(T, op, 4) CLUSTER(T, op, 8) CLUSTER(T, op, 16) CLUSTER(T, op, 32) CLUSTER(T, op, 64) \
        return value; \
    } \
    FOLDS(T, sub_group_non_uniform_, op) \
    OVERLOAD T sub_group_clustered_reduce_##op(T value, uint size) { \
        if (size >= get_max_sub_group_size()) return sub_group_non_uniform_reduce_##op(value); \
        RETURN_IF_IN_TURN(T, op, CLUSTERED_REDUCE, size); \
        return cluster_##op(value, size); \
    }
#define CLUSTER(T, op, n) \
    if (size == n && n < get_max_sub_group_size() + is_split()) \
        return __scoria_group_op_fold(GROUP_##op(T) | LITERAL(0), CLUSTERED_REDUCE, value, n);

#define ARITHMETIC(T, op) NON_UNIFORM_FOLDS(T, op) FOLDS(T, sub_group_, op)
ALL_TYPES(ARITHMETIC, add)
ALL_TYPES(ARITHMETIC, min)
ALL_TYPES(ARITHMETIC, max)
ALL_TYPES(NON_UNIFORM_FOLDS, mul)
INTEGER_TYPES(NON_UNIFORM_FOLDS, and)
INTEGER_TYPES(NON_UNIFORM_FOLDS, or)
INTEGER_TYPES(NON_UNIFORM_FOLDS, xor)

#define LOGICAL_FOLD(kind, op) \
    OVERLOAD int sub_group_non_uniform_##kind##_logical_##op(int predicate) { \
        return sub_group_non_uniform_##kind##_##op((int)(predicate != 0)) & 1; \
    }
#define LOGICAL(op) \
    LOGICAL_FOLD(reduce, op) \
    LOGICAL_FOLD(scan_inclusive, op) \
    LOGICAL_FOLD(scan_exclusive, op) \
    OVERLOAD int sub_group_clustered_reduce_logical_##op(int predicate, uint size) { \
        return sub_group_clustered_reduce_##op((int)(predicate != 0), size); \
    }
LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)
