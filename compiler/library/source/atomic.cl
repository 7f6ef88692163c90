// The atomic functions of OpenCL C 1.x and of C11, and cl_ext_float_atomics.
#include "types.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define INTRINSIC(space, T) \
    OVERLOAD T __scoria_atomic(uint operation, volatile space T *p, T value, T expected, uint order, uint scope);
SHARED_SPACES(INTRINSIC, uint)
SHARED_SPACES(INTRINSIC, ulong)
SHARED_SPACES(INTRINSIC, float)
SHARED_SPACES(INTRINSIC, double)

// Local memory is visible to no wider scope than the group, and hardware is quicker when it is told so.
#define NARROWED_global(scope) (scope)
#define NARROWED_generic(scope) (scope)
#define NARROWED_local(scope) memory_scope_work_group

// An operation on the bits of a T at p.
#define ATOMIC(space, T, operation, value, expected, order, scope) \
    AS(T, __scoria_atomic(operation, (volatile space UNSIGNED(T) *)p, AS(UNSIGNED(T), (T)(value)), \
                          AS(UNSIGNED(T), (T)(expected)), order, NARROWED_##space(scope)))

// M(name, operation, ...) for each operation that has an integer operand.
#define ARITHMETIC(M, T, ...) \
    M(add, ATOMIC_ADD, T, __VA_ARGS__) \
    M(sub, ATOMIC_SUB, T, __VA_ARGS__) \
    M(and, ATOMIC_AND, T, __VA_ARGS__) \
    M(or, ATOMIC_OR, T, __VA_ARGS__) \
    M(xor, ATOMIC_XOR, T, __VA_ARGS__) \
    M(min, (T)-1 < 0 ? ATOMIC_SIGNED_MIN : ATOMIC_UNSIGNED_MIN, T, __VA_ARGS__) \
    M(max, (T)-1 < 0 ? ATOMIC_SIGNED_MAX : ATOMIC_UNSIGNED_MAX, T, __VA_ARGS__)

// ---- OpenCL C 1.x.
#define RELAXED(space, T, operation, value, expected) \
    ATOMIC(space, T, operation, value, expected, memory_order_relaxed, memory_scope_device)

#define LEGACY_BINARY(name, operation, T, space, prefix) \
    OVERLOAD T prefix##name(volatile space T *p, T value) { return RELAXED(space, T, operation, value, 0); }

#define LEGACY(space, T, prefix) \
    ARITHMETIC(LEGACY_BINARY, T, space, prefix) \
    LEGACY_BINARY(xchg, ATOMIC_EXCHANGE, T, space, prefix) \
    OVERLOAD T prefix##inc(volatile space T *p) { return RELAXED(space, T, ATOMIC_ADD, 1, 0); } \
    OVERLOAD T prefix##dec(volatile space T *p) { return RELAXED(space, T, ATOMIC_ADD, -1, 0); } \
    OVERLOAD T prefix##cmpxchg(volatile space T *p, T expected, T value) { \
        return RELAXED(space, T, ATOMIC_COMPARE_EXCHANGE, value, expected); \
    }

// Only C++ for OpenCL has the generic forms.
#define LEGACY_IN(space, ...) \
    LEGACY(space, int, atomic_) \
    LEGACY(space, uint, atomic_) \
    LEGACY(space, int, atom_) \
    LEGACY(space, uint, atom_) \
    LEGACY(space, long, atom_) \
    LEGACY(space, ulong, atom_) \
    LEGACY_BINARY(xchg, ATOMIC_EXCHANGE, float, space, atomic_)
SHARED_SPACES(LEGACY_IN)

// ---- C11. The form with an order and a scope does the work, and the two shorter ones call it.
#define LIST(...) __VA_ARGS__
#define WITH_DEFAULTS(R, name, parameters, arguments, ...) \
    OVERLOAD R name##_explicit(LIST parameters, memory_order order, memory_scope scope) __VA_ARGS__ \
    OVERLOAD R name##_explicit(LIST parameters, memory_order order) { \
        return name##_explicit(LIST arguments, order, memory_scope_device); \
    } \
    OVERLOAD R name(LIST parameters) { \
        return name##_explicit(LIST arguments, memory_order_seq_cst, memory_scope_device); \
    }

