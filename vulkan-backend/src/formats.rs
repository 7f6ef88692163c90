//! What shaders can do with each image format.

use ash::khr;
use ash::vk::{self, Format, FormatFeatureFlags as Feature, FormatFeatureFlags2 as Feature2};

use crate::Adapter;
use crate::physical::Physical;

/// The formats that a language with read-write images can count on.
const READ_WRITE: [Format; 18] = [
    Format::R8_UNORM,
    Format::R8_SINT,
    Format::R8_UINT,
    Format::R16_SINT,
    Format::R16_UINT,
    Format::R16_SFLOAT,
    Format::R32_SINT,
    Format::R32_UINT,
    Format::R32_SFLOAT,
    Format::R8G8B8A8_UNORM,
    Format::R8G8B8A8_SINT,
    Format::R8G8B8A8_UINT,
    Format::R16G16B16A16_SINT,
    Format::R16G16B16A16_UINT,
    Format::R16G16B16A16_SFLOAT,
    Format::R32G32B32A32_SINT,
    Format::R32G32B32A32_UINT,
    Format::R32G32B32A32_SFLOAT,
];

/// Those that the hardware is asked to filter, and need not be able to.
const OPTIONALLY_FILTERED: [Format; 6] = [
    Format::R16_UNORM,
    Format::R16G16_UNORM,
    Format::R16G16B16A16_UNORM,
    Format::R32_SFLOAT,
    Format::R32G32_SFLOAT,
    Format::R32G32B32A32_SFLOAT,
];

#[derive(Clone, Copy, Debug)]
pub struct FormatUses {
    pub read: bool,
    pub write: bool,
    /// Whether one binding can do both.
    pub read_write: bool,
}

impl Adapter {
    /// What an [`crate::Image`] of this format allows.
    pub fn image_uses(&self, format: Format) -> FormatUses {
        let features = self.physical.format(format).optimal_tiling_features;
        let write = features.contains(Feature::STORAGE_IMAGE);
        let read_write = write && reads_unformatted(&self.physical, format, |all| all.optimal_tiling_features);
        FormatUses { read: features.contains(Feature::SAMPLED_IMAGE), write, read_write }
    }

    /// What a [`crate::TexelView`] of this format allows.
    pub fn texel_buffer_uses(&self, format: Format) -> FormatUses {
        let features = self.physical.format(format).buffer_features;
        let write = features.contains(Feature::STORAGE_TEXEL_BUFFER);
        let read_write = write && reads_unformatted(&self.physical, format, |all| all.buffer_features);
        FormatUses { read: features.contains(Feature::UNIFORM_TEXEL_BUFFER), write, read_write }
    }
}

/// Whether a shader that does not name the format can read storage of it.
fn reads_unformatted(physical: &Physical, format: Format, pick: fn(&vk::FormatProperties3) -> Feature2) -> bool {
    physical.offer.core.shader_storage_image_read_without_format == vk::TRUE
        || physical.has(khr::format_feature_flags2::NAME)
            && pick(&physical.format_in_full(format)).contains(Feature2::STORAGE_READ_WITHOUT_FORMAT)
}

pub(crate) fn has_read_write_images(physical: &Physical) -> bool {
    READ_WRITE.into_iter().all(|format| reads_unformatted(physical, format, |all| all.optimal_tiling_features))
}

/// Whether the hardware filters every format that it reads, with weights of at least 8 bits.
pub(crate) fn filters_well(physical: &Physical) -> bool {
    let is_filtered = |format| {
        let features = physical.format(format).optimal_tiling_features;
        features.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR) || !features.contains(Feature::SAMPLED_IMAGE)
    };
    physical.core.limits.sub_texel_precision_bits >= 8 && OPTIONALLY_FILTERED.into_iter().all(is_filtered)
}
