// Images. Linear filtering is the hardware's, on a GPU. All else is arithmetic and texel fetches, because Vulkan's
// unnormalised samplers serve neither arrays, 3D images nor most addressing modes.
#include "intrinsics.h"

#define ADDRESS_MODE 0xE

// An image, and what its type says of it: the number of axes, whether a layer follows them, and whether a read gives
// the channels as they are stored. Vulkan makes a colour of them only for a read-only image that is not a buffer.
typedef struct {
    ulong bits;
    uint axes;
    bool layered;
    bool raw;
} Image;

// A texel of an image. If the coordinates missed the image, it is the nearest one and `outside` is set.
typedef struct {
    int4 at;
    bool outside;
} Texel;

static int property(Image image, uint which) { return __scoria_image_property(image.bits, which); }

// The size along one coordinate.
static int extent(Image image, uint axis) {
    if (axis >= image.axes) return axis == image.axes && image.layered ? property(image, IMAGE_LAYERS) : 1;
    return axis == 0 ? property(image, IMAGE_WIDTH) : axis == 1 ? property(image, IMAGE_HEIGHT)
                                                                : property(image, IMAGE_DEPTH);
}

static int4 extents(Image image) { return (int4)(extent(image, 0), extent(image, 1), extent(image, 2), 1); }

static OVERLOAD int4 widen(int x) { return (int4)(x, 0, 0, 0); }
static OVERLOAD int4 widen(int2 at) { return (int4)(at, 0, 0); }
static OVERLOAD int4 widen(int4 at) { return (int4)(at.xyz, 0); }
static OVERLOAD float4 widen(float x) { return (float4)(x, 0, 0, 0); }
static OVERLOAD float4 widen(float2 at) { return (float4)(at, 0, 0); }
static OVERLOAD float4 widen(float4 at) { return (float4)(at.xyz, 0); }

// Whether `at` is off the image on one of its first `axes` coordinates.
static bool misses(Image image, int4 at, uint axes) {
    uint4 index = as_uint4(at), size = as_uint4(extents(image));
    return index.x >= size.x || (axes > 1 && index.y >= size.y) || (axes > 2 && index.z >= size.z);
}

// A layer out of range is clamped, and never gives the border.
static OVERLOAD Texel nearest(Image image, uint sampler, int4 at) {
    return (Texel){clamp(at, (int4)0, extents(image) - 1), misses(image, at, image.axes)};
}

// One coordinate in texels, by the formulas of the OpenCL specification's "Addressing and Filter Modes".
static float unnormalise(Image image, uint sampler, uint axis, float s) {
    if (axis >= image.axes) return axis == image.axes && image.layered ? rint(s) : 0;
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return s;
    if ((sampler & ADDRESS_MODE) == CLK_ADDRESS_REPEAT) s -= floor(s);
    if ((sampler & ADDRESS_MODE) == CLK_ADDRESS_MIRRORED_REPEAT) s = fabs(s - 2 * rint(0.5f * s));
    return s * extent(image, axis);
}

// The index of the texel that is `next` texels after the one at `u`.
static int texel_index(Image image, uint sampler, uint axis, float u, int next) {
    // The bounds keep huge values and NaN from the conversion.
    int index = (int)fmin(fmax(floor(u), -2.0f), 0x1p30f) + next, size = extent(image, axis);
    if (axis >= image.axes || (sampler & ADDRESS_MODE) != CLK_ADDRESS_REPEAT) return index;
    return index < 0 ? index + size : index >= size ? index - size : index;
}

#define EACH_AXIS(T, expression) (T##4)(expression(0), expression(1), expression(2), 0)

static OVERLOAD Texel nearest(Image image, uint sampler, float4 at) {
#define NEAREST(axis) texel_index(image, sampler, axis, unnormalise(image, sampler, axis, at[axis]), 0)
    return nearest(image, sampler, EACH_AXIS(int, NEAREST));
}

#define ORDER(order) (1u << ((order) - CLK_R))
#define SRGB_ORDERS (ORDER(CLK_sRGBA) | ORDER(CLK_sBGRA))
#define BGRA_ORDERS (ORDER(CLK_BGRA) | ORDER(CLK_sBGRA))
// The orders whose channels are stored as the first components of a colour are, and read back as them.
#define PLAIN_ORDERS (ORDER(CLK_R) | ORDER(CLK_RG) | ORDER(CLK_RGBA) | ORDER(CLK_DEPTH))

// Whether the image's channel order is in a set of them.
static bool has_order(Image image, uint orders) { return orders >> (property(image, IMAGE_CHANNEL_ORDER) - CLK_R) & 1; }

