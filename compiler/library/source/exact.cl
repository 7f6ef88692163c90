// Correctly rounded fma, division, square root and remainders, for devices and precisions that lack them.
#include "exact.h"

typedef struct {
    ulong high, low;
} Wide;

HELPER bool less(Wide a, Wide b) { return a.high < b.high | (a.high == b.high & a.low < b.low); }
HELPER Wide add(Wide a, Wide b) { return (Wide){a.high + b.high + (a.low + b.low < a.low), a.low + b.low}; }
HELPER Wide subtract(Wide a, Wide b) { return (Wide){a.high - b.high - (a.low < b.low), a.low - b.low}; }
HELPER Wide choose(bool first, Wide a, Wide b) { return (Wide){first ? a.high : b.high, first ? a.low : b.low}; }

// Bits that are shifted out leave their mark in bit 0.
HELPER Wide shift_right(Wide a, uint count) {
    count = min(count, 127u);
    a = choose(count >= 64, (Wide){0, a.high | (a.low != 0)}, a);
    count &= 63;
    return (Wide){a.high >> count, a.low >> count | a.high << 1 << (63 - count) | (a.low << 1 << (63 - count) != 0)};
}

// The top 63 bits of a positive number below 2^127, as `pack` wants them. `exponent` is that of its bit 126.
HELPER ulong normalized(Wide a, private int *exponent) {
    bool small = a.high == 0;
    a = choose(small, (Wide){a.low >> 1, a.low << 63}, a);
    int count = clz(a.high) - 1;
    *exponent -= count + (small ? 63 : 0);
    return a.high << count | a.low >> 1 >> (63 - count) | (a.low << count != 0);
}

#define INTEGER_FMA(T) \
    OVERLOAD T __scoria_integer_fma(T a, T b, T c) { \
        int ea, eb, ec, up = 62 - FRACTION_BITS(T); \
        ulong ma = (ulong)unpack(a, &ea) << up, mb = (ulong)unpack(b, &eb) << up, mc = (ulong)unpack(c, &ec) << up; \
        /* In both terms, bit 124 has the term's exponent. */ \
        Wide product = {mul_hi(ma, mb), ma * mb}, addend = {c == 0 ? 0 : mc >> 2, 0}; \
        int gap = c == 0 ? 0 : ea + eb - ec, exponent = ea + eb + max(-gap, 0) + 2; \
        Wide shifted = shift_right(choose(gap < 0, product, addend), abs(gap)); \
        product = choose(gap < 0, shifted, product), addend = choose(gap < 0, addend, shifted); \
        bool addend_leads = less(product, addend), opposed = sign_bit_of(times_sign_of(a, b)) != sign_bit_of(c); \
        Wide large = choose(addend_leads, addend, product), small = choose(addend_leads, product, addend); \
        Wide sum = choose(opposed, subtract(large, small), add(large, small)); \
        ulong significand = normalized(sum, &exponent); \
        T result = significand == 0 ? 0 : pack(addend_leads ? c : times_sign_of(a, b), significand, exponent); \
        return !(is_ordinary(a) & is_ordinary(b)) ? a * b + c : is_finite(c) ? result : c; \
    }
INTEGER_FMA(float)
INTEGER_FMA(double)

// The wider type holds the product exactly. Rounding the sum to odd there keeps the second rounding honest.
#define WIDENED_FMA(T, W) \
    OVERLOAD T __scoria_widened_fma(T a, T b, T c) { \
        W error, sum = two_sum((W)a * (W)b, (W)c, &error); \
        UNSIGNED(W) odd = (bits_of(sum) - (sign_bit_of(sum) != sign_bit_of(error))) | 1; \
        return (T)(absolute(error) > 0 ? AS(W, odd) : sum); \
    }
WIDENED_FMA(half, float)
WIDENED_FMA(float, double)

