// Conversions to integers.
#include "conversion.h"

#define HIGHEST(T) ((T)((UNSIGNED(T))-1 >> ((T)-1 < 0)))
#define LOWEST(T) ((T)~HIGHEST(T))

// ---- From integers, where the rounding mode means nothing.
#define SATURATED(To, From, a) \
    ((long)LOWEST(From) < (long)LOWEST(To) && a < (From)LOWEST(To) ? LOWEST(To) \
     : (ulong)HIGHEST(From) > HIGHEST(To) && a > (From)HIGHEST(To) ? HIGHEST(To) \
                                                                   : (To)a)

#define SYNONYMS(suffix, n, To, From) \
    OVERLOAD To##n convert_##To##n##suffix(From##n a) { return convert_##To##n(a); } \
    OVERLOAD To##n convert_##To##n##_sat##suffix(From##n a) { return convert_##To##n##_sat(a); }
#define ALL_SYNONYMS(...) \
    SYNONYMS(_rte, __VA_ARGS__) SYNONYMS(_rtz, __VA_ARGS__) SYNONYMS(_rtp, __VA_ARGS__) SYNONYMS(_rtn, __VA_ARGS__)
#define CAST(n, To, From) \
    OVERLOAD To##n convert_##To##n(From##n a) { return __builtin_convertvector(a, To##n); }

#define FROM_INTEGER(From, To) \
    OVERLOAD To convert_##To(From a) { return a; } \
    VECTOR_WIDTHS(CAST, To, From) \
    CONVERSION(To, From, _sat, SATURATED(To, From, a)) \
    WIDTHS(ALL_SYNONYMS, To, From)

// ---- From floating point. A cast truncates by itself.
#define ROUNDED(a, rounding) \
    (rounding == TO_EVEN ? rint(a) : rounding == TO_POSITIVE ? ceil(a) : rounding == TO_NEGATIVE ? floor(a) : a)

// Where F holds the limits exactly, clamping is quickest. fmax turns NaN into the lower limit.
#define SATURATE(To, F) \
    HELPER To saturate_##To(F x) { \
        F above_lowest = fmax(x, (F)LOWEST(To)); \
        To result = BITS_OF(To) <= FRACTION_BITS(F) ? (To)fmin(above_lowest, (F)HIGHEST(To)) \
                    : x >= (F)HIGHEST(To)           ? HIGHEST(To) \
                                                    : (To)above_lowest; \
        return LOWEST(To) < 0 && x != x ? 0 : result; \
    }

#define FROM_FLOAT(suffix, rounding, To, From, F) \
    CONVERSION(To, From, suffix, (To)ROUNDED((F)a, rounding)) \
    CONVERSION(To, From, _sat##suffix, saturate_##To(ROUNDED((F)a, rounding)))

#define TO(To) \
    SATURATE(To, float) \
    SATURATE(To, double) \
    INTEGER_TYPES(FROM_INTEGER, To) \
    ROUNDINGS(FROM_FLOAT, TO_ZERO, To, half, float) \
    ROUNDINGS(FROM_FLOAT, TO_ZERO, To, float, float) \
    ROUNDINGS(FROM_FLOAT, TO_ZERO, To, double, double)
TO(char)
TO(uchar)
TO(short)
TO(ushort)
TO(int)
TO(uint)
TO(long)
TO(ulong)
