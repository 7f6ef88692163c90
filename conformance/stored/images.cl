// Reads through a sampler that is an argument, one that is a constant, and none.
//! needs __opencl_c_images
constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

kernel void k(read_only image2d_t from, sampler_t blending, write_only image2d_t to) {
    int x = get_global_id(0), width = get_image_width(from);
    float plain = read_imagef(from, (int2)(x, 0)).x;
    float next = read_imagef(from, repeating, (float2)((x + 1.5f) / width, 0.5f)).x;
    float between = read_imagef(from, blending, (float2)(x + 1, 0.5f)).x;
    write_imagef(to, (int2)(x, 0), (float4)(plain, next, between, get_image_channel_order(from) == CLK_RGBA));
}
