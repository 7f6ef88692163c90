// Arithmetic without rounding errors.
#pragma once

#include "float_format.h"

OVERLOAD PURE half __scoria_widened_fma(half a, half b, half c);
OVERLOAD PURE float __scoria_widened_fma(float a, float b, float c);

#define EXACT_ARITHMETIC(T, width) \
    OVERLOAD PURE T __scoria_integer_fma(T a, T b, T c); \
    OVERLOAD PURE T __scoria_exact_divide(T a, T b); \
    OVERLOAD PURE T __scoria_exact_sqrt(T x); \
    /* What is left of a after dividing by b, and the low bits of the quotient: truncated, or the nearest. */ \
    OVERLOAD T __scoria_remainder(T a, T b, bool nearest, private int *quotient); \
    PURE T __scoria_accurate_mad_f##width(T a, T b, T c); \
    HELPER T accurate_mad(T a, T b, T c) { return __scoria_accurate_mad_f##width(a, b, c); } \
    /* These two replace the usual result where an operand is zero, infinite, NaN or outside the domain. */ \
    HELPER T with_division_limits(T a, T b, T usual) { \
        T inverse = copysign(b == 0 ? (T)INFINITY : is_finite(b) ? (T)1 : b != b ? b : (T)0, b); \
        return is_ordinary(a) & is_ordinary(b) ? usual : (is_ordinary(a) ? copysign((T)1, a) : a) * inverse; \
    } \
    HELPER T with_root_limits(T x, T usual) { \
        return is_ordinary(x) & !sign_bit_of(x) ? usual : x < 0 ? (T)NAN : flushed(x); \
    } \
    /* These two give the rounded result, and its rounding error. */ \
    HELPER T two_sum(T a, T b, private T *error) { \
        T sum = a + b, from_b = sum - a; \
        *error = (a - (sum - from_b)) + (b - from_b); \
        return sum; \
    } \
    HELPER T upper_half(T x) { \
        UNSIGNED(T) unit = (UNSIGNED(T))1 << (FRACTION_BITS(T) / 2 + 1); \
        return FROM_BITS(T, (bits_of(x) + unit / 2) & -unit); \
    } \
    HELPER T two_product(T a, T b, private T *error) { \
        T product = a * b, a1 = upper_half(a), a0 = a - a1, b1 = upper_half(b), b0 = b - b1; \
        *error = __scoria_device(DEVICE_FUSED_FMA##width) ? __scoria_glsl(GLSL_FMA, a, b, -product) \
                                                          : (a1 * b1 - product + a1 * b0 + a0 * b1) + a0 * b0; \
        return product; \
    }
EXACT_ARITHMETIC(float, 32)
EXACT_ARITHMETIC(double, 64)
