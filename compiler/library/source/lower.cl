// What the compiler puts in place of LLVM's floating-point operations.
#include "exact.h"

#define LOWER(name, width) __scoria_lower_##name##_f##width

#define INSTRUCTION(T, width, name, number) \
    T LOWER(name, width)(T x) { return __scoria_glsl(number, x); }
#define COMPARES_DENORMALS_AS_ZERO \
    (__scoria_device(DEVICE_COMPARES_DENORMALS_AS_ZERO) && !__scoria_device(DEVICE_KEEPS_DENORMALS))
#define EXTREME(T, width, name, number) \
    T LOWER(name, width)(T a, T b) { \
        T result = __scoria_glsl(number, a, b); \
        return width == 32 && COMPARES_DENORMALS_AS_ZERO ? flushed(result) : result; \
    }
#define BUILT_IN_1(T, width, name) \
    T LOWER(name, width)(T x) { return name(x); }
#define BUILT_IN_2(T, width, name, built_in, B) \
    T LOWER(name, width)(T a, B b) { return built_in(a, b); }

// Out of the optimiser's sight, which would turn the arithmetic on these bits back into the operation being lowered.
#define HIDDEN_BITS(x) __scoria_op_bits(OP_BITCAST, x)

HELPER half towards_zero(half x) { return __scoria_glsl(GLSL_TRUNC, x); }
HELPER half to_even(half x) { return __scoria_glsl(GLSL_ROUND_EVEN, x); }
HELPER float towards_zero(float x) { return __scoria_glsl(GLSL_TRUNC, x); }
HELPER float to_even(float x) { return __scoria_glsl(GLSL_ROUND_EVEN, x); }

HELPER double towards_zero(double x) {
    if (!__scoria_device(DEVICE_ROUNDS_FP64_WRONGLY)) return __scoria_glsl(GLSL_TRUNC, x);
    return copysign(floor(absolute(x)), x);
}
HELPER double to_even(double x) {
    if (!__scoria_device(DEVICE_ROUNDS_FP64_WRONGLY)) return __scoria_glsl(GLSL_ROUND_EVEN, x);
    return absolute(x) < 0x1p52 ? copysign(absolute(x) + 0x1p52 - 0x1p52, x) : x;
}

#define OPERATIONS(T, width) \
    INSTRUCTION(T, width, fabs, GLSL_ABS) \
    INSTRUCTION(T, width, floor, GLSL_FLOOR) \
    INSTRUCTION(T, width, ceil, GLSL_CEIL) \
    T LOWER(trunc, width)(T x) { return towards_zero(x); } \
    T LOWER(rint, width)(T x) { return to_even(x); } \
    T LOWER(nearbyint, width)(T x) { return to_even(x); } \
    T LOWER(roundeven, width)(T x) { return to_even(x); } \
    EXTREME(T, width, minnum, GLSL_N_MIN) \
    EXTREME(T, width, maxnum, GLSL_N_MAX) \
    EXTREME(T, width, minimumnum, GLSL_N_MIN) \
    EXTREME(T, width, maximumnum, GLSL_N_MAX) \
    BUILT_IN_1(T, width, round) \
    BUILT_IN_1(T, width, sin) \
    BUILT_IN_1(T, width, cos) \
    BUILT_IN_1(T, width, tan) \
    BUILT_IN_1(T, width, asin) \
    BUILT_IN_1(T, width, acos) \
    BUILT_IN_1(T, width, atan) \
    BUILT_IN_1(T, width, sinh) \
    BUILT_IN_1(T, width, cosh) \
    BUILT_IN_1(T, width, tanh) \
    BUILT_IN_1(T, width, exp) \
    BUILT_IN_1(T, width, exp2) \
    BUILT_IN_1(T, width, exp10) \
    BUILT_IN_1(T, width, log) \
    BUILT_IN_1(T, width, log2) \
    BUILT_IN_1(T, width, log10) \
    BUILT_IN_2(T, width, atan2, atan2, T) \
    BUILT_IN_2(T, width, pow, pow, T) \
    BUILT_IN_2(T, width, frem, fmod, T) \
    BUILT_IN_2(T, width, powi, pown, int) \
    BUILT_IN_2(T, width, ldexp, ldexp, int) \
    T LOWER(canonicalize, width)(T x) { return x; } \
    T LOWER(minimum, width)(T a, T b) { \
        return a != a || a < b ? a : a == b ? FROM_BITS(T, bits_of(a) | bits_of(b)) : b; \
    } \
    T LOWER(maximum, width)(T a, T b) { return -LOWER(minimum, width)(-a, -b); } \
    T LOWER(copysign, width)(T x, T sign) { \
        return FROM_BITS(T, (HIDDEN_BITS(x) & (SIGN_BIT(T) - 1)) | (HIDDEN_BITS(sign) & SIGN_BIT(T))); \
    } \
    T LOWER(frexp_fraction, width)(T x) { \
        int exponent; \
        return frexp(x, &exponent); \
    } \
    int LOWER(frexp_exponent, width)(T x) { \
        int exponent; \
        frexp(x, &exponent); \
        return exponent; \
    } \
    /* `ranks` has a bit for each class of one sign, from zero upwards. It is constant, so this is one comparison */ \
    /* for each edge between a class that is in and one that is out. */ \
    HELPER bool has_rank(T x, uint ranks) { \
        UNSIGNED(T) magnitude = HIDDEN_BITS(x) & (SIGN_BIT(T) - 1), quiet = SMALLEST_NORMAL_BITS(T) / 2; \
        uint edges = ranks ^ ranks << 1; \
        return (bool)(edges & 1) ^ ((bool)(edges & 2) & magnitude != 0) ^ \
               ((bool)(edges & 4) & magnitude >= SMALLEST_NORMAL_BITS(T)) ^ \
               ((bool)(edges & 8) & magnitude >= INFINITY_BITS(T)) ^ \
               ((bool)(edges & 16) & magnitude > INFINITY_BITS(T)) ^ \
               ((bool)(edges & 32) & magnitude >= (INFINITY_BITS(T) | quiet)); \
    } \
    bool LOWER(is_fpclass, width)(T x, uint classes) { \
        /* LLVM has a bit for each class: the two NaNs, then all the others from -infinity upwards. */ \
        uint nans = (classes & 3) << 4, positive = classes >> 6 | nans; \
        uint negative = (classes >> 5 & 1) | (classes >> 3 & 2) | (classes >> 1 & 4) | (classes << 1 & 8) | nans; \
        bool if_positive = has_rank(x, positive), if_negative = has_rank(x, negative); \
        return HIDDEN_BITS(x) & SIGN_BIT(T) ? if_negative : if_positive; \
    }
