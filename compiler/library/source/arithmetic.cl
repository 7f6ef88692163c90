// The maths functions that are exact, or are one instruction.
#include "exact.h"

// Vectors of half stay whole, since a GPU computes two of their components at once.
#define ON_HALVES(n, f, result) OVERLOAD half##n f(half##n a, half##n b, half##n c) { return result; }
#define MULTIPLY_ADD(f, result) WIDTHS(ON_HALVES, f, result) TERNARY(float, f, result) TERNARY(double, f, result)

#pragma OPENCL FP_CONTRACT ON
MULTIPLY_ADD(mad, a * b + c)
#pragma OPENCL FP_CONTRACT OFF
MULTIPLY_ADD(fma, __builtin_elementwise_fma(a, b, c))

#define FUNCTIONS(T, ...) \
    HELPER bool is_smaller(T a, T b) { return hidden_magnitude(a) < hidden_magnitude(b) & b == b; } \
    UNARY(T, fabs, absolute(a)) \
    UNARY(T, floor, __builtin_elementwise_floor(a)) \
    UNARY(T, ceil, __builtin_elementwise_ceil(a)) \
    UNARY(T, trunc, __builtin_elementwise_trunc(a)) \
    UNARY(T, rint, __builtin_elementwise_roundeven(a)) \
    /* Adding the number just below a half carries exactly the cases that round away from zero. */ \
    UNARY(T, round, trunc(a + copysign(FROM_BITS(T, bits_of((T)0.5f) - 1), a))) \
    UNARY(T, sqrt, __builtin_elementwise_sqrt(a)) \
    BINARY(T, copysign, __builtin_elementwise_copysign(a, b)) \
    BINARY(T, fmin, __builtin_elementwise_minnum(a, b)) \
    BINARY(T, fmax, __builtin_elementwise_maxnum(a, b)) \
    VECTOR_WIDTHS(WITH_SCALAR_SECOND, fmin, T, T) \
    VECTOR_WIDTHS(WITH_SCALAR_SECOND, fmax, T, T) \
    BINARY(T, fdim, a <= b ? 0 : a - b) \
    BINARY(T, minmag, is_smaller(a, b) ? a : is_smaller(b, a) ? b : fmin(a, b)) \
    BINARY(T, maxmag, is_smaller(b, a) ? a : is_smaller(a, b) ? b : fmax(a, b))
FLOAT_TYPES(FUNCTIONS)

HELPER float inverse_root(float x) {
    bool is_lifted = SCALES_DENORMALS(DEVICE_ROOTS_OF_DENORMALS) & may_be_denormal(x) & x < FLT_MIN;
    float inverse = __scoria_glsl(GLSL_INVERSE_SQRT, is_lifted ? x * 0x1p24f : x);
    return is_lifted ? inverse * 0x1p12f : inverse;
}

UNARY(half, rsqrt, rsqrt((float)a))
UNARY(float, rsqrt, inverse_root(a))
VECTORS_1(double, rsqrt, double)

// Steps downwards stop short of the denormals, so that only the last one rounds.
#define LDEXP(T) \
    HELPER T scale_partly(T x, private int *n) { \
        int step = *n > BIAS(T) ? BIAS(T) : *n < 1 - BIAS(T) ? 2 - BIAS(T) + FRACTION_BITS(T) : 0; \
        *n -= step; \
        return x * POWER_OF_TWO(T, step); \
    } \
    OVERLOAD T ldexp(T x, int n) { \
        x = scale_partly(x, &n); \
        x = scale_partly(x, &n); \
        return x * POWER_OF_TWO(T, clamp(n, 1 - BIAS(T), BIAS(T))); \
    }
LDEXP(float)
LDEXP(double)
OVERLOAD half ldexp(half x, int n) { return (float)x * POWER_OF_TWO(float, clamp(n, -64, 64)); }

#define REMAINDERS(T, width) \
    OVERLOAD T remquo(T a, T b, private int *quotient) { return __scoria_remainder(a, b, true, quotient); } \
    OVERLOAD T remainder(T a, T b) { \
        int quotient; \
        return __scoria_remainder(a, b, true, &quotient); \
    } \
    OVERLOAD T fmod(T a, T b) { \
        T x = absolute(a), y = absolute(b), estimate = __scoria_op(OP_F_DIV, x, y); \
        bool moderate = estimate < 0x1p20f & y > 0x1p-100f & y < 0x1p126f; \
        int quotient; \
        if (RARELY(!__scoria_device(DEVICE_FUSED_FMA##width) | !moderate)) \
            return __scoria_remainder(a, b, false, &quotient); \
        /* The rounded estimate is the quotient or one more, and either leaves an exact difference. */ \
        T left = fma(-rint(estimate), y, x); \
        return x < y ? a : copysign(left < 0 ? left + y : left, a); \
    }
REMAINDERS(float, 32)
REMAINDERS(double, 64)

#define FIELDS(T, ...) \
    HELPER int exponent_of(T x) { \
        int exponent; \
        unpack(x, &exponent); \
        return exponent; \
    } \
    HELPER T step_towards(T a, T b) { \
        UNSIGNED(T) from = hidden_magnitude(a), to = hidden_magnitude(b); \
        if (bits_of(a) == bits_of(b) | (from | to) == 0) return b; \
        bool outwards = sign_bit_of(a) == sign_bit_of(b) & from < to; \
        return FROM_BITS(T, from == 0 ? sign_bit_of(b) | 1 : bits_of(a) + (outwards ? 1 : -1)); \
    } \
    OVERLOAD T frexp(T x, private int *exponent) { \
        UNSIGNED(T) fraction = unpack(x, exponent) - SMALLEST_NORMAL_BITS(T); \
        *exponent = is_ordinary(x) ? *exponent + 1 : 0; \
        return is_ordinary(x) ? FROM_BITS(T, sign_bit_of(x) | bits_of((T)0.5f) | fraction) : x; \
    } \
    OVERLOAD T modf(T x, private T *whole) { \
        *whole = trunc(x); \
        return copysign(x == *whole ? 0 : x - *whole, x); \
    } \
    OVERLOAD T fract(T x, private T *whole) { \
        *whole = floor(x); \
        return is_ordinary(x) ? fmin(x - *whole, FROM_BITS(T, bits_of((T)1) - 1)) : x != x ? x : copysign((T)0, x); \
    } \
    OVERLOAD int ilogb(T x) { return is_ordinary(x) ? exponent_of(x) : x == 0 ? FP_ILOGB0 : INT_MAX; } \
    OVERLOAD T nan(UNSIGNED(T) code) { return FROM_BITS(T, code & (SIGN_BIT(T) - 1) | bits_of((T)NAN)); } \
    UNARY(T, logb, is_ordinary(a) ? exponent_of(a) : a == 0 ? -(T)INFINITY : absolute(a)) \
    BINARY(T, nextafter, a != a | b != b ? (T)NAN : step_towards(a, b)) \
    VECTORS_1(int, ilogb, T) \
    VECTORS_1(T, nan, UNSIGNED(T)) \
    VECTORS_2(T, ldexp, T, int) \
    VECTOR_WIDTHS(WITH_SCALAR_SECOND, ldexp, T, int)
FLOAT_TYPES(FIELDS)