#define UPDATE(name, T, V, space, ...) \
    WITH_DEFAULTS(T, name, (volatile space atomic_##T * p, V value), (p, value), __VA_ARGS__)
#define FETCH_WITH(name, operation, T, space, V) \
    UPDATE(atomic_fetch_##name, T, V, space, { return ATOMIC(space, T, operation, value, 0, order, scope); })

// The order on failure is never the stronger one, so the order on success serves for both.
#define COMPARE_EXCHANGE(name, T, space, expected_space) \
    OVERLOAD bool name##_explicit(volatile space atomic_##T *p, expected_space T *expected, T value, \
                                  memory_order order, memory_order failure, memory_scope scope) { \
        T wanted = *expected; \
        T found = ATOMIC(space, T, ATOMIC_COMPARE_EXCHANGE, value, wanted, order, scope); \
        bool equal = AS(UNSIGNED(T), found) == AS(UNSIGNED(T), wanted); \
        if (!equal) *expected = found; \
        return equal; \
    } \
    OVERLOAD bool name##_explicit(volatile space atomic_##T *p, expected_space T *expected, T value, \
                                  memory_order order, memory_order failure) { \
        return name##_explicit(p, expected, value, order, failure, memory_scope_device); \
    } \
    OVERLOAD bool name(volatile space atomic_##T *p, expected_space T *expected, T value) { \
        return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst, memory_scope_device); \
    }
#define COMPARE_EXCHANGES(T, space, expected_space) \
    COMPARE_EXCHANGE(atomic_compare_exchange_strong, T, space, expected_space) \
    COMPARE_EXCHANGE(atomic_compare_exchange_weak, T, space, expected_space)
#define NAMED_COMPARE_EXCHANGES(T, space) \
    COMPARE_EXCHANGES(T, space, global) COMPARE_EXCHANGES(T, space, local) COMPARE_EXCHANGES(T, space, private)

#define ACCESS(space, T) \
    OVERLOAD void atomic_init(volatile space atomic_##T *p, T value) { *(space T *)p = value; } \
    WITH_DEFAULTS(T, atomic_load, (volatile space atomic_##T * p), (p), \
                  { return ATOMIC(space, T, ATOMIC_LOAD, 0, 0, order, scope); }) \
    WITH_DEFAULTS(void, atomic_store, (volatile space atomic_##T * p, T value), (p, value), \
                  { (void)ATOMIC(space, T, ATOMIC_STORE, value, 0, order, scope); }) \
    UPDATE(atomic_exchange, T, T, space, { return ATOMIC(space, T, ATOMIC_EXCHANGE, value, 0, order, scope); })

#define INTEGER_UPDATES(space, T) ARITHMETIC(FETCH_WITH, T, space, T)

// Replaces `old` by `result`, trying again until no other work-item came between.
#define RETRY(space, T, result) \
    T found = ATOMIC(space, T, ATOMIC_LOAD, 0, 0, memory_order_relaxed, scope), old; \
    do { \
        old = found; \
        found = ATOMIC(space, T, ATOMIC_COMPARE_EXCHANGE, result, old, order, scope); \
    } while (AS(UNSIGNED(T), found) != AS(UNSIGNED(T), old)); \
    return old;

#define FLOAT_UPDATES(space, T, has_add) \
    UPDATE(atomic_fetch_add, T, T, space, { \
        if (__scoria_device(has_add)) \
            return __scoria_atomic(ATOMIC_FLOAT_ADD, (volatile space T *)p, value, 0, order, NARROWED_##space(scope)); \
        RETRY(space, T, old + value) \
    }) \
    UPDATE(atomic_fetch_sub, T, T, space, { return atomic_fetch_add_explicit(p, -value, order, scope); }) \
    UPDATE(atomic_fetch_min, T, T, space, {RETRY(space, T, fmin(old, value))}) \
    UPDATE(atomic_fetch_max, T, T, space, {RETRY(space, T, fmax(old, value))})

#define C11(T, UPDATES, ...) \
    SHARED_SPACES(ACCESS, T) \
    COMPARE_EXCHANGES(T, generic, generic) \
    NAMED_COMPARE_EXCHANGES(T, global) \
    NAMED_COMPARE_EXCHANGES(T, local) \
    SHARED_SPACES(UPDATES, T, ##__VA_ARGS__)

C11(int, INTEGER_UPDATES)
C11(uint, INTEGER_UPDATES)
C11(long, INTEGER_UPDATES)
C11(ulong, INTEGER_UPDATES)
C11(float, FLOAT_UPDATES, DEVICE_ATOMIC_ADD_F32)
C11(double, FLOAT_UPDATES, DEVICE_ATOMIC_ADD_F64)

// atomic_uintptr_t with a ptrdiff_t operand, and atomic_flag.
#define SPECIAL(space, ...) \
    FETCH_WITH(add, ATOMIC_ADD, ulong, space, long) \
    FETCH_WITH(sub, ATOMIC_SUB, ulong, space, long) \
    WITH_DEFAULTS(bool, atomic_flag_test_and_set, (volatile space atomic_flag * p), (p), \
                  { return ATOMIC(space, int, ATOMIC_EXCHANGE, 1, 0, order, scope); }) \
    WITH_DEFAULTS(void, atomic_flag_clear, (volatile space atomic_flag * p), (p), \
                  { (void)ATOMIC(space, int, ATOMIC_STORE, 0, 0, order, scope); })
SHARED_SPACES(SPECIAL)
