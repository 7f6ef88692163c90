// fp64 division and square roots: Newton's steps from an fp32 estimate, which is quicker than drivers' own sequences.
// They need a fused fma and operands of moderate size. The others go to the hardware where it is exact.
#include "maths.h"

HELPER uint high_word(double x) { return bits_of(x) >> 32; }
HELPER double from_high_word(uint high) { return as_double((uint2)(0, high)); }
HELPER double fused(double a, double b, double c) { return __scoria_glsl(GLSL_FMA, a, b, c); }

// Between 2^-500 and 2^500, where no step overflows or underflows.
HELPER bool is_moderate(double x) { return high_word(x) * 2 - ((BIAS(double) - 500) << 21) < 1000 << 21; }
HELPER bool is_moderate_and_positive(double x) { return high_word(x) - ((BIAS(double) - 500) << 20) < 1000 << 20; }

// Correctly rounded, unless every bit of the significand is set (Markstein).
HELPER double reciprocal(double x) {
    float significand = as_float(high_word(x) << 3 & 0x7fffff | bits_of(1.0f));
    uint estimate = bits_of(hardware_divide(1.0f, significand)) >> 3;
    double y = from_high_word(estimate + 0x77f00000 - (high_word(x) & 0xfff00000)), error = fused(-x, y, 1);
    y = fused(y, fused(error, error, error), y);
    return fused(y, fused(-x, y, 1), y);
}

// One step of the third order.
HELPER double inverse_root(double x) {
    uint even_exponent = (high_word(x) - 0x3ff00000) & 0xffe00000;
    uint estimate = bits_of(rsqrt(as_float((high_word(x) - even_exponent - 0x38000000) << 3))) >> 3;
    double y = from_high_word(estimate + 0x38000000 - ((int)even_exponent >> 1)), error = mad(x, -(y * y), 1.0);
    return mad(y * error, POLYNOMIAL_2(error, 0.5, 0.375), y);
}

#define FUSED __scoria_device(DEVICE_FUSED_FMA64)
#define EXACT __scoria_device(DEVICE_EXACT_FP64_DIVIDE_SQRT)

// Vulkan leaves the special cases open. Handling them also makes a rare path too long for a driver to run it always.
HELPER double rare_quotient(double a, double b) {
    if (!EXACT) return __scoria_exact_divide(a, b);
    return FUSED ? with_division_limits(a, b, __scoria_op(OP_F_DIV, a, b)) : __scoria_op(OP_F_DIV, a, b);
}

HELPER double rare_root(double x) {
    if (!EXACT) return __scoria_exact_sqrt(x);
    return FUSED ? with_root_limits(x, __scoria_glsl(GLSL_SQRT, x)) : __scoria_glsl(GLSL_SQRT, x);
}

double __scoria_lower_fdiv_f64(double a, double b) {
    double inverse = reciprocal(b), quotient = a * inverse, result = fused(fused(-b, quotient, a), inverse, quotient);
    if (RARELY(!FUSED | !is_moderate(a) | !is_moderate(b) | (uint)bits_of(b) == UINT_MAX))
        result = rare_quotient(a, b);
    return result;
}

double __scoria_lower_sqrt_f64(double x) {
    double inverse = inverse_root(x), root = x * inverse, result = fused(fused(-root, root, x), inverse * 0.5, root);
    if (RARELY(!FUSED | !is_moderate_and_positive(x))) result = rare_root(x);
    return result;
}

OVERLOAD double rsqrt(double x) { return RARELY(!is_moderate_and_positive(x)) ? 1 / sqrt(x) : inverse_root(x); }
