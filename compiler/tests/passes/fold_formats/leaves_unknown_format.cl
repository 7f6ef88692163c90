// The variant serves images of several formats.
// Run: --kernel k --variant 64

kernel void k(read_only image1d_t image, global int *p) { *p = get_image_channel_order(image); }

// Expected:
// Nothing changes.
