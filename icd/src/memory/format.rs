//! Image formats: which Vulkan format stands for each of OpenCL's, and how a colour becomes a texel.

use half::f16;
use opencl_sys as cl;
use scoria_vulkan::{Adapter, Format as Vk, Swizzle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub order: cl::cl_channel_order,
    pub data_type: cl::cl_channel_type,
}

/// How a channel's value is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Unorm,
    Snorm,
    Unsigned,
    Signed,
    Float,
}

/// The channel types with one element per channel: their encoding, bytes, and formats of one, two and four channels.
const PLAIN_TYPES: [(cl::cl_channel_type, Encoding, u64, [Vk; 3]); 12] = [
    (cl::CL_UNORM_INT8, Encoding::Unorm, 1, [Vk::R8_UNORM, Vk::R8G8_UNORM, Vk::R8G8B8A8_UNORM]),
    (cl::CL_UNORM_INT16, Encoding::Unorm, 2, [Vk::R16_UNORM, Vk::R16G16_UNORM, Vk::R16G16B16A16_UNORM]),
    (cl::CL_SNORM_INT8, Encoding::Snorm, 1, [Vk::R8_SNORM, Vk::R8G8_SNORM, Vk::R8G8B8A8_SNORM]),
    (cl::CL_SNORM_INT16, Encoding::Snorm, 2, [Vk::R16_SNORM, Vk::R16G16_SNORM, Vk::R16G16B16A16_SNORM]),
    (cl::CL_UNSIGNED_INT8, Encoding::Unsigned, 1, [Vk::R8_UINT, Vk::R8G8_UINT, Vk::R8G8B8A8_UINT]),
    (cl::CL_UNSIGNED_INT16, Encoding::Unsigned, 2, [Vk::R16_UINT, Vk::R16G16_UINT, Vk::R16G16B16A16_UINT]),
    (cl::CL_UNSIGNED_INT32, Encoding::Unsigned, 4, [Vk::R32_UINT, Vk::R32G32_UINT, Vk::R32G32B32A32_UINT]),
    (cl::CL_SIGNED_INT8, Encoding::Signed, 1, [Vk::R8_SINT, Vk::R8G8_SINT, Vk::R8G8B8A8_SINT]),
    (cl::CL_SIGNED_INT16, Encoding::Signed, 2, [Vk::R16_SINT, Vk::R16G16_SINT, Vk::R16G16B16A16_SINT]),
    (cl::CL_SIGNED_INT32, Encoding::Signed, 4, [Vk::R32_SINT, Vk::R32G32_SINT, Vk::R32G32B32A32_SINT]),
    (cl::CL_HALF_FLOAT, Encoding::Float, 2, [Vk::R16_SFLOAT, Vk::R16G16_SFLOAT, Vk::R16G16B16A16_SFLOAT]),
    (cl::CL_FLOAT, Encoding::Float, 4, [Vk::R32_SFLOAT, Vk::R32G32_SFLOAT, Vk::R32G32B32A32_SFLOAT]),
];

const SAME: [Swizzle; 4] = [Swizzle::IDENTITY; 4];

/// The channel orders: the component of a colour that each stored channel holds, and how a sampled read finds them
/// again. For all other accesses, the built-in library's `image.cl` does both.
const ORDERS: [(cl::cl_channel_order, &[usize], [Swizzle; 4]); 13] = {
    use Swizzle as S;
    [
        (cl::CL_R, &[0], SAME),
        (cl::CL_RG, &[0, 1], SAME),
        (cl::CL_RGBA, &[0, 1, 2, 3], SAME),
        (cl::CL_BGRA, &[2, 1, 0, 3], [S::B, S::G, S::R, S::A]),
        (cl::CL_sRGBA, &[0, 1, 2, 3], SAME),
        (cl::CL_sBGRA, &[2, 1, 0, 3], [S::B, S::G, S::R, S::A]),
        (cl::CL_DEPTH, &[0], SAME),
        (cl::CL_A, &[3], [S::ZERO, S::ZERO, S::ZERO, S::R]),
        (cl::CL_RA, &[0, 3], [S::R, S::ZERO, S::ZERO, S::G]),
        (cl::CL_INTENSITY, &[0], [S::R; 4]),
        (cl::CL_LUMINANCE, &[0], [S::R, S::R, S::R, S::ONE]),
        (cl::CL_ARGB, &[3, 0, 1, 2], [S::G, S::B, S::A, S::R]),
        (cl::CL_ABGR, &[3, 2, 1, 0], [S::A, S::B, S::G, S::R]),
    ]
};

/// A format that has a Vulkan counterpart.
#[derive(Clone, Copy)]
pub struct Texel {
    pub format: Format,
    /// The channels as they are stored.
    pub vulkan: Vk,
    pub swizzle: [Swizzle; 4],
    components: &'static [usize],
    encoding: Encoding,
    channel_bytes: u64,
}

impl Format {
    /// Whether OpenCL defines the combination.
    pub fn is_valid(self) -> bool {
        let plain = PLAIN_TYPES.iter().find(|row| row.0 == self.data_type).map(|row| (row.1, row.2));
        let is_packed =
            [cl::CL_UNORM_SHORT_565, cl::CL_UNORM_SHORT_555, cl::CL_UNORM_INT_101010].contains(&self.data_type);
        match self.order {
            cl::CL_R | cl::CL_A | cl::CL_RG | cl::CL_RA | cl::CL_Rx | cl::CL_RGx => plain.is_some(),
            cl::CL_RGBA => plain.is_some() || self.data_type == cl::CL_UNORM_INT_101010_2,
            cl::CL_RGB | cl::CL_RGBx => is_packed,
            cl::CL_BGRA | cl::CL_ARGB | cl::CL_ABGR => plain.is_some_and(|(_, bytes)| bytes == 1),
            cl::CL_sRGB | cl::CL_sRGBx | cl::CL_sRGBA | cl::CL_sBGRA => self.data_type == cl::CL_UNORM_INT8,
            cl::CL_INTENSITY | cl::CL_LUMINANCE => plain.is_some_and(|(encoding, _)| !encoding.is_integer()),
            cl::CL_DEPTH => [cl::CL_UNORM_INT16, cl::CL_FLOAT].contains(&self.data_type),
            _ => false,
        }
    }