// A texel's stored channels from a colour's components, and back. Channels that a texel lacks read as 0, 0 and 1.
#define REORDER(T)                                                                                                     \
    static OVERLOAD T##4 to_channels(Image image, T##4 colour) {                                                       \
        return has_order(image, BGRA_ORDERS)                      ? colour.zyxw                                        \
               : has_order(image, ORDER(CLK_A) | ORDER(CLK_ABGR)) ? colour.wzyx                                        \
               : has_order(image, ORDER(CLK_ARGB))                ? colour.wxyz                                        \
               : has_order(image, ORDER(CLK_RA))                  ? colour.xwzw                                        \
                                                                  : colour;                                            \
    }                                                                                                                  \
    static OVERLOAD T##4 to_colour(Image image, T##4 channels) {                                                       \
        return has_order(image, BGRA_ORDERS)            ? channels.zyxw                                                \
               : has_order(image, ORDER(CLK_ABGR))      ? channels.wzyx                                                \
               : has_order(image, ORDER(CLK_ARGB))      ? channels.yzwx                                                \
               : has_order(image, ORDER(CLK_A))         ? channels.yyzx                                                \
               : has_order(image, ORDER(CLK_RA))        ? channels.xzzy                                                \
               : has_order(image, ORDER(CLK_INTENSITY)) ? channels.xxxx                                                \
               : has_order(image, ORDER(CLK_LUMINANCE)) ? channels.xxxw                                                \
                                                        : channels;                                                    \
    }

REORDER(float)
REORDER(int)
REORDER(uint)

// A device's own conversion to eight bits may be coarser than OpenCL allows for sRGB images.
static float to_eight_bits(float unit) { return rint(255 * unit) * (1.0f / 255); }

static float to_srgb(float linear) {
    linear = linear > 0 ? linear : 0;
    float encoded = linear < 0.0031308f ? 12.92f * linear : 1.055f * native_powr(linear, 1 / 2.4f) - 0.055f;
    return to_eight_bits(linear < 1 ? encoded : 1);
}

static float from_srgb(float encoded) {
    if (encoded <= 0.04045f) return encoded * (1 / 12.92f);
    return encoded < 1 ? native_powr((encoded + 0.055f) * (1 / 1.055f), 2.4f) : 1;
}

#define EACH_COLOUR(convert, value) (float4)(convert(value.x), convert(value.y), convert(value.z), value.w)

static OVERLOAD float4 decode(Image image, float4 channels) {
    if (has_order(image, SRGB_ORDERS)) channels = EACH_COLOUR(from_srgb, channels);
    return to_colour(image, channels);
}
static OVERLOAD int4 decode(Image image, int4 channels) { return to_colour(image, channels); }
static OVERLOAD uint4 decode(Image image, uint4 channels) { return to_colour(image, channels); }

// The border is transparent where the channel order has an alpha or a padding channel, and opaque elsewhere.
static int border_alpha(Image image) {
    return has_order(image, ORDER(CLK_R) | ORDER(CLK_RG) | ORDER(CLK_RGB) | ORDER(CLK_LUMINANCE) | ORDER(CLK_sRGB));
}

#define FETCH(suffix, T)                                                                                               \
    static T##4 fetch_##suffix(Image image, uint sampler, Texel texel) {                                               \
        T##4 value = __scoria_image_read_##suffix(image.bits, texel.at);                                               \
        if (image.raw && !has_order(image, PLAIN_ORDERS)) value = decode(image, value);                                \
        bool border = texel.outside && (sampler & ADDRESS_MODE) == CLK_ADDRESS_CLAMP;                                  \
        return border ? (T##4)(0, 0, 0, border_alpha(image)) : value;                                                  \
    }

FETCH(f, float)
FETCH(i, int)
FETCH(u, uint)

static float normalise(Image image, uint sampler, uint axis, float s) {
    if (axis >= image.axes) return rint(s);
    return sampler & CLK_NORMALIZED_COORDS_TRUE ? s : s * native_recip((float)extent(image, axis));
}

static float4 filter_in_software(Image image, uint sampler, float4 at) {
#define FROM_CENTRES(axis) unnormalise(image, sampler, axis, at[axis]) - (axis < image.axes ? 0.5f : 0)
#define CORNER(axis) texel_index(image, sampler, axis, u[axis], corner >> axis & 1)
#define WEIGHT(axis) (corner >> axis & 1 ? fraction[axis] : 1 - fraction[axis])
    float4 u = EACH_AXIS(float, FROM_CENTRES), fraction = u - floor(u), sum = 0;
    _Pragma("nounroll") for (uint corner = 0; corner < 1 << image.axes; corner++) {
        Texel texel = nearest(image, sampler, EACH_AXIS(int, CORNER));
        sum += WEIGHT(0) * WEIGHT(1) * WEIGHT(2) * fetch_f(image, sampler, texel);
    }
    return sum;
}

