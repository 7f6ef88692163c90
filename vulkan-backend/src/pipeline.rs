//! Compute pipelines.

use ash::vk;

use crate::{Device, Error, Result, spirv_1_0};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BindingKind {
    SampledImage,
    StorageImage,
    UniformTexels,
    StorageTexels,
    Sampler,
}

impl BindingKind {
    pub(crate) fn raw(self) -> vk::DescriptorType {
        match self {
            Self::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
            Self::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
            Self::UniformTexels => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            Self::StorageTexels => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            Self::Sampler => vk::DescriptorType::SAMPLER,
        }
    }
}

/// The value of a descriptor. Vulkan reads the part that the descriptor's kind calls for.
#[derive(Clone, Copy, Default)]
pub struct Binding {
    image: vk::DescriptorImageInfo,
    storage_image: vk::DescriptorImageInfo,
    pub(crate) texels: vk::BufferView,
}

impl Binding {
    pub(crate) fn image(sampled: vk::ImageView, storage: vk::ImageView) -> Self {
        let info = |view| vk::DescriptorImageInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL);
        Self { image: info(sampled), storage_image: info(storage), ..Self::default() }
    }

    pub(crate) fn image_as(&self, kind: BindingKind) -> &vk::DescriptorImageInfo {
        if kind == BindingKind::StorageImage { &self.storage_image } else { &self.image }
    }

    pub(crate) fn sampler(sampler: vk::Sampler) -> Self {
        Self { image: vk::DescriptorImageInfo::default().sampler(sampler), ..Self::default() }
    }

    pub(crate) fn texels(texels: vk::BufferView) -> Self {
        Self { texels, ..Self::default() }
    }
}

pub struct PipelineDescription<'a> {
    /// A compute shader whose entry point is `main`.
    pub spirv: &'a [u32],
    /// The specialisation constants, by id.
    pub constants: &'a [u32],
    /// Descriptor set 0, by binding.
    pub bindings: &'a [BindingKind],
    pub push_constant_bytes: u32,
    /// The size that subgroups must have, if any. It is within [`crate::Limits::subgroup_sizes`].
    pub subgroup_size: Option<u32>,
}

pub struct Pipeline {
    device: &'static Device,
    pub(crate) raw: vk::Pipeline,
    pub(crate) layout: vk::PipelineLayout,
    pub(crate) set_layout: vk::DescriptorSetLayout,
    pub(crate) bindings: Vec<BindingKind>,
    pub(crate) pushes_descriptors: bool,
    cache: vk::PipelineCache,
}

impl Pipeline {
    /// Compiles a pipeline, with the help of what [`Self::take_cache`] gave for the same description, if anything.
    ///
    /// # Safety
    /// The SPIR-V is valid for this device and matches the description, and `cached` is empty or unaltered.
    pub unsafe fn new(device: &'static Device, description: &PipelineDescription, cached: &[u8]) -> Result<Self> {
        let mut pipeline = Self {
            device,
            raw: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            set_layout: vk::DescriptorSetLayout::null(),
            bindings: description.bindings.to_vec(),
            pushes_descriptors: description.bindings.len() <= device.adapter.limits.push_descriptors as usize,
            cache: vk::PipelineCache::null(),
        };
        pipeline.create_layout(description.push_constant_bytes)?;

        let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let entries: Vec<_> = (0..description.constants.len() as u32).map(entry).collect();
        let values: Vec<u8> = description.constants.iter().flat_map(|value| value.to_ne_bytes()).collect();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let mut subgroups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .name(c"main")
            .specialization_info(&constants);
        let [smallest, largest] = device.adapter.limits.subgroup_sizes;
        if let Some(size) = description.subgroup_size
            && smallest < largest
        {
            subgroups.required_subgroup_size = size;
            stage = stage.push_next(&mut subgroups);
        }
        let older = device.adapter.physical.is_older().then(|| spirv_1_0::rewrite(description.spirv));
        let (raw, spirv) = (&device.raw, older.as_deref().unwrap_or(description.spirv));
        // SAFETY: the caller's promise. The module is needed only while the pipeline is being made.
        unsafe {
            pipeline.cache =
                raw.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(cached), None)?;
            let module = raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)?;
            let info = vk::ComputePipelineCreateInfo::default().stage(stage.module(module)).layout(pipeline.layout);
            let made = raw.create_compute_pipelines(pipeline.cache, &[info], None);
            raw.destroy_shader_module(module, None);
            pipeline.raw = made.map_err(|(_, result)| Error::from(result))?[0];
        }
        Ok(pipeline)
    }

    fn create_layout(&mut self, push_constant_bytes: u32) -> Result<()> {
        let binding = |(index, kind): (u32, &BindingKind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind.raw())
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        };
        let bindings: Vec<_> = (0..).zip(&self.bindings).map(binding).collect();
        let mut sets = Vec::new();
        if !bindings.is_empty() {
            let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            if self.pushes_descriptors {
                info = info.flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
            }
            // SAFETY: the description is complete, and `drop` destroys the layout.
            self.set_layout = unsafe { self.device.raw.create_descriptor_set_layout(&info, None) }?;
            sets.push(self.set_layout);
        }
        let pushed = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(push_constant_bytes.max(4))];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&pushed);
        // SAFETY: as above.
        self.layout = unsafe { self.device.raw.create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    /// Hands over what the driver would keep to make this pipeline again faster.
    pub fn take_cache(&mut self) -> Vec<u8> {
        let cache = std::mem::take(&mut self.cache);
        if cache == vk::PipelineCache::null() {
            return Vec::new();
        }
        // SAFETY: the cache is live, and a pipeline does not depend on the cache it came from.
        unsafe {
            let bytes = self.device.raw.get_pipeline_cache_data(cache).unwrap_or_default();
            self.device.raw.destroy_pipeline_cache(cache, None);
            bytes
        }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        if !self.device.settle() {
            return;
        }
        let raw = &self.device.raw;
        // SAFETY: whoever dispatched the pipeline kept it alive until that ended. Null handles are ignored.
        unsafe {
            raw.destroy_pipeline(self.raw, None);
            raw.destroy_pipeline_cache(self.cache, None);
            raw.destroy_pipeline_layout(self.layout, None);
            raw.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}
