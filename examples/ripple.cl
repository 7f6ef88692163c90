// One frame of rings that spread from the middle of an image.
kernel void ripple(write_only image2d_t image, int frame) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    const float radius = length(convert_float2(at - get_image_dim(image) / 2));
    const float wave = 0.5f + 0.5f * cos(0.2f * (radius - frame));
    write_imagef(image, at, (float4)(wave, 0.5f * wave, 1.0f - wave, 1.0f));
}
