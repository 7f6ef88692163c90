// The common and geometric functions.
#include "float_format.h"

#define WITH_SCALARS(n, T) \
    WITH_SCALAR_SECOND(n, min, T, T) \
    WITH_SCALAR_SECOND(n, max, T, T) \
    OVERLOAD T##n clamp(T##n x, T low, T high) { return clamp(x, (T##n)low, (T##n)high); } \
    OVERLOAD T##n mix(T##n a, T##n b, T weight) { return mix(a, b, (T##n)weight); } \
    OVERLOAD T##n step(T edge, T##n x) { return step((T##n)edge, x); } \
    OVERLOAD T##n smoothstep(T low, T high, T##n x) { return smoothstep((T##n)low, (T##n)high, x); }

// W is the type to calculate in.
#define COMMON(T, W) \
    HELPER T hermite(T low, T high, T x) { \
        W t = clamp(((W)x - low) / ((W)high - low), (W)0, (W)1); \
        return t * t * mad(t, (W)-2, (W)3); \
    } \
    BINARY(T, min, fmin(a, b)) \
    BINARY(T, max, fmax(a, b)) \
    TERNARY(T, clamp, fmin(fmax(a, b), c)) \
    TERNARY(T, mix, mad((W)b - a, (W)c, (W)a)) \
    BINARY(T, step, b < a ? 0 : 1) \
    TERNARY(T, smoothstep, hermite(a, b, c)) \
    UNARY(T, sign, a != a ? 0 : copysign(a == 0 ? (T)0 : (T)1, a)) \
    UNARY(T, degrees, (W)(180 / M_PI) * a) \
    UNARY(T, radians, (W)(M_PI / 180) * a) \
    VECTOR_WIDTHS(WITH_SCALARS, T)
COMMON(half, float)
COMMON(float, float)
COMMON(double, double)

#define PRODUCTS(T, ...) \
    OVERLOAD T dot(T a, T b) { return a * b; } \
    OVERLOAD T dot(T##2 a, T##2 b) { return mad(a.y, b.y, a.x * b.x); } \
    OVERLOAD T dot(T##3 a, T##3 b) { return mad(a.z, b.z, dot(a.xy, b.xy)); } \
    OVERLOAD T dot(T##4 a, T##4 b) { return mad(a.w, b.w, dot(a.xyz, b.xyz)); } \
    OVERLOAD T##3 cross(T##3 a, T##3 b) { return mad(a.yzx, b.zxy, -(a.zxy * b.yzx)); } \
    OVERLOAD T##4 cross(T##4 a, T##4 b) { return (T##4)(cross(a.xyz, b.xyz), 0); } \
    OVERLOAD T length(T p) { return absolute(p); } \
    OVERLOAD T distance(T a, T b) { return absolute(a - b); } \
    OVERLOAD T normalize(T p) { return absolute(p) > 0 ? copysign((T)1, p) : p; }
FLOAT_TYPES(PRODUCTS)

// Where the sum of squares would overflow or lose bits, the vector is scaled by 2^±shift first.
#define LENGTHS(n, T, least_square, shift) \
    HELPER bool needs_scaling(T##n p) { return RARELY(dot(p, p) < least_square | dot(p, p) == INFINITY); } \
    HELPER int scaling(T##n p) { return dot(p, p) < 1 ? shift : -shift; } \
    OVERLOAD T length(T##n p) { \
        if (!needs_scaling(p)) return sqrt(dot(p, p)); \
        T##n scaled = p * POWER_OF_TWO(T, scaling(p)); \
        return sqrt(dot(scaled, scaled)) * POWER_OF_TWO(T, -scaling(p)); \
    } \
    OVERLOAD T distance(T##n a, T##n b) { return length(a - b); } \
    OVERLOAD T##n normalize(T##n p) { \
        if (!needs_scaling(p)) return p * rsqrt(dot(p, p)); \
        T##n scaled = p * POWER_OF_TWO(T, scaling(p)); \
        T square = dot(scaled, scaled), half_way = POWER_OF_TWO(T, -shift / 2); \
        if (square == INFINITY) { \
            p = copysign(isinf(p) ? (T##n)1 : (T##n)0, p); \
            return p * rsqrt(dot(p, p)); \
        } \
        /* Scaling down loses the small components, which the result still has room for. */ \
        return square == 0 ? p : scaling(p) > 0 ? scaled * rsqrt(square) : p * (rsqrt(square) * half_way) * half_way; \
    }

#define FAST(n) \
    OVERLOAD float fast_length(float##n p) { return half_sqrt(dot(p, p)); } \
    OVERLOAD float fast_distance(float##n a, float##n b) { return fast_length(a - b); } \
    OVERLOAD float##n fast_normalize(float##n p) { return p * (dot(p, p) == 0 ? 1 : half_rsqrt(dot(p, p))); }

#define GEOMETRIC(n) \
    LENGTHS(n, float, 0x1p-100f, 90) \
    LENGTHS(n, double, 0x1p-960, 600) \
    FAST(n) \
    OVERLOAD half length(half##n p) { return length(convert_float##n(p)); } \
    OVERLOAD half distance(half##n a, half##n b) { return distance(convert_float##n(a), convert_float##n(b)); } \
    OVERLOAD half##n normalize(half##n p) { return convert_half##n(normalize(convert_float##n(p))); }
FAST()
GEOMETRIC(2)
GEOMETRIC(3)
GEOMETRIC(4)
