// The half, vector and address-space forms of the maths functions, from their scalar float and double forms.
#include "types.h"

// Wide vectors of a long function loop over their lanes, which keeps the program short.
#define LOOPED(n, T, f, parameters, ...) \
    OVERLOAD T##n f parameters { \
        T##n result = 0; \
        for (int i = 0; i < n; i++) result[i] = f(__VA_ARGS__); \
        return result; \
    }
#define NARROW_WIDTHS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__)
#define LONG_1(T, f) \
    NARROW_WIDTHS(LANEWISE_1, T, f, T) LOOPED(8, T, f, (T##8 a), a[i]) LOOPED(16, T, f, (T##16 a), a[i])
#define LONG_2(T, f, B) \
    NARROW_WIDTHS(LANEWISE_2, T, f, T, B) \
    LOOPED(8, T, f, (T##8 a, B##8 b), a[i], b[i]) LOOPED(16, T, f, (T##16 a, B##16 b), a[i], b[i])
#define SHORT_1(T, f) VECTORS_1(T, f, T)

#define OF_ONE(f, VECTORS) \
    OVERLOAD half f(half a) { return f((float)a); } \
    FLOAT_TYPES(VECTORS, f)
#define OF_TWO(f) \
    OVERLOAD half f(half a, half b) { return f((float)a, (float)b); } \
    LONG_2(half, f, half) LONG_2(float, f, float) LONG_2(double, f, double)
#define OF_ONE_AND_INT(f) \
    OVERLOAD half f(half a, int b) { return f((float)a, b); } \
    FLOAT_TYPES(LONG_2, f, int)

OF_ONE(exp, SHORT_1)
OF_ONE(exp2, SHORT_1)
OF_ONE(exp10, SHORT_1)
OF_ONE(log, SHORT_1)
OF_ONE(log2, SHORT_1)
OF_ONE(log10, SHORT_1)
OF_ONE(acos, LONG_1)
OF_ONE(acosh, LONG_1)
OF_ONE(acospi, LONG_1)
OF_ONE(asin, LONG_1)
OF_ONE(asinh, LONG_1)
OF_ONE(asinpi, LONG_1)
OF_ONE(atan, LONG_1)
OF_ONE(atanh, LONG_1)
OF_ONE(atanpi, LONG_1)
OF_ONE(cbrt, LONG_1)
OF_ONE(cos, LONG_1)
OF_ONE(cosh, LONG_1)
OF_ONE(cospi, LONG_1)
OF_ONE(erf, LONG_1)
OF_ONE(erfc, LONG_1)
OF_ONE(expm1, LONG_1)
OF_ONE(lgamma, LONG_1)
OF_ONE(log1p, LONG_1)
OF_ONE(sin, LONG_1)
OF_ONE(sinh, LONG_1)
OF_ONE(sinpi, LONG_1)
OF_ONE(tan, LONG_1)
OF_ONE(tanh, LONG_1)
OF_ONE(tanpi, LONG_1)
OF_ONE(tgamma, LONG_1)
OF_TWO(atan2)
OF_TWO(atan2pi)
OF_TWO(fmod)
OF_TWO(hypot)
OF_TWO(pow)
OF_TWO(powr)
OF_TWO(remainder)
OF_ONE_AND_INT(pown)
OF_ONE_AND_INT(rootn)

// ---- Functions with a second result, of type P. All forms call the scalar one with a private pointer.
#define PARAMETERS_1(T) T a
#define PARAMETERS_2(T) T a, T b
#define ARGUMENTS_1(lane) a lane
#define ARGUMENTS_2(lane) a lane, b lane

#define THROUGH_PRIVATE(space, T, P, f, count) \
    OVERLOAD T f(PARAMETERS_##count(T), space P *out) { \
        P second; \
        T first = f(ARGUMENTS_##count(), &second); \
        *out = second; \
        return first; \
    }
#define IN_ALL_SPACES(n, T, P, f, count) SHARED_SPACES(THROUGH_PRIVATE, T##n, P##n, f, count)

#define LANES_WITH_OUTPUT(n, T, P, f, count, unrolled) \
    OVERLOAD T##n f(PARAMETERS_##count(T##n), private P##n *out) { \
        T##n first = 0; \
        P##n seconds = 0; \
        __attribute__((opencl_unroll_hint(n <= unrolled ? n : 1))) for (int i = 0; i < n; i++) { \
            P second; \
            first[i] = f(ARGUMENTS_##count([i]), &second); \
            seconds[i] = second; \
        } \
        *out = seconds; \
        return first; \
    }

#define WITH_OUTPUT(T, P, f, count, unrolled) \
    OVERLOAD T f(PARAMETERS_##count(T), private P *out); \
    VECTOR_WIDTHS(LANES_WITH_OUTPUT, T, P, f, count, unrolled) \
    WIDTHS(IN_ALL_SPACES, T, P, f, count)

#define ALL_WITH_OUTPUT(T, ...) \
    WITH_OUTPUT(T, T, fract, 1, 16) \
    WITH_OUTPUT(T, T, modf, 1, 16) \
    WITH_OUTPUT(T, int, frexp, 1, 16) \
    WITH_OUTPUT(T, T, sincos, 1, 4) \
    WITH_OUTPUT(T, int, lgamma_r, 1, 4) \
    WITH_OUTPUT(T, int, remquo, 2, 4)
FLOAT_TYPES(ALL_WITH_OUTPUT)

OVERLOAD half lgamma_r(half x, private int *sign) { return lgamma_r((float)x, sign); }
OVERLOAD half remquo(half a, half b, private int *quotient) { return remquo((float)a, (float)b, quotient); }

OVERLOAD half sincos(half x, private half *cosine) {
    float wide, sine = sincos((float)x, &wide);
    *cosine = wide;
    return sine;
}