OPERATIONS(half, 16)
OPERATIONS(float, 32)
OPERATIONS(double, 64)

half LOWER(fma, 16)(half a, half b, half c) {
    return __scoria_device(DEVICE_FUSED_FMA16) ? __scoria_glsl(GLSL_FMA, a, b, c) : __scoria_widened_fma(a, b, c);
}

float LOWER(fma, 32)(float a, float b, float c) {
    if (__scoria_device(DEVICE_FUSED_FMA32)) return __scoria_glsl(GLSL_FMA, a, b, c);
    return __scoria_device(DEVICE_FP64) ? __scoria_widened_fma(a, b, c) : __scoria_integer_fma(a, b, c);
}

double LOWER(fma, 64)(double a, double b, double c) {
    return __scoria_device(DEVICE_FUSED_FMA64) ? __scoria_glsl(GLSL_FMA, a, b, c) : __scoria_integer_fma(a, b, c);
}

float LOWER(fdiv_fast, 32)(float a, float b) { return __scoria_op(OP_F_DIV, a, b); }

// Hardware multiplies by the reciprocal, which is zero for a divisor above 2^126, and may be infinite for a denormal.
float LOWER(fdiv, 32)(float a, float b) {
    float size = __scoria_glsl(GLSL_ABS, b), scale = size > 0x1p126f ? 0.25f : 1.0f;
    if (!SCALES_DENORMALS(DEVICE_DIVIDES_DENORMALS)) return __scoria_op(OP_F_DIV, a * scale, b * scale);
    if (size < FLT_MIN) scale = 0x1p24f;
    return a * scale * __scoria_op(OP_F_DIV, 1.0f, b * scale);
}

float LOWER(fdiv_exact, 32)(float a, float b) { return __scoria_exact_divide(a, b); }
half LOWER(fdiv, 16)(half a, half b) { return (half)__scoria_op(OP_F_DIV, (float)a, (float)b); }

float LOWER(sqrt, 32)(float x) {
    bool is_lifted = SCALES_DENORMALS(DEVICE_ROOTS_OF_DENORMALS) && x < FLT_MIN;
    float root = __scoria_glsl(GLSL_SQRT, is_lifted ? x * 0x1p24f : x);
    return is_lifted ? root * 0x1p-12f : root;
}

INSTRUCTION(float, 32, sqrt_normal, GLSL_SQRT)
float LOWER(sqrt_exact, 32)(float x) { return __scoria_exact_sqrt(x); }
half LOWER(sqrt, 16)(half x) { return (half)__scoria_glsl(GLSL_SQRT, (float)x); }

PURE half __scoria_op_narrow(uint opcode, float x);

half __scoria_lower_fptrunc_f32_f16(float x) {
    return __scoria_device(DEVICE_ROUNDS_FP16_TO_EVEN) ? __scoria_op_narrow(OP_F_CONVERT, x)
                                                       : AS(half, half_bits(x, TO_EVEN));
}

half __scoria_lower_fptrunc_f64_f16(double x) { return AS(half, half_bits(x, TO_EVEN)); }

// A float holds every integer in the range of half exactly.
#define INTEGER_TO_HALF(T, width) \
    half __scoria_lower_sitofp_i##width##_f16(T x) { return __scoria_lower_fptrunc_f32_f16((float)x); } \
    half __scoria_lower_uitofp_i##width##_f16(u##T x) { return __scoria_lower_fptrunc_f32_f16((float)x); }
INTEGER_TO_HALF(short, 16)
INTEGER_TO_HALF(int, 32)
INTEGER_TO_HALF(long, 64)
