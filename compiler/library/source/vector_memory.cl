// vload and vstore. The half forms move bits, so that they work on devices without fp16.
#include "conversion.h"

// Whole vectors, aligned only as their elements are, give the compiler the chance of one wide access.
#define LOOSE(n, T) typedef T##n __attribute__((aligned(sizeof(T)))) loose_##T##n;

#define LOAD(n, T, space) \
    OVERLOAD T##n vload##n(size_t offset, const space T *p) { return *(const space loose_##T##n *)(p + offset * n); }
#define STORE(n, T, space) \
    OVERLOAD void vstore##n(T##n data, size_t offset, space T *p) { *(space loose_##T##n *)(p + offset * n) = data; }
#define EVEN_WIDTHS(M, ...) M(2, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)

#define LOADS(space, T) \
    EVEN_WIDTHS(LOAD, T, space) \
    OVERLOAD T##3 vload3(size_t offset, const space T *p) { \
        p += offset * 3; \
        return (T##3)(p[0], p[1], p[2]); \
    }
#define STORES(space, T) \
    EVEN_WIDTHS(STORE, T, space) \
    OVERLOAD void vstore3(T##3 data, size_t offset, space T *p) { \
        p += offset * 3; \
        p[0] = data.x, p[1] = data.y, p[2] = data.z; \
    }

#define ACCESSES(T, ...) EVEN_WIDTHS(LOOSE, T) LOADS(constant, T) WRITABLE_SPACES(LOADS, T) WRITABLE_SPACES(STORES, T)
ALL_TYPES(ACCESSES)

// ---- The half forms.
PURE float2 __scoria_glsl_unpack(uint number, uint halves);

// These functions must keep denormals, even where arithmetic on half does not.
#define CONVERTS_DENORMALS __scoria_device(DEVICE_CONVERTS_FP16_DENORMALS)

static OVERLOAD float widen(ushort bits) {
    float unpacked = __scoria_glsl_unpack(GLSL_UNPACK_HALF_2X16, bits).x;
    if (CONVERTS_DENORMALS) return unpacked;
    uint magnitude = bits & 0x7fff;
    return magnitude < SMALLEST_NORMAL_BITS(half) ? magnitude * (bits == magnitude ? 0x1p-24f : -0x1p-24f) : unpacked;
}
VECTOR_WIDTHS(static LANEWISE_1, float, widen, ushort)

// A vector of three is aligned as one of four, but its fourth element is not touched.
#define ALIGNED_LOAD(n, space) \
    OVERLOAD float##n vloada_half##n(size_t offset, const space half *p) { \
        return widen(((const space ushort##n *)p)[offset]); \
    }
#define HALF_LOAD(n, space) \
    OVERLOAD float##n vload_half##n(size_t offset, const space half *p) { \
        return widen(vload##n(offset, (const space ushort *)p)); \
    }
#define HALF_LOADS(space, ...) \
    VECTOR_WIDTHS(HALF_LOAD, space) \
    EVEN_WIDTHS(ALIGNED_LOAD, space) \
    OVERLOAD float vload_half(size_t offset, const space half *p) { return widen(((const space ushort *)p)[offset]); } \
    OVERLOAD float3 vloada_half3(size_t offset, const space half *p) { return vload_half3(0, p + offset * 4); }
HALF_LOADS(constant)
WRITABLE_SPACES(HALF_LOADS)

#define ALIGNED_STORE(n, space, T, suffix) \
    OVERLOAD void vstorea_half##n##suffix(T##n data, size_t offset, space half *p) { \
        ((space ushort##n *)p)[offset] = narrow##suffix(data); \
    }
#define HALF_STORE(n, space, T, suffix) \
    OVERLOAD void vstore_half##n##suffix(T##n data, size_t offset, space half *p) { \
        vstore##n(narrow##suffix(data), offset, (space ushort *)p); \
    }
#define HALF_STORES_IN(space, T, suffix) \
    VECTOR_WIDTHS(HALF_STORE, space, T, suffix) \
    EVEN_WIDTHS(ALIGNED_STORE, space, T, suffix) \
    OVERLOAD void vstore_half##suffix(T data, size_t offset, space half *p) { \
        ((space ushort *)p)[offset] = narrow##suffix(data); \
    } \
    OVERLOAD void vstorea_half3##suffix(T##3 data, size_t offset, space half *p) { \
        vstore_half3##suffix(data, 0, p + offset * 4); \
    }
#define HALF_STORES(suffix, rounding, T) \
    static OVERLOAD ushort narrow##suffix(T x) { return NARROWED(x, rounding); } \
    VECTOR_WIDTHS(static LANEWISE_1, ushort, narrow##suffix, T) \
    WRITABLE_SPACES(HALF_STORES_IN, T, suffix)
#define NARROWED(x, rounding) \
    (rounding == TO_EVEN && __scoria_device(DEVICE_FP16) && CONVERTS_DENORMALS ? as_ushort((half)x) \
                                                                               : half_bits(x, rounding))
ROUNDINGS(HALF_STORES, TO_EVEN, float)
ROUNDINGS(HALF_STORES, TO_EVEN, double)
