//! The other side of sharing: small users of Vulkan and OpenGL, and descriptors from the kernel.

pub mod gl;
pub mod linux;
pub mod vulkan;

/// The kernel that the tests and the benchmark run on shared frames. [`inverted`] is its model.
pub const INVERT: &str = "kernel void k(read_only image2d_t from, write_only image2d_t to) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 1.0f - read_imagef(from, at));
}";

pub fn inverted(pixels: &[u32]) -> Vec<u32> {
    pixels.iter().map(|pixel| !pixel).collect()
}
