// Conversions to floating point. A cast rounds to nearest, and the directed modes are built from exact steps.
#include "conversion.h"

#define FROM_INTEGER(From, To) \
    HELPER To to_##To(From x, Rounding rounding) { \
        if (rounding == TO_EVEN || BITS_OF(From) <= FRACTION_BITS(To)) return x; \
        UNSIGNED(From) magnitude = abs(x); \
        int excess = max(BITS_OF(From) - (int)clz(magnitude) - FRACTION_BITS(To) - 1, 0); \
        UNSIGNED(From) kept = magnitude >> excess << excess; \
        To result = FROM_BITS(To, bits_of((To)kept) + (kept != magnitude & rounds_away_from_zero(rounding, x < 0))); \
        return x < 0 ? -result : result; \
    }
INTEGER_TYPES(FROM_INTEGER, float)
INTEGER_TYPES(FROM_INTEGER, double)

#define EXACT(From, To) \
    HELPER To to_##To(From x, Rounding rounding) { return x; }
EXACT(half, half)
EXACT(half, float)
EXACT(float, float)
FLOAT_TYPES(EXACT, double)

HELPER float to_float(double x, Rounding rounding) {
    float nearest = x;
    if (rounding == TO_EVEN) return nearest;
    double excess = absolute((double)nearest) - absolute(x);
    int step = rounds_away_from_zero(rounding, x < 0) ? excess < 0 : -(excess > 0);
    if (absolute(x) >= FLT_MIN || x != x) return as_float(bits_of(nearest) + step);
    double units = absolute(x) * 0x1p149;
    uint denormal = rounds_away_from_zero(rounding, x < 0) ? ceil(units) : units;
    return as_float(sign_bit_of(nearest) | (MAY_KEEP_DENORMALS(float) ? denormal : denormal & bits_of(FLT_MIN)));
}

// Two roundings in one direction are as good as one. A float is exact wherever an integer is in the range of half.
#define NARROWED(From, W) \
    HELPER half to_half(From x, Rounding rounding) { \
        return rounding == TO_EVEN ? (half)x : AS(half, half_bits(to_##W(x, rounding), rounding)); \
    }
INTEGER_TYPES(NARROWED, float)
NARROWED(float, float)
NARROWED(double, double)

#define WITH_ROUNDING(suffix, rounding, To, From) CONVERSION(To, From, suffix, to_##To(a, rounding))
#define FROM(From, To) ROUNDINGS(WITH_ROUNDING, TO_EVEN, To, From)
ALL_TYPES(FROM, half)
ALL_TYPES(FROM, float)
ALL_TYPES(FROM, double)
