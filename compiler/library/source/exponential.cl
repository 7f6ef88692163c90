// Exponentials, logarithms and powers: without tables or branches, since GPUs are slow at both.
// The polynomials are minimax fits of the relative error.
#include "maths.h"

// e^r, for |r| <= ln(2) / 2.
HELPER float exp_near_zero(float r) {
    float tail = POLYNOMIAL_5(r, 0x1.fffffcp-2f, 0x1.55549p-3f, 0x1.5558a8p-5f, 0x1.123b04p-7f, 0x1.6a58ap-10f);
    return mad(mad(tail, r, 1.0f), r, 1.0f);
}

HELPER double exp_near_zero(double r) {
    double tail = POLYNOMIAL_10(r, 0x1.000000000000ap-1, 0x1.55555555554fbp-3, 0x1.5555555550628p-5,
                                0x1.11111111275a5p-7, 0x1.6c16c184aa125p-10, 0x1.a01a012d02bcep-13, 0x1.a01998b1d83fp-16,
                                0x1.71df1dfef4cfdp-19, 0x1.28aeb502fc3b4p-22, 0x1.ad8d5062cff78p-26);
    return mad(mad(tail, r, 1.0), r, 1.0);
}

// The reciprocal of a number near 2.
HELPER float reciprocal(float x) { return hardware_divide(1.0f, x); }

HELPER double reciprocal(double x) {
    double estimate = hardware_divide(1.0f, (float)x), error = mad(-x, estimate, 1.0);
    return mad(estimate, mad(error, error, error), estimate);
}

// (2 atanh(s) - 2s) / s^3, for z = s^2 and |s| <= 3 - 2 sqrt(2).
HELPER float atanh_tail(float z) {
    return POLYNOMIAL_4(z, 0x1.555554p-1f, 0x1.999c3p-2f, 0x1.23d01ep-2f, 0x1.f1df98p-3f);
}

HELPER double atanh_tail(double z) {
    return POLYNOMIAL_7(z, 0x1.5555555555593p-1, 0x1.999999997fa52p-2, 0x1.2492494221f71p-2, 0x1.c71c51e0a2d89p-3,
                        0x1.74664785c1b2cp-3, 0x1.39a0d53ab4ac3p-3, 0x1.2f0eb703292cp-3);
}

// ln(1 + f) - f, for 1 + f between sqrt(1/2) and sqrt(2).
HELPER float log_tail(float f) {
    float series = POLYNOMIAL_9(f, -0.5f, 0x1.555554p-2f, -0x1.000226p-2f, 0x1.99a02p-3f, -0x1.54729p-3f,
                                0x1.22d8c6p-3f, -0x1.0d818cp-3f, 0x1.05616p-3f, -0x1.38d446p-4f);
    return series * f * f;
}

HELPER double log_tail(double f) {
    double s = f * reciprocal(f + 2), z = s * s, half_square = 0.5 * f * f;
    return mad(s, mad(z, atanh_tail(z), half_square), -half_square);
}

// 2 atanh(s + s_low) - 2s, as the result plus *low. A double's exponent reaches further, and magnifies errors more.
HELPER float precise_atanh_tail(float s, float s_low, private float *low) {
    float z = s * s;
    *low = mad(z, 2.0f, 2.0f) * s_low;
    return s * z * atanh_tail(z);
}

HELPER double precise_atanh_tail(double s, double s_low, private double *low) {
    double z_low, cube_low, z = two_product(s, s, &z_low), cube = two_product(z, s, &cube_low);
    double series = POLYNOMIAL_8(z, 0x1.5555555555555p-55, 0x1.9999999999b33p-2, 0x1.2492492457797p-2,
                                 0x1.c71c722debbf4p-3, 0x1.745ce9b4380d4p-3, 0x1.3b1ef4cb7c7f1p-3, 0x1.0f7f17ce6b16bp-3,
                                 0x1.0e4a7c83dd29p-3);
    double rounding, leading = two_product(cube, 2.0 / 3, &rounding);
    rounding = mad(mad(z_low, s, cube_low), 2.0 / 3, rounding);
    *low = mad(cube, series, mad(POLYNOMIAL_3(z, 2.0, 2.0, 2.0), s_low, rounding));
    return leading;
}

// Each constant is a sum of two. A short one can be multiplied by any exponent without rounding.
#define LN2_SHORT(T) PER_TYPE(T, 0x1.62e4p-1f, 0x1.62e42fefa4p-1)
#define LN2_REST(T) PER_TYPE(T, 0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43)
#define LOG10_2_SHORT(T) PER_TYPE(T, 0x1.344p-2f, 0x1.34413509f8p-2)
#define LOG10_2_REST(T) PER_TYPE(T, 0x1.3509f8p-18f, -0x1.80433b83b532ap-44)
#define LOG2_E_REST(T) PER_TYPE(T, 0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56)
#define LOG10_E_REST(T) PER_TYPE(T, -0x1.5b235ep-27f, 0x1.95355baaafad3p-57)
#define LOG2_10 0x1.a934f0979a371p1
#define LOG2_10_FLOAT_REST 0x1.2f346ep-24f

