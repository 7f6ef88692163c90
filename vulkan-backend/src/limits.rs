//! A device's sizes and counts.

use ash::{ext, khr, vk};
use scoria_quirks::{Driver, Quirks};

use crate::Features;
use crate::memory_types::MemoryTypes;
use crate::physical::Physical;

/// A block is padded, and must still be within `maxMemoryAllocationSize`.
const ROOM_FOR_PADDING: u64 = 4 << 20;
/// About how long a sleeping thread takes to notice the end of a batch.
const HOST_TIMING_NANOS: f32 = 50_000.0;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub memory_bytes: u64,
    pub allocation_bytes: u64,
    pub push_constant_bytes: u32,
    pub shared_memory_bytes: u32,
    pub group_invocations: u32,
    pub group_size: [u32; 3],
    pub group_count: [u32; 3],
    /// What pipelines are pinned to, unless they ask for another. It is 1 without [`Features::subgroups`].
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
    pub(crate) fn of(
        physical: &Physical,
        features: &Features,
        driver: &Driver,
        quirks: Quirks,
        memory: &MemoryTypes,
    ) -> Self {
        let core = &physical.core.limits;
        let v11 = &physical.v11;
        let push: Option<vk::PhysicalDevicePushDescriptorPropertiesKHR> =
            physical.properties_of(khr::push_descriptor::NAME);
        let import: Option<vk::PhysicalDeviceExternalMemoryHostPropertiesEXT> =
            physical.properties_of(ext::external_memory_host::NAME);
        let sizes: Option<vk::PhysicalDeviceSubgroupSizeControlProperties> =
            physical.properties_of(ext::subgroup_size_control::NAME);
        let choice = sizes.filter(|sizes| {
            features.subgroups
                && physical.offer.size_control.subgroup_size_control == vk::TRUE
                && sizes.min_subgroup_size != sizes.max_subgroup_size
                && sizes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE)
        });
        let usual = if features.subgroups { v11.subgroup_size } else { 1 };
        let subgroup_sizes = choice.map_or([usual; 2], |it| [it.min_subgroup_size, it.max_subgroup_size]);
        let heaps = || memory.of_buffers(physical).map(|index| physical.heap_size(index));
        let mut allocation_bytes = heaps().max().unwrap_or(0);
        if !quirks.contains(Quirks::ALLOCATES_WHOLE_HEAP) {
            let buffers: Option<vk::PhysicalDeviceMaintenance4Properties> =
                physical.properties_of(khr::maintenance4::NAME);
            let most = v11.max_memory_allocation_size.min(buffers.map_or(u64::MAX, |buffers| buffers.max_buffer_size));
            allocation_bytes = allocation_bytes.min(most.saturating_sub(ROOM_FOR_PADDING));
        }
        Self {
            memory_bytes: heaps().sum(),
            allocation_bytes,
            push_constant_bytes: core.max_push_constants_size,
            shared_memory_bytes: core.max_compute_shared_memory_size,
            group_invocations: core.max_compute_work_group_invocations,
            group_size: core.max_compute_work_group_size,
            group_count: core.max_compute_work_group_count,
            subgroup_size: usual.min(driver.tuning.widest_usual_sub_group).clamp(subgroup_sizes[0], subgroup_sizes[1]),
            subgroup_sizes,
            group_subgroups: choice.map_or(u32::MAX, |sizes| sizes.max_compute_workgroup_subgroups),
            image_side: [core.max_image_dimension1_d, core.max_image_dimension2_d, core.max_image_dimension3_d],
            image_layers: core.max_image_array_layers,
            texel_buffer_texels: core.max_texel_buffer_elements,
            texel_buffer_alignment: core.min_texel_buffer_offset_alignment,
            sampled_images: core.max_per_stage_descriptor_sampled_images,
            storage_images: core.max_per_stage_descriptor_storage_images,
            timestamp_nanos: if features.timestamp_bits > 0 { core.timestamp_period } else { HOST_TIMING_NANOS },
            push_descriptors: push.map_or(0, |push| push.max_push_descriptors),
            import_alignment: import.map(|import| import.min_imported_host_pointer_alignment),
        }
    }
}