    pub fn texel(self) -> Option<Texel> {
        let &(_, encoding, channel_bytes, formats) = PLAIN_TYPES.iter().find(|row| row.0 == self.data_type)?;
        let &(_, components, swizzle) = ORDERS.iter().find(|row| row.0 == self.order && self.is_valid())?;
        let vulkan = formats[components.len().ilog2() as usize];
        Some(Texel { format: self, vulkan, swizzle, components, encoding, channel_bytes })
    }
}

impl Encoding {
    fn is_integer(self) -> bool {
        matches!(self, Self::Unsigned | Self::Signed)
    }
}

impl Texel {
    pub fn all() -> impl Iterator<Item = Self> {
        ORDERS.iter().flat_map(|&(order, ..)| {
            PLAIN_TYPES.iter().filter_map(move |row| Format { order, data_type: row.0 }.texel())
        })
    }

    pub fn bytes(&self) -> u64 {
        self.channel_bytes * self.components.len() as u64
    }

    /// The format of sampled reads, which decode sRGB.
    pub fn sampled(&self) -> Vk {
        if self.is_srgb() { Vk::R8G8B8A8_SRGB } else { self.vulkan }
    }

    fn is_srgb(&self) -> bool {
        [cl::CL_sRGBA, cl::CL_sBGRA].contains(&self.format.order)
    }

    /// Whether a device has images of this format and type, for the kernel access that the flags give.
    pub fn is_supported(&self, adapter: &Adapter, kind: cl::cl_mem_object_type, flags: cl::cl_mem_flags) -> bool {
        let is_buffer = kind == cl::CL_MEM_OBJECT_IMAGE1D_BUFFER;
        let uses = |format| if is_buffer { adapter.texel_buffer_uses(format) } else { adapter.image_uses(format) };
        let (can_read, stored) = (uses(self.sampled()).read, uses(self.vulkan));
        let is_read_write = flags & cl::CL_MEM_KERNEL_READ_AND_WRITE != 0;
        // These decode sRGB by arithmetic, which does not give the very bits that the hardware's table does.
        let is_inexact = self.is_srgb() && (is_buffer || is_read_write);
        let has_depth = [cl::CL_MEM_OBJECT_IMAGE2D, cl::CL_MEM_OBJECT_IMAGE2D_ARRAY].contains(&kind);
        adapter.features.unformatted_image_writes
            && can_read
            && (stored.write || flags & cl::CL_MEM_READ_ONLY != 0)
            && (adapter.features.unformatted_image_reads && stored.read_write || !is_read_write)
            && !is_inexact
            && (has_depth || self.format.order != cl::CL_DEPTH)
    }

    /// Converts a colour of four floats or integers as `write_image` would.
    pub fn pack(&self, colour: [u32; 4]) -> Vec<u8> {
        let bits = 8 * self.channel_bytes;
        let (unsigned_most, signed_most) = ((1i64 << bits) - 1, (1i64 << (bits - 1)) - 1);
        let scale =
            |value: f32, least: f32, most: i64| (value.clamp(least, 1.0) * most as f32).round_ties_even() as i64;
        let channel = |&component: &usize| {
            let (raw, float) = (colour[component], f32::from_bits(colour[component]));
            let stored = match self.encoding {
                Encoding::Unorm if self.is_srgb() && component < 3 => scale(to_srgb(float), 0.0, unsigned_most),
                Encoding::Unorm => scale(float, 0.0, unsigned_most),
                Encoding::Snorm => scale(float, -1.0, signed_most),
                Encoding::Unsigned => i64::from(raw).min(unsigned_most),
                Encoding::Signed => i64::from(raw.cast_signed()).clamp(-signed_most - 1, signed_most),
                Encoding::Float if bits == 16 => f16::from_f32(float).to_bits().into(),
                Encoding::Float => raw.into(),
            };
            stored.to_le_bytes().into_iter().take(self.channel_bytes as usize)
        };
        self.components.iter().flat_map(channel).collect()
    }
}

fn to_srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pack(order: u32, data_type: u32, colour: [u32; 4]) -> Vec<u8> {
        Format { order, data_type }.texel().unwrap().pack(colour)
    }

    #[test]
    fn packs_colours() {
        let floats = [1.0, 0.5, -2.0, f32::NAN].map(f32::to_bits);
        assert_eq!(pack(cl::CL_BGRA, cl::CL_UNORM_INT8, floats), [0, 128, 255, 0]);
        assert_eq!(pack(cl::CL_sRGBA, cl::CL_UNORM_INT8, floats), [255, 188, 0, 0]);
        assert_eq!(pack(cl::CL_ARGB, cl::CL_SNORM_INT8, floats), [0, 127, 64, 0x81]);
        assert_eq!(pack(cl::CL_RG, cl::CL_HALF_FLOAT, floats), [0, 0x3c, 0, 0x38]);
        let integers = [300, -300, 7, 70_000].map(i32::cast_unsigned);
        assert_eq!(pack(cl::CL_RG, cl::CL_SIGNED_INT8, integers), [127, 128]);
        assert_eq!(pack(cl::CL_A, cl::CL_UNSIGNED_INT16, integers), [255, 255]);
    }
}