#define KERNELS(T) \
    /* 2^n e^r, where `rounded` is n plus the ROUNDER. If |x| is above `limit`, only its sign matters. */ \
    HELPER T scaled_exp(T r, T rounded, T x, T limit) { \
        int n = (int)(bits_of(rounded) - bits_of(ROUNDER(T))); \
        T result = exp_near_zero(r) * POWER_OF_TWO(T, n >> 1) * POWER_OF_TWO(T, n - (n >> 1)); \
        return absolute(x) > limit ? (x > 0 ? (T)INFINITY : 0) : result; \
    } \
    /* e^(x + low). */ \
    HELPER T extended_exp(T x, T low) { \
        T rounded = mad(x, (T)M_LOG2E, ROUNDER(T)), n = rounded - ROUNDER(T); \
        T r = mad(n, -LN2_REST(T), mad(n, -LN2_SHORT(T), x)) + low; \
        return scaled_exp(r, rounded, x, PER_TYPE(T, 110, 750)); \
    } \
    HELPER T software_exp2(T x) { \
        T rounded = x + ROUNDER(T); \
        return scaled_exp((x - (rounded - ROUNDER(T))) * (T)M_LN2, rounded, x, PER_TYPE(T, 160, 1080)); \
    } \
    HELPER T software_exp10(T x) { \
        T rounded = mad(x, (T)LOG2_10, ROUNDER(T)), n = rounded - ROUNDER(T); \
        T r = mad(n, -LOG10_2_REST(T), mad(n, -LOG10_2_SHORT(T), x)); \
        return scaled_exp(r * (T)M_LN10, rounded, x, PER_TYPE(T, 48, 326)); \
    } \
    /* Splits x into 2^*exponent (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). fp32 denormals count as zero. */ \
    HELPER bool is_zero(T x) { return sizeof(T) == 4 ? absolute(x) < SMALLEST_NORMAL(T) : x == 0; } \
    HELPER T log_argument(T x, private T *exponent) { \
        bool denormal = sizeof(T) == 8 && biased_exponent(x) == 0; \
        UNSIGNED(T) bits = bits_of(denormal ? x * (T)0x1p54f : x); \
        SIGNED(T) steps = (bits - bits_of((T)0x1.6a09ep-1f)) & -SMALLEST_NORMAL_BITS(T); \
        *exponent = (int)(steps >> FRACTION_BITS(T)) - (denormal ? 54 : 0); \
        return FROM_BITS(T, bits - steps) - 1; \
    } \
    HELPER T with_log_limits(T x, T usual) { \
        /* This is infinite for an infinite x, and NaN for a negative x or NaN. */ \
        T unusual = mad(x, (T)INFINITY, (T)INFINITY); \
        return is_zero(x) ? -(T)INFINITY : bits_of(x) < INFINITY_BITS(T) ? usual : unusual; \
    } \
    /* |x|^(y + y_low), by way of a logarithm of about twice the precision. */ \
    HELPER T power(T x, T y, T y_low) { \
        T exponent, f = log_argument(absolute(x), &exponent); \
        /* ln(1 + f) = 2 atanh(s), where s = f / (2 + f). */ \
        T inverse = reciprocal(f + 2), s = f * inverse, s_low = accurate_mad(-s, f, mad(s, (T)-2, f)) * inverse; \
        T low, tail = precise_atanh_tail(s, s_low, &low); \
        T whole = exponent * LN2_SHORT(T), first = mad(s, (T)2, whole), second = first + tail; \
        low = mad(exponent, LN2_REST(T), low + mad(s, (T)2, whole - first) + (first - second + tail)); \
        T logarithm = second + low, logarithm_low = second - logarithm + low; \
        T product_low, product = two_product(with_log_limits(absolute(x), logarithm), y, &product_low); \
        return extended_exp(product, mad(logarithm_low, y, mad(logarithm, y_low, product_low))); \
    } \
    /* A float cannot hold every int. */ \
    HELPER T split(int n, private T *low) { \
        int rest = sizeof(T) == 4 && abs(n) >= 1 << 24 ? n & 0xff : 0; \
        *low = rest; \
        return n - rest; \
    }
KERNELS(float)
KERNELS(double)

