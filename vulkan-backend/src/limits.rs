//! A device's sizes and counts.

use ash::{ext, khr, vk};
use scoria_quirks::Quirks;

use crate::physical::Physical;

/// A block is padded, and must still be within `maxMemoryAllocationSize`.
const ROOM_FOR_PADDING: u64 = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub memory_bytes: u64,
    pub allocation_bytes: u64,
    pub push_constant_bytes: u32,
    pub shared_memory_bytes: u32,
    pub group_invocations: u32,
    pub group_size: [u32; 3],
    pub group_count: [u32; 3],
    pub subgroup_size: u32,
    /// The smallest and largest that a pipeline can be pinned to. Both are `subgroup_size` where there is no choice.
    pub subgroup_sizes: [u32; 2],
    /// How many subgroups a workgroup of a pinned pipeline can have.
    pub group_subgroups: u32,
    /// The largest side of an image of one, two and three dimensions.
    pub image_side: [u32; 3],
    pub image_layers: u32,
    pub texel_buffer_texels: u32,
    pub texel_buffer_alignment: u64,
    pub sampled_images: u32,
    pub storage_images: u32,
    pub timestamp_nanos: f32,
    pub(crate) push_descriptors: u32,
    /// `None` where host memory cannot be imported.
    pub(crate) import_alignment: Option<u64>,
}

impl Limits {
    pub(crate) fn of(physical: &Physical, quirks: Quirks, device_memory: u32) -> Self {
        let core = &physical.core.limits;
        let v11 = &physical.v11;
        let push: Option<vk::PhysicalDevicePushDescriptorPropertiesKHR> =
            physical.properties_of(khr::push_descriptor::NAME);
        let import: Option<vk::PhysicalDeviceExternalMemoryHostPropertiesEXT> =
            physical.properties_of(ext::external_memory_host::NAME);
        let sizes: Option<vk::PhysicalDeviceSubgroupSizeControlProperties> =
            physical.properties_of(ext::subgroup_size_control::NAME);
        let choice = sizes.filter(|sizes| {
            sizes.min_subgroup_size != sizes.max_subgroup_size
                && sizes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE)
        });
        let memory_bytes = physical.heap_size(device_memory);
        let allocation_bytes = if quirks.contains(Quirks::ALLOCATES_WHOLE_HEAP) {
            memory_bytes
        } else {
            v11.max_memory_allocation_size.saturating_sub(ROOM_FOR_PADDING).min(memory_bytes)
        };
        Self {
            memory_bytes,
            allocation_bytes,
            push_constant_bytes: core.max_push_constants_size,
            shared_memory_bytes: core.max_compute_shared_memory_size,
            group_invocations: core.max_compute_work_group_invocations,
            group_size: core.max_compute_work_group_size,
            group_count: core.max_compute_work_group_count,
            subgroup_size: v11.subgroup_size,
            subgroup_sizes: choice.map_or([v11.subgroup_size; 2], |it| [it.min_subgroup_size, it.max_subgroup_size]),
            group_subgroups: choice.map_or(u32::MAX, |sizes| sizes.max_compute_workgroup_subgroups),
            image_side: [core.max_image_dimension1_d, core.max_image_dimension2_d, core.max_image_dimension3_d],
            image_layers: core.max_image_array_layers,
            texel_buffer_texels: core.max_texel_buffer_elements,
            texel_buffer_alignment: core.min_texel_buffer_offset_alignment,
            sampled_images: core.max_per_stage_descriptor_sampled_images,
            storage_images: core.max_per_stage_descriptor_storage_images,
            timestamp_nanos: core.timestamp_period,
            push_descriptors: push.map_or(0, |push| push.max_push_descriptors),
            import_alignment: import.map(|import| import.min_imported_host_pointer_alignment),
        }
    }
}