static float4 filter_in_hardware(Image image, uint sampler, float4 at) {
#define NORMALISED(axis) normalise(image, sampler, axis, at[axis])
    at = EACH_AXIS(float, NORMALISED);
    switch (sampler & ADDRESS_MODE) {
    case CLK_ADDRESS_CLAMP: return __scoria_image_sample(image.bits, ADDRESSING_CLAMP_TO_BORDER, at);
    case CLK_ADDRESS_REPEAT: return __scoria_image_sample(image.bits, ADDRESSING_REPEAT, at);
    case CLK_ADDRESS_MIRRORED_REPEAT: return __scoria_image_sample(image.bits, ADDRESSING_MIRRORED_REPEAT, at);
    default: return __scoria_image_sample(image.bits, ADDRESSING_CLAMP_TO_EDGE, at);
    }
}

// A GPU's weights have eight bits. Between texels of opposite signs that costs twice the error: too much for the
// signed normalised types, and for any signed type over the eight texels of a 3D sample. It blends sRGB texels at a
// lower precision still.
static bool hardware_suits(Image image) {
    int type = property(image, IMAGE_CHANNEL_TYPE);
    bool is_float = type == CLK_HALF_FLOAT || type == CLK_FLOAT;
    return !__scoria_device(DEVICE_FILTERS_IMPRECISELY) && type != CLK_SNORM_INT8 && type != CLK_SNORM_INT16 &&
           !(is_float && image.axes == 3) && !has_order(image, SRGB_ORDERS);
}

// Only float texels at float coordinates are ever filtered.
static OVERLOAD float4 read_f(Image image, uint sampler, float4 at) {
    if (!(sampler & CLK_FILTER_LINEAR)) return fetch_f(image, sampler, nearest(image, sampler, at));
    return hardware_suits(image) ? filter_in_hardware(image, sampler, at) : filter_in_software(image, sampler, at);
}

#define READ_NEAREST(suffix, T, Coordinates)                                                                           \
    static OVERLOAD T##4 read_##suffix(Image image, uint sampler, Coordinates at) {                                    \
        return fetch_##suffix(image, sampler, nearest(image, sampler, at));                                            \
    }

READ_NEAREST(f, float, int4)
READ_NEAREST(i, int, int4)
READ_NEAREST(i, int, float4)
READ_NEAREST(u, uint, int4)
READ_NEAREST(u, uint, float4)

// OpenCL saturates integers to the channel's range, which Vulkan leaves undefined.
static uint largest_channel(Image image, int eight_bits, int sixteen_bits) {
    int type = property(image, IMAGE_CHANNEL_TYPE);
    return type == eight_bits ? UCHAR_MAX : type == sixteen_bits ? USHRT_MAX : UINT_MAX;
}

static OVERLOAD void store(Image image, int4 at, float4 value) {
    if (!has_order(image, PLAIN_ORDERS)) {
        if (has_order(image, SRGB_ORDERS)) value = (float4)((EACH_COLOUR(to_srgb, value)).xyz, to_eight_bits(value.w));
        value = to_channels(image, value);
    }
    __scoria_image_write_f(image.bits, at, value);
}

static OVERLOAD void store(Image image, int4 at, half4 value) { store(image, at, convert_float4(value)); }

static OVERLOAD void store(Image image, int4 at, float depth) {
    __scoria_image_write_f(image.bits, at, (float4)(depth, 0, 0, 1));
}

static OVERLOAD void store(Image image, int4 at, int4 value) {
    int largest = largest_channel(image, CLK_SIGNED_INT8, CLK_SIGNED_INT16) / 2;
    if (!has_order(image, PLAIN_ORDERS)) value = to_channels(image, value);
    __scoria_image_write_i(image.bits, at, clamp(value, ~largest, largest));
}

static OVERLOAD void store(Image image, int4 at, uint4 value) {
    uint largest = largest_channel(image, CLK_UNSIGNED_INT8, CLK_UNSIGNED_INT16);
    if (!has_order(image, PLAIN_ORDERS)) value = to_channels(image, value);
    __scoria_image_write_u(image.bits, at, min(value, largest));
}

// ---- The built-ins. A family is given a macro to apply to each of its functions, with the function's suffix, its
// texel type, the kind of fetch and what makes the result from the fetched value.

