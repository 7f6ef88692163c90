// Macros that repeat a definition for each type, vector width and address space.
#pragma once

#include "intrinsics.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define HELPER static inline OVERLOAD __attribute__((always_inline))
// Also keeps the optimiser from computing both sides of the branch, so it must enclose the whole condition.
#define RARELY(condition) __builtin_expect(condition, false)

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define AS(T, x) __builtin_astype((x), T)
#define BITS_OF(T) (8 * (int)sizeof(T))

// Each list calls M with one of its members, followed by the other arguments.
#define VECTOR_WIDTHS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define WIDTHS(M, ...) M(, __VA_ARGS__) VECTOR_WIDTHS(M, __VA_ARGS__)
#define SIGNED_TYPES(M, ...) M(char, __VA_ARGS__) M(short, __VA_ARGS__) M(int, __VA_ARGS__) M(long, __VA_ARGS__)
#define UNSIGNED_TYPES(M, ...) M(uchar, __VA_ARGS__) M(ushort, __VA_ARGS__) M(uint, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define INTEGER_TYPES(M, ...) SIGNED_TYPES(M, __VA_ARGS__) UNSIGNED_TYPES(M, __VA_ARGS__)
#define FLOAT_TYPES(M, ...) M(half, __VA_ARGS__) M(float, __VA_ARGS__) M(double, __VA_ARGS__)
#define ALL_TYPES(M, ...) INTEGER_TYPES(M, __VA_ARGS__) FLOAT_TYPES(M, __VA_ARGS__)
#define SHARED_SPACES(M, ...) M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(generic, __VA_ARGS__)
#define WRITABLE_SPACES(M, ...) M(private, __VA_ARGS__) SHARED_SPACES(M, __VA_ARGS__)

// The integer types of the same size as T.
#define SIGNED(T) PASTE(SIGNED_, T)
#define UNSIGNED(T) JOIN(u, SIGNED(T))
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long

// ---- Vector forms, from the scalar form.
// LANES(n, F, ...) lists F(selector, ...) for each lane.
#define LANES(n, F, ...) LANES_##n(F, __VA_ARGS__)
#define LANES_2(F, ...) F(s0, __VA_ARGS__), F(s1, __VA_ARGS__)
#define LANES_3(F, ...) LANES_2(F, __VA_ARGS__), F(s2, __VA_ARGS__)
#define LANES_4(F, ...) LANES_3(F, __VA_ARGS__), F(s3, __VA_ARGS__)
#define LANES_8(F, ...) \
    LANES_4(F, __VA_ARGS__), F(s4, __VA_ARGS__), F(s5, __VA_ARGS__), F(s6, __VA_ARGS__), F(s7, __VA_ARGS__)
#define LANES_16(F, ...) \
    LANES_8(F, __VA_ARGS__), F(s8, __VA_ARGS__), F(s9, __VA_ARGS__), F(sa, __VA_ARGS__), F(sb, __VA_ARGS__), \
        F(sc, __VA_ARGS__), F(sd, __VA_ARGS__), F(se, __VA_ARGS__), F(sf, __VA_ARGS__)

#define CALL_V(lane, f) f(a.lane)
#define CALL_VV(lane, f) f(a.lane, b.lane)
#define CALL_VVV(lane, f) f(a.lane, b.lane, c.lane)

#define LANEWISE_1(n, R, f, A) \
    OVERLOAD R##n f(A##n a) { return (R##n)(LANES(n, CALL_V, f)); }
#define LANEWISE_2(n, R, f, A, B) \
    OVERLOAD R##n f(A##n a, B##n b) { return (R##n)(LANES(n, CALL_VV, f)); }
#define LANEWISE_3(n, R, f, A, B, C) \
    OVERLOAD R##n f(A##n a, B##n b, C##n c) { return (R##n)(LANES(n, CALL_VVV, f)); }

#define VECTORS_1(R, f, A) VECTOR_WIDTHS(LANEWISE_1, R, f, A)
#define VECTORS_2(R, f, A, B) VECTOR_WIDTHS(LANEWISE_2, R, f, A, B)
#define VECTORS_3(R, f, A, B, C) VECTOR_WIDTHS(LANEWISE_3, R, f, A, B, C)

// A scalar function of a, b and c, all of type T, with its vector forms.
#define UNARY(T, f, result) \
    OVERLOAD T f(T a) { return result; } \
    VECTORS_1(T, f, T)
#define BINARY(T, f, result) \
    OVERLOAD T f(T a, T b) { return result; } \
    VECTORS_2(T, f, T, T)
#define TERNARY(T, f, result) \
    OVERLOAD T f(T a, T b, T c) { return result; } \
    VECTORS_3(T, f, T, T, T)

// The form of a binary function whose second argument is one scalar for all lanes.
#define WITH_SCALAR_SECOND(n, f, A, B) \
    OVERLOAD A##n f(A##n a, B b) { return f(a, (B##n)b); }
