// A known format becomes a constant, and the size stays a parameter.
// Run: --kernel k --variant 64 --fact 'arguments.0.format={"Image":{"order":4277,"data_type":4306}}'

kernel void k(read_only image1d_t image, global int *p) {
    *p = get_image_channel_order(image) + get_image_channel_data_type(image) + get_image_width(image);
}

// Expected:
//     %v1 = call align 16 ptr addrspace(1) @scoria.parameter(i64 256, i32 0) ; Argument(1)
// -   %v2 = call i32 @scoria.parameter(i64 262146, i32 0) ; Image(0, ChannelOrder)
// -   %v3 = call i32 @scoria.parameter(i64 327682, i32 0) ; Image(0, ChannelType)
// -   %v4 = add nsw i32 %v2, %v3
// +   %v4 = add nsw i32 4277, 4306
//     %v5 = call i32 @scoria.parameter(i64 2, i32 0) ; Image(0, Width)