// fma to about twice the working precision, away from underflow: all that a maths function needs.
#define ACCURATE_MAD(T, width) \
    T __scoria_accurate_mad_f##width(T a, T b, T c) { \
        if (__scoria_device(DEVICE_FUSED_FMA##width)) return __scoria_glsl(GLSL_FMA, a, b, c); \
        T low, error, sum = two_sum(two_product(a, b, &low), c, &error), tail = error + low; \
        return is_ordinary(tail) ? sum + tail : sum; \
    }
ACCURATE_MAD(float, 32)
ACCURATE_MAD(double, 64)

// Vulkan promises fp64 division and roots only the precision of fp32, which two of Newton's steps make up for.
HELPER float near_quotient(float a, float b) { return __scoria_op(OP_F_DIV, a, b); }
HELPER float near_root(float x) { return __scoria_glsl(GLSL_SQRT, x); }

HELPER double near_quotient(double a, double b) {
    double inverse = near_quotient(1.0f, (float)b), quotient = a * inverse;
    quotient = mad(mad(-quotient, b, a), inverse, quotient);
    return mad(mad(-quotient, b, a), inverse, quotient);
}

HELPER double near_root(double x) {
    double inverse = __scoria_glsl(GLSL_INVERSE_SQRT, (float)x), root = x * inverse;
    root = mad(mad(-root, root, x), 0.5 * inverse, root);
    return mad(mad(-root, root, x), 0.5 * inverse, root);
}

// An estimate is a few units off, so its remainder is small, and arithmetic that wraps around finds it exactly.
// Both work with one bit more than T has; the remainder then says whether anything lies below that bit.
#define DIVIDE_AND_ROOT(T, S, U) \
    OVERLOAD T __scoria_exact_divide(T a, T b) { \
        int ea, eb, bits = FRACTION_BITS(T) + 1; \
        U ma = unpack(a, &ea), mb = unpack(b, &eb), below = ma < mb; \
        ma <<= below; \
        U quotient = (U)(near_quotient((T)ma, (T)mb) * POWER_OF_TWO(T, bits)); \
        quotient += (int)rint(near_quotient((float)(S)((ma << bits) - quotient * mb), (float)mb)); \
        S remainder = (ma << bits) - quotient * mb; \
        ulong significand = (ulong)(quotient - (remainder < 0)) << (62 - bits) | (remainder != 0); \
        return with_division_limits(a, b, pack(times_sign_of(a, b), significand, ea - eb - (int)below)); \
    } \
    OVERLOAD T __scoria_exact_sqrt(T x) { \
        int exponent, bits = FRACTION_BITS(T) + 1; \
        U m = unpack(x, &exponent); \
        m <<= exponent & 1; \
        U root = (U)(near_root((T)m * POWER_OF_TWO(T, 1 - bits)) * POWER_OF_TWO(T, bits)), square = m << (bits + 1); \
        root += (int)rint(near_quotient((float)(S)(square - root * root), 2 * (float)root)); \
        S remainder = square - root * root; \
        ulong significand = (ulong)(root - (remainder < 0)) << (62 - bits) | (remainder != 0); \
        return with_root_limits(x, pack(x, significand, exponent >> 1)); \
    }
DIVIDE_AND_ROOT(float, int, uint)
DIVIDE_AND_ROOT(double, long, ulong)

// Long division, with as many bits to a step as a float can estimate to within one.
#define REMAINDER(T, S, U) \
    OVERLOAD T __scoria_remainder(T a, T b, bool nearest, private int *quotient) { \
        int ea, eb; \
        U rest = unpack(a, &ea), divisor = unpack(b, &eb); \
        uint whole = 0; \
        bool invalid = !is_finite(a) | b != b | hidden_magnitude(b) == 0; \
        bool divides = !invalid & hidden_magnitude(a) != 0 & is_finite(b) & ea >= eb - 1; \
        if (ea < eb) divisor <<= 1, eb = ea; \
        float inverse = near_quotient(1.0f, (float)divisor); \
        int gap = divides ? ea - eb : 0; \
        do { \
            int step = min(gap, 18); \
            uint digit = (uint)mad((float)rest * inverse, POWER_OF_TWO(float, step), 0.5f); \
            S left = (rest << step) - digit * divisor; \
            rest = left < 0 ? left + divisor : left; \
            whole = (whole << step) + digit - (left < 0); \
            gap -= step; \
        } while (gap > 0); \
        bool over = nearest & 2 * rest + (whole & 1) > divisor; \
        T magnitude = ldexp((T)(over ? divisor - rest : rest), eb - FRACTION_BITS(T)); \
        whole = divides ? (whole + over) & 0x7f : 0; \
        *quotient = sign_bit_of(a) != sign_bit_of(b) ? -whole : whole; \
        return invalid ? (T)NAN : divides ? times_sign_of(over ? -magnitude : magnitude, a) : a; \
    }
REMAINDER(float, int, uint)
REMAINDER(double, long, ulong)
