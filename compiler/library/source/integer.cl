// The integer functions, cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
#include "spirv.h"

#define CLAMP_TO_SCALARS(n, T) \
    OVERLOAD T##n clamp(T##n x, T low, T high) { return clamp(x, (T##n)low, (T##n)high); }

#define FUNCTIONS(T, U) \
    BINARY(T, min, a < b ? a : b) \
    BINARY(T, max, a > b ? a : b) \
    TERNARY(T, clamp, min(max(a, b), c)) \
    VECTOR_WIDTHS(WITH_SCALAR_SECOND, min, T, T) \
    VECTOR_WIDTHS(WITH_SCALAR_SECOND, max, T, T) \
    VECTOR_WIDTHS(CLAMP_TO_SCALARS, T) \
    BINARY(T, add_sat, __builtin_elementwise_add_sat(a, b)) \
    BINARY(T, sub_sat, __builtin_elementwise_sub_sat(a, b)) \
    BINARY(T, hadd, (a & b) + ((a ^ b) >> 1)) \
    BINARY(T, rhadd, (a | b) - ((a ^ b) >> 1)) \
    UNARY(T, clz, __builtin_clzg((U)a, BITS_OF(T))) \
    UNARY(T, ctz, __builtin_ctzg((U)a, BITS_OF(T))) \
    UNARY(T, popcount, __builtin_popcountg((U)a)) \
    UNARY(T, bit_reverse, __builtin_elementwise_bitreverse(a)) \
    BINARY(T, rotate, __builtin_elementwise_fshl(a, a, b)) \
    TERNARY(T, mad_hi, (U)mul_hi(a, b) + (U)c) \
    OVERLOAD U abs(T a) { return a < 0 ? -(U)a : (U)a; } \
    OVERLOAD U abs_diff(T a, T b) { return a < b ? (U)b - (U)a : (U)a - (U)b; } \
    VECTORS_1(U, abs, T) \
    VECTORS_2(U, abs_diff, T, T)
#define FUNCTIONS_OF(T, ...) FUNCTIONS(T, UNSIGNED(T))
INTEGER_TYPES(FUNCTIONS_OF)

// The functions whose exact result fits the type W of twice the size.
#define WIDENING(T, W, low, high) \
    BINARY(T, mul_hi, (W)a * (W)b >> BITS_OF(T)) \
    TERNARY(T, mad_sat, clamp((W)((W)a * (W)b + (W)c), (W)low, (W)high)) \
    OVERLOAD W upsample(T a, UNSIGNED(T) b) { return (UNSIGNED(W))a << BITS_OF(T) | b; } \
    VECTORS_2(W, upsample, T, UNSIGNED(T))
WIDENING(char, short, CHAR_MIN, CHAR_MAX)
WIDENING(uchar, ushort, 0, UCHAR_MAX)
WIDENING(short, int, SHRT_MIN, SHRT_MAX)
WIDENING(ushort, uint, 0, USHRT_MAX)
WIDENING(int, long, INT_MIN, INT_MAX)
WIDENING(uint, ulong, 0, UINT_MAX)

HELPER ulong high_product(ulong a, ulong b) {
    ulong a0 = (uint)a, a1 = a >> 32, b0 = (uint)b, b1 = b >> 32;
    ulong first = a1 * b0 + (a0 * b0 >> 32), second = a0 * b1 + (uint)first;
    return a1 * b1 + (first >> 32) + (second >> 32);
}

HELPER long saturated_mad(long a, long b, long c) {
    ulong low = (ulong)a * b + c;
    long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    return high == (long)low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
}

BINARY(ulong, mul_hi, high_product(a, b))
BINARY(long, mul_hi, mul_hi((ulong)a, (ulong)b) - (a >> 63 & b) - (b >> 63 & a))
TERNARY(ulong, mad_sat, mul_hi(a, b) ? ULONG_MAX : add_sat(a * b, c))
TERNARY(long, mad_sat, saturated_mad(a, b, c))

// The result is the implementation's choice when an operand needs more than 24 bits.
#define PRODUCTS_24(T) \
    BINARY(T, mul24, (uint)a * b) \
    TERNARY(T, mad24, (uint)a * b + c)
PRODUCTS_24(int)
PRODUCTS_24(uint)

// ---- Bit fields. The field may be as wide as the type, or empty.
#define BIT_FIELDS(n, T, S, U) \
    OVERLOAD T##n bitfield_insert(T##n base, T##n insert, uint offset, uint count) { \
        T mask = count == 0 ? 0 : (U)~(U)0 >> (BITS_OF(T) - count) << offset; \
        return (base & (T)~mask) | (AS(T##n, (U##n)(AS(U##n, insert) << offset)) & mask); \
    } \
    BIT_FIELD_EXTRACT(bitfield_extract_signed, S##n, U##n, T##n, BITS_OF(T)) \
    BIT_FIELD_EXTRACT(bitfield_extract_unsigned, U##n, U##n, T##n, BITS_OF(T))
#define BIT_FIELD_EXTRACT(name, R, U, T, bits) \
    OVERLOAD R name(T base, uint offset, uint count) { \
        return count == 0 ? (R)0 : AS(R, (U)(AS(U, base) << (bits - offset - count))) >> (bits - count); \
    }
#define BIT_FIELDS_OF(T, ...) WIDTHS(BIT_FIELDS, T, SIGNED(T), UNSIGNED(T))
INTEGER_TYPES(BIT_FIELDS_OF)

// ---- Dot products of four bytes.
OVERLOAD PURE uint __scoria_op(uint opcode, uint a, uint b, uint packed_format);

#define DOT_PRODUCT(R, signs, A, B, instruction) \
    OVERLOAD R dot(A##4 a, B##4 b) { \
        if (__scoria_device(DEVICE_INTEGER_DOT_PRODUCT)) return instruction; \
        return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; \
    } \
    OVERLOAD R dot_acc_sat(A##4 a, B##4 b, R sum) { return add_sat(dot(a, b), sum); } \
    OVERLOAD R dot_4x8packed_##signs##_##R(uint a, uint b) { return dot(AS(A##4, a), AS(B##4, b)); } \
    OVERLOAD R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum) { \
        return dot_acc_sat(AS(A##4, a), AS(B##4, b), sum); \
    }
#define PACKED(opcode, a, b) __scoria_op(opcode | LITERAL(2), as_uint(a), as_uint(b), 0)

DOT_PRODUCT(uint, uu, uchar, uchar, PACKED(OP_U_DOT, a, b))
DOT_PRODUCT(int, ss, char, char, PACKED(OP_S_DOT, a, b))
DOT_PRODUCT(int, su, char, uchar, PACKED(OP_SU_DOT, a, b))
DOT_PRODUCT(int, us, uchar, char, PACKED(OP_SU_DOT, b, a))