// b^x, where log2(b) = high + low. The hardware gets a small argument, whose rounding errors are small too.
HELPER float hardware_exp(float x, float high, float low) {
    float rounder = ROUNDER(float) + BIAS(float);
    float rounded = fmin(fmax(mad(x, high, rounder), rounder - 126), rounder + 127);
    return hardware_exp2(fma(x, low, fma(x, high, rounder - rounded))) * as_float(bits_of(rounded) << 23);
}

#define HAS_EXP2 (__scoria_device(DEVICE_ACCURATE_EXP2) && __scoria_device(DEVICE_FUSED_FMA32))

OVERLOAD float exp(float x) { return HAS_EXP2 ? hardware_exp(x, M_LOG2E_F, LOG2_E_REST(float)) : extended_exp(x, -0.0f); }
OVERLOAD float exp2(float x) { return HAS_EXP2 ? hardware_exp2(x) : software_exp2(x); }
OVERLOAD float exp10(float x) { return HAS_EXP2 ? hardware_exp(x, LOG2_10, LOG2_10_FLOAT_REST) : software_exp10(x); }
OVERLOAD double exp(double x) { return extended_exp(x, -0.0); }
OVERLOAD double exp2(double x) { return software_exp2(x); }
OVERLOAD double exp10(double x) { return software_exp10(x); }

#define FUNCTIONS(T) \
    OVERLOAD T log(T x) { \
        T exponent, f = log_argument(x, &exponent); \
        return with_log_limits(x, mad(exponent, LN2_SHORT(T), f + mad(exponent, LN2_REST(T), log_tail(f)))); \
    } \
    OVERLOAD T log2(T x) { \
        T exponent, f = log_argument(x, &exponent); \
        return with_log_limits(x, exponent + mad(f, (T)M_LOG2E, mad(log_tail(f), (T)M_LOG2E, f * LOG2_E_REST(T)))); \
    } \
    OVERLOAD T log10(T x) { \
        T exponent, f = log_argument(x, &exponent); \
        T small = mad(log_tail(f), (T)M_LOG10E, mad(exponent, LOG10_2_REST(T), f * LOG10_E_REST(T))); \
        return with_log_limits(x, mad(exponent, LOG10_2_SHORT(T), mad(f, (T)M_LOG10E, small))); \
    } \
    OVERLOAD T pow(T x, T y) { \
        /* Written so that a constant y leaves only its own case. */ \
        bool integer = trunc(y) == y, odd = integer & trunc(y * (T)0.5f) * 2 != y; \
        T magnitude = y == 0 | (absolute(x) == 1 & (x > 0 | integer)) ? 1 : power(x, y, (T)-0.0f); \
        bool complex = !integer & x < 0 & !is_zero(x) & is_finite(x); \
        return complex ? (T)NAN : odd ? times_sign_of(magnitude, x) : magnitude; \
    } \
    OVERLOAD T powr(T x, T y) { return x < 0 ? (T)NAN : x == 1 ? mad(y, (T)0, x) : power(x, y, (T)-0.0f); } \
    OVERLOAD T pown(T x, int n) { \
        T low, y = split(n, &low), magnitude = n == 0 ? 1 : power(x, y, low); \
        return n & 1 ? times_sign_of(magnitude, x) : magnitude; \
    } \
    OVERLOAD T rootn(T x, int n) { \
        T inverse = reciprocal((T)n), magnitude = power(x, inverse, accurate_mad(-inverse, (T)n, (T)1) * inverse); \
        return n & 1 ? times_sign_of(magnitude, x) : n == 0 | x < 0 ? (T)NAN : magnitude; \
    }
FUNCTIONS(float)
FUNCTIONS(double)

OVERLOAD float tanh(float x) {
    float z = x * x, series = POLYNOMIAL_4(z, -0x1.555378p-2f, 0x1.10a93ap-3f, -0x1.abe13p-5f, 0x1.00429cp-6f);
    float far = mad(reciprocal(exp2(fmin(absolute(x), 10.0f) * (2 * M_LOG2E_F)) + 1), -2.0f, 1.0f);
    return copysign(z >= 0.36f ? far : mad(series * z, x, x), x);
}

OVERLOAD float erf(float x) {
    float z = x * x, a = fmin(absolute(x), 4.0f);
    float series = POLYNOMIAL_6(z, 0x1.06eba2p-3f, -0x1.81267ep-2f, 0x1.ce0ab8p-4f, -0x1.b5b51ap-6f, 0x1.429b58p-8f,
                                -0x1.2854bep-11f);
    float log2_erfc = a * POLYNOMIAL_6(a, -0x1.a0c812p0f, -0x1.d5a9a8p-1f, -0x1.36953p-3f, 0x1.0d738ap-5f,
                                       -0x1.2d564ep-8f, 0x1.3eb042p-12f);
    return z >= 1 ? copysign(1 - hardware_exp2(log2_erfc), x) : mad(series, x, x);
}
