// The end of image.cl: Intel's block reads and writes, which take an image's rows as bytes. Vulkan gives only converted
// texels, so the bytes are worked out from those. Texels have at most four.
#include "intel_blocks.h"

#define TYPE(type) (1u << ((type) - CLK_SNORM_INT8))

static bool has_type(Image image, uint types) {
    return types >> (property(image, IMAGE_CHANNEL_TYPE) - CLK_SNORM_INT8) & 1;
}

static uint channel_bits(Image image) {
    if (has_type(image, TYPE(CLK_SNORM_INT8) | TYPE(CLK_UNORM_INT8) | TYPE(CLK_SIGNED_INT8) | TYPE(CLK_UNSIGNED_INT8)))
        return 8;
    return has_type(image, TYPE(CLK_SIGNED_INT32) | TYPE(CLK_UNSIGNED_INT32) | TYPE(CLK_FLOAT)) ? 32 : 16;
}

static uint texel_bits(Image image) {
    uint single = ORDER(CLK_R) | ORDER(CLK_A) | ORDER(CLK_INTENSITY) | ORDER(CLK_LUMINANCE) | ORDER(CLK_DEPTH);
    uint channels = has_order(image, single) ? 1 : has_order(image, ORDER(CLK_RG) | ORDER(CLK_RA)) ? 2 : 4;
    return min(channels * channel_bits(image), 32u);
}

#define UNSIGNED_INTEGERS (TYPE(CLK_UNSIGNED_INT8) | TYPE(CLK_UNSIGNED_INT16) | TYPE(CLK_UNSIGNED_INT32))
#define SIGNED_INTEGERS (TYPE(CLK_SIGNED_INT8) | TYPE(CLK_SIGNED_INT16) | TYPE(CLK_SIGNED_INT32))

// The number that a normalised channel has for 1.
static float full_scale(Image image) {
    return UINT_MAX >> (32 - channel_bits(image) + has_type(image, TYPE(CLK_SNORM_INT8) | TYPE(CLK_SNORM_INT16)));
}

static uint low_bits(uint word, uint count) { return word & UINT_MAX >> (32 - count); }

static uint4 fetch_channels(Image image, int4 at) {
    Texel texel = {at, false};
    if (has_type(image, UNSIGNED_INTEGERS)) return to_channels(image, fetch_u(image, 0, texel));
    if (has_type(image, SIGNED_INTEGERS)) return as_uint4(to_channels(image, fetch_i(image, 0, texel)));
    float4 colour = fetch_f(image, 0, texel);
    if (has_order(image, SRGB_ORDERS)) colour = EACH_COLOUR(to_srgb, colour);
    float4 channels = to_channels(image, colour);
    if (has_type(image, TYPE(CLK_FLOAT))) return as_uint4(channels);
    if (has_type(image, TYPE(CLK_HALF_FLOAT))) {
        ushort4 halves;
        vstore_half4(channels, 0, (private half *)&halves);
        return convert_uint4(halves);
    }
    return as_uint4(convert_int4_rte(channels * full_scale(image)));
}

static void store_texel(Image image, int4 at, uint bits) {
    uint width = channel_bits(image);
    uint4 raised = (uint4)bits >> ((uint4)(0, 1, 2, 3) * width & 31) << (32 - width);
    uint4 natural = raised >> (32 - width);
    int4 whole = as_int4(raised) >> (int)(32 - width);
    if (has_type(image, UNSIGNED_INTEGERS)) return __scoria_image_write_u(image.bits, at, natural);
    if (has_type(image, SIGNED_INTEGERS)) return __scoria_image_write_i(image.bits, at, whole);
    ushort4 halves = convert_ushort4(natural);
    bool is_unsigned = has_type(image, TYPE(CLK_UNORM_INT8) | TYPE(CLK_UNORM_INT16));
    float4 channels = has_type(image, TYPE(CLK_FLOAT))        ? as_float4(natural)
                      : has_type(image, TYPE(CLK_HALF_FLOAT)) ? vload_half4(0, (private half *)&halves)
                      : convert_float4(is_unsigned ? as_int4(natural) : whole) / full_scale(image);
    __scoria_image_write_f(image.bits, at, channels);
}

// Up to 8 bytes of a row. Beyond its ends, the nearest texel is repeated.
static ulong read_bytes(Image image, int x, int y, uint count) {
    uint width = channel_bits(image), size = texel_bits(image) / 8;
    ulong bytes = 0;
    _Pragma("nounroll") for (uint done = 0; done < count;) {
        int first = x + done;
        uint4 channels = fetch_channels(image, nearest(image, 0, (int4)(first >> (size / 2), y, 0, 0)).at);
        uint bits = low_bits(channels.x, width);
        if (width < 32) bits |= low_bits(channels.y, width) << width;
        if (width < 16) bits |= low_bits(channels.z, 8) << 16 | channels.w << 24;
        uint skipped = first & (size - 1);
        bytes |= (ulong)(low_bits(bits, 8 * size) >> 8 * skipped) << 8 * done;
        done += size - skipped;
    }
    return bytes;
}

// The sub-group's data follow each other from `x` on. Work-items pool theirs if each has less than a word.
static void write_row(Image image, int x, int y, ulong data, uint count) {
    uint lane = get_sub_group_local_id(), size = texel_bits(image) / 8;
    if (count == 1) data |= sub_group_shuffle_xor((uint)data, 1) << 8;
    if (count <= 2) data |= sub_group_shuffle_xor((uint)data, 2 / count) << 16;
    if (lane * count % 4 != 0) return;
    _Pragma("nounroll") for (uint done = 0; done < max(count, 4u); done += size) {
        int4 at = (int4)((int)(x + lane * count + done) >> (size / 2), y, 0, 0);
        if (!misses(image, at, 2)) store_texel(image, at, data >> 8 * done);
    }
}

#define IN_IMAGE(name, T, n, rows, READ, WRITE) \
    OVERLOAD T##n intel_sub_group_block_read##name##n(READ image2d_t image, int2 at) { \
        T##n data; \
        int x = at.x + get_sub_group_local_id() * sizeof(T); \
        for (uint row = 0; row < rows; row++) ((T *)&data)[row] = read_bytes(describe(image), x, at.y + row, sizeof(T)); \
        return data; \
    } \
    OVERLOAD void intel_sub_group_block_write##name##n(WRITE image2d_t image, int2 at, T##n data) { \
        for (uint row = 0; row < rows; row++) write_row(describe(image), at.x, at.y + row, ((T *)&data)[row], sizeof(T)); \
    }
#define IN_IMAGES(...) IN_IMAGE(__VA_ARGS__, read_only, write_only) IN_IMAGE(__VA_ARGS__, read_write, read_write)
BLOCKS(IN_IMAGES)
