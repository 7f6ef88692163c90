// fp64 division and square roots: Newton's steps from an fp32 estimate, which is quicker than drivers' own sequences.
// They need a fused fma and operands of moderate size. The others go to the hardware where it is exact.
#include "maths.h"

HELPER uint high_word(double x) { return bits_of(x) >> 32; }
HELPER double from_high_word(uint high) { return as_double((uint2)(0, high)); }
HELPER double fused(double a, double b, double c) { return __scoria_glsl(GLSL_FMA, a, b, c); }
HELPER double halved(double x) { return as_double((uint2)((uint)bits_of(x), high_word(x) - (1 << 20))); }

// Between 2^-500 and 2^500, where no step overflows or underflows.
HELPER bool is_moderate(double x) { return high_word(x) * 2 - ((BIAS(double) - 500) << 21) < 1000 << 21; }

// Between 2^-120 and 2^120, where a float can stand for the number and its reciprocal.
HELPER bool fits_float(double x) { return high_word(x) * 2 - ((BIAS(double) - 120) << 21) < 240 << 21; }
HELPER bool is_positive_and_fits_float(double x) { return high_word(x) - ((BIAS(double) - 120) << 20) < 240 << 20; }

// Conversions that drop the sign and all but 20 bits of the fraction. Each is one instruction.
#define REBIAS ((BIAS(double) - BIAS(float)) << 20)
HELPER float roughly(double x) { return as_float((high_word(x) - REBIAS) << 3); }
HELPER uint high_word_of(float x) { return (bits_of(x) >> 3) + REBIAS; }

// Correctly rounded, unless every bit of the significand is set (Markstein).
HELPER double reciprocal(double x) {
    // Where denormals are kept, a driver scales a divisor first, but not the operand of a root.
    float root = native_rsqrt(roughly(x));
    double y = from_high_word(high_word_of(root * root) | high_word(x) & SIGN_BIT(float));
    double error = fused(-x, y, 1);
    y = fused(y, fused(error, error, error), y);
    return fused(y, fused(-x, y, 1), y);
}

// One step of the third order.
HELPER double inverse_root(double x) {
    double y = from_high_word(high_word_of(native_rsqrt(roughly(x)))), error = mad(x, -(y * y), 1.0);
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
    if (RARELY(!FUSED | !is_moderate(a) | !fits_float(b) | (uint)bits_of(b) == UINT_MAX))
        result = rare_quotient(a, b);
    return result;
}

double __scoria_lower_sqrt_f64(double x) {
    double inverse = inverse_root(x), root = x * inverse, result = fused(fused(-root, root, x), halved(inverse), root);
    if (RARELY(!FUSED | !is_positive_and_fits_float(x))) result = rare_root(x);
    return result;
}

OVERLOAD double rsqrt(double x) { return RARELY(!is_positive_and_fits_float(x)) ? 1 / sqrt(x) : inverse_root(x); }
