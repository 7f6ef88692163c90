// What the conversions share.
#pragma once

#include "float_format.h"

// M(suffix, rounding, ...) for each way to name a rounding mode.
#define ROUNDINGS(M, by_default, ...) \
    M(, by_default, __VA_ARGS__) \
    M(_rte, TO_EVEN, __VA_ARGS__) \
    M(_rtz, TO_ZERO, __VA_ARGS__) \
    M(_rtp, TO_POSITIVE, __VA_ARGS__) \
    M(_rtn, TO_NEGATIVE, __VA_ARGS__)

#define CONVERT_LANES(n, To, From, suffix) \
    OVERLOAD To##n convert_##To##n##suffix(From##n a) { return (To##n)(LANES(n, CALL_V, convert_##To##suffix)); }
#define CONVERSION(To, From, suffix, result) \
    OVERLOAD To convert_##To##suffix(From a) { return result; } \
    VECTOR_WIDTHS(CONVERT_LANES, To, From, suffix)
