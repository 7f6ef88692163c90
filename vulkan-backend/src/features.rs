//! The features that a device may have.

use ash::vk;
pub use ash::vk::ShaderFloatControlsIndependence as Independence;
use scoria_quirks::Quirks;

use crate::formats;
use crate::offer::Offer;
use crate::physical::Physical;

/// OpenCL asks for no fewer.
const FEWEST_STORAGE_IMAGES: u32 = 8;

/// The optional features. An opened device has all of these enabled.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    /// Every kind of subgroup operation but those on quads, for every type.
    pub subgroups: bool,
    /// The width of the counter, or 0 where there is none.
    pub timestamp_bits: u32,
    pub int64: bool,
    pub storage8: bool,
    pub storage16: bool,
    pub memory_model: bool,
    pub fp16: bool,
    pub fp64: bool,
    pub fp16_rounding_mode: bool,
    pub fp32_rounding_mode: bool,
    pub fp64_rounding_mode: bool,
    pub rounding_independence: Independence,
    pub denormal_independence: Independence,
    pub fp16_denormal_mode: bool,
    pub fp32_denormal_mode: bool,
    pub fp64_denormal_mode: bool,
    pub int64_atomics: bool,
    pub shared_int64_atomics: bool,
    pub fp32_atomic_add: bool,
    pub fp64_atomic_add: bool,
    pub explicit_workgroup_layout: bool,
    pub maximal_reconvergence: bool,
    pub integer_dot_product: bool,
    pub subgroup_clock: bool,
    pub device_clock: bool,
    pub unformatted_image_reads: bool,
    pub unformatted_image_writes: bool,
    /// Whether [`crate::Placement::Shared`] can work: device addresses are possible host addresses.
    pub shared_addresses: bool,
}

impl Features {
    pub(crate) fn of(physical: &Physical, quirks: Quirks, family: u32) -> Self {
        let all = |flags: &[vk::Bool32]| flags.iter().all(|&flag| flag == vk::TRUE);
        let Offer { core, v11, v12, float_atomics: atomics, layout, reconvergence, dot_product, .. } = &physical.offer;
        let floats = &physical.v12;
        // A kernel that may flush leaves out the mode for fp32 and keeps the others.
        let has_denormal_modes = floats.denorm_behavior_independence != Independence::NONE;
        Self {
            subgroups: has_subgroup_operations(physical)
                && all(&[v12.shader_subgroup_extended_types, v12.subgroup_broadcast_dynamic_id]),
            timestamp_bits: physical.families[family as usize].timestamp_valid_bits,
            int64: all(&[core.shader_int64]),
            storage8: all(&[v12.storage_buffer8_bit_access]),
            storage16: all(&[v11.storage_buffer16_bit_access]),
            memory_model: all(&[v12.vulkan_memory_model, v12.vulkan_memory_model_device_scope]),
            fp16: all(&[v12.shader_float16, floats.shader_signed_zero_inf_nan_preserve_float16]),
            fp64: all(&[core.shader_float64, floats.shader_signed_zero_inf_nan_preserve_float64]),
            fp16_rounding_mode: all(&[floats.shader_rounding_mode_rte_float16]),
            fp32_rounding_mode: all(&[floats.shader_rounding_mode_rte_float32]),
            fp64_rounding_mode: all(&[floats.shader_rounding_mode_rte_float64]),
            rounding_independence: floats.rounding_mode_independence,
            denormal_independence: floats.denorm_behavior_independence,
            fp16_denormal_mode: all(&[floats.shader_denorm_preserve_float16]) && has_denormal_modes,
            fp32_denormal_mode: all(&[floats.shader_denorm_preserve_float32]) && has_denormal_modes,
            fp64_denormal_mode: all(&[floats.shader_denorm_preserve_float64]) && has_denormal_modes,
            int64_atomics: all(&[v12.shader_buffer_int64_atomics]),
            shared_int64_atomics: all(&[v12.shader_shared_int64_atomics]),
            fp32_atomic_add: all(&[atomics.shader_buffer_float32_atomic_add, atomics.shader_shared_float32_atomic_add]),
            fp64_atomic_add: all(&[atomics.shader_buffer_float64_atomic_add, atomics.shader_shared_float64_atomic_add]),
            explicit_workgroup_layout: all(&[
                layout.workgroup_memory_explicit_layout,
                layout.workgroup_memory_explicit_layout_scalar_block_layout,
                layout.workgroup_memory_explicit_layout8_bit_access,
                layout.workgroup_memory_explicit_layout16_bit_access,
            ]),
            maximal_reconvergence: all(&[reconvergence.shader_maximal_reconvergence]),
            integer_dot_product: all(&[dot_product.shader_integer_dot_product]),
            subgroup_clock: all(&[physical.offer.clock.shader_subgroup_clock]),
            device_clock: all(&[physical.offer.clock.shader_device_clock]),
            unformatted_image_reads: formats::has_read_write_images(physical),
            unformatted_image_writes: all(&[core.shader_storage_image_write_without_format])
                && physical.core.limits.max_per_stage_descriptor_storage_images >= FEWEST_STORAGE_IMAGES,
            shared_addresses: quirks.contains(Quirks::SHARED_ADDRESSES)
                || all(&[v12.buffer_device_address_capture_replay]),
        }
    }
}

fn has_subgroup_operations(physical: &Physical) -> bool {
    use vk::SubgroupFeatureFlags as Class;
    let shuffles = Class::SHUFFLE | Class::SHUFFLE_RELATIVE;
    let needed = Class::BASIC | Class::VOTE | Class::BALLOT | shuffles | Class::ARITHMETIC | Class::CLUSTERED;
    physical.v11.subgroup_supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
        && physical.v11.subgroup_supported_operations.contains(needed)
}
