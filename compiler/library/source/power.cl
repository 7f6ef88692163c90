// Powers and roots.
#include "exponential.h"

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

#define FUNCTIONS(T) \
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
        return extended_exp(product, mad(logarithm_low, y, mad(logarithm, y_low, product_low)), 0); \
    } \
    /* For n from 0 to 4. A constant n leaves just its multiplications. */ \
    HELPER T small_power(T x, int n) { return (n & 1 ? x : 1) * (n >= 2 ? x * x : 1) * (n == 4 ? x * x : 1); } \
    /* A float cannot hold every int. */ \
    HELPER T split(int n, private T *low) { \
        int rest = sizeof(T) == 4 && abs(n) >= 1 << 24 ? n & 0xff : 0; \
        *low = rest; \
        return n - rest; \
    } \
    OVERLOAD T pow(T x, T y) { \
        bool integer = trunc(y) == y; \
        if (integer & absolute(y - 2) <= 2) return small_power(x, y); \
        T magnitude = power(x, y, (T)-0.0f); \
        if (!RARELY(!(x > 0) | magnitude != magnitude)) return magnitude; \
        if (x == 1 | (x == -1 & integer)) magnitude = 1; \
        bool odd = integer & trunc(y * (T)0.5f) * 2 != y; \
        bool complex = !integer & x < 0 & is_finite(x); \
        return complex ? (T)NAN : odd ? times_sign_of(magnitude, x) : magnitude; \
    } \
    OVERLOAD T powr(T x, T y) { return x < 0 ? (T)NAN : x == 1 ? mad(y, (T)0, x) : power(x, y, (T)-0.0f); } \
    OVERLOAD T pown(T x, int n) { \
        if ((uint)n <= 4) return small_power(x, n); \
        T low, y = split(n, &low), magnitude = power(x, y, low); \
        return n & 1 ? times_sign_of(magnitude, x) : magnitude; \
    } \
    OVERLOAD T rootn(T x, int n) { \
        T inverse = reciprocal((T)n), magnitude = power(x, inverse, accurate_mad(-inverse, (T)n, (T)1) * inverse); \
        return n & 1 ? times_sign_of(magnitude, x) : n == 0 | x < 0 ? (T)NAN : magnitude; \
    }
FUNCTIONS(float)
FUNCTIONS(double)

// One of Newton's steps makes up for the hardware's logarithm.
OVERLOAD float cbrt(float x) {
    float a = absolute(lifted(x)), estimate = native_powr(a, 1.0f / 3);
    float root = mad(mad(a, reciprocal(estimate * estimate), -estimate), 1.0f / 3, estimate);
    return is_zero(x) | !is_finite(x) ? flushed(x) : copysign(is_lifted(x) ? root * 0x1p-18f : root, x);
}