#define DEPTH_OF(texel) (texel).x
#define COLOURS(EACH, ...)                                                                                             \
    EACH(f, float4, f, , __VA_ARGS__)                                                                                  \
    EACH(h, half4, f, convert_half4, __VA_ARGS__)                                                                      \
    EACH(i, int4, i, , __VA_ARGS__)                                                                                    \
    EACH(ui, uint4, u, , __VA_ARGS__)
#define DEPTHS(EACH, ...) EACH(f, float, f, DEPTH_OF, __VA_ARGS__)

#define SAMPLED_READ(suffix, T, kind, FINISH, Type, Coordinates)                                                       \
    OVERLOAD T read_image##suffix(Type image, sampler_t sampler, Coordinates at) {                                     \
        return FINISH(read_##kind(describe(image), __scoria_bits(sampler), widen(at)));                                \
    }

#define READ(suffix, T, kind, FINISH, Type, Coordinates)                                                               \
    OVERLOAD T read_image##suffix(Type image, Coordinates at) {                                                        \
        return FINISH(read_##kind(describe(image), CLK_ADDRESS_NONE, widen(at)));                                      \
    }

#define WRITE(suffix, T, kind, FINISH, Type, Coordinates)                                                              \
    OVERLOAD void write_image##suffix(Type image, Coordinates at, T value) {                                           \
        Image target = describe(image);                                                                                \
        if (!misses(target, widen(at), target.axes + target.layered)) store(target, widen(at), value);                 \
    }

#define QUERY(T, name, Type, which)                                                                                    \
    OVERLOAD T get_image_##name(Type image) { return property(describe(image), which); }

#define QUERIES_1(Type)                                                                                                \
    QUERY(int, width, Type, IMAGE_WIDTH)                                                                               \
    QUERY(int, channel_order, Type, IMAGE_CHANNEL_ORDER)                                                               \
    QUERY(int, channel_data_type, Type, IMAGE_CHANNEL_TYPE)
#define QUERIES_2(Type)                                                                                                \
    QUERIES_1(Type)                                                                                                    \
    QUERY(int, height, Type, IMAGE_HEIGHT)                                                                             \
    OVERLOAD int2 get_image_dim(Type image) { return extents(describe(image)).xy; }
#define QUERIES_3(Type)                                                                                                \
    QUERIES_1(Type)                                                                                                    \
    QUERY(int, height, Type, IMAGE_HEIGHT)                                                                             \
    QUERY(int, depth, Type, IMAGE_DEPTH)                                                                               \
    OVERLOAD int4 get_image_dim(Type image) { return widen(extents(describe(image))); }
#define LAYER_QUERY_0(Type)
#define LAYER_QUERY_1(Type) QUERY(size_t, array_size, Type, IMAGE_LAYERS)

#define DESCRIBED(Type, axes, layered, raw)                                                                            \
    OVERLOAD PURE ulong __scoria_bits(Type image);                                                                     \
    static OVERLOAD Image describe(Type image) { return (Image){__scoria_bits(image), axes, layered, raw}; }           \
    QUERIES_##axes(Type) LAYER_QUERY_##layered(Type)

#define UNSAMPLED_SHAPE(Type, axes, layered, lanes, is_buffer, FAMILY)                                                 \
    DESCRIBED(read_only Type, axes, layered, is_buffer)                                                                \
    DESCRIBED(write_only Type, axes, layered, true)                                                                    \
    DESCRIBED(read_write Type, axes, layered, true)                                                                    \
    FAMILY(READ, read_only Type, int##lanes)                                                                           \
    FAMILY(READ, read_write Type, int##lanes)                                                                          \
    FAMILY(WRITE, write_only Type, int##lanes)                                                                         \
    FAMILY(WRITE, read_write Type, int##lanes)

#define SHAPE(Type, axes, layered, lanes, FAMILY)                                                                      \
    UNSAMPLED_SHAPE(Type, axes, layered, lanes, false, FAMILY)                                                         \
    FAMILY(SAMPLED_READ, read_only Type, int##lanes)                                                                   \
    FAMILY(SAMPLED_READ, read_only Type, float##lanes)

OVERLOAD PURE ulong __scoria_bits(sampler_t sampler);

UNSAMPLED_SHAPE(image1d_buffer_t, 1, 0, , true, COLOURS)
SHAPE(image1d_t, 1, 0, , COLOURS)
SHAPE(image1d_array_t, 1, 1, 2, COLOURS)
SHAPE(image2d_t, 2, 0, 2, COLOURS)
SHAPE(image2d_array_t, 2, 1, 4, COLOURS)
SHAPE(image2d_depth_t, 2, 0, 2, DEPTHS)
SHAPE(image2d_array_depth_t, 2, 1, 4, DEPTHS)
SHAPE(image3d_t, 3, 0, 4, COLOURS)

#include "image_blocks.h"
