//! Images. Each stays in the general layout.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

use crate::device::ASIDE_SPIN;
use crate::external::MemoryHandle;
use crate::{Access, Allocation, Binding, Device, Result, Timeline, ZeroedPool};

/// Images have no address, so the barrier planner knows each by a number that no canonical address can be.
static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(1 << 62);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
}

#[derive(Clone, Copy, Debug)]
pub struct ImageDescription {
    pub format: vk::Format,
    /// These two apply when it is bound as a sampled image.
    pub sampled_format: vk::Format,
    pub swizzle: [vk::ComponentSwizzle; 4],
    pub shape: Shape,
    /// Width, height, and depth or layers. Positions within an image have the same form.
    pub extent: [u32; 3],
}

pub struct Image {
    device: &'static Device,
    pub(crate) raw: vk::Image,
    sampled_view: vk::ImageView,
    /// Null if the format cannot be stored to.
    storage_view: vk::ImageView,
    pub description: ImageDescription,
    identity: u64,
    memory: Option<Allocation>,
    /// The batch that clears it.
    clearing: Option<(&'static Timeline, u64)>,
}

impl Shape {
    fn types(self) -> (vk::ImageType, vk::ImageViewType) {
        match self {
            Self::D1 => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            Self::D1Array => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY),
            Self::D2 => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Self::D2Array => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Self::D3 => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
        }
    }
}

impl Image {
    /// An image of zeros.
    pub fn new(pool: &ZeroedPool, description: ImageDescription) -> Result<Self> {
        let device = pool.device();
        let mut image = Self::unbound(device, description, None)?;
        // SAFETY: the image is alive.
        image.bind(pool.allocate_for_image(unsafe { device.raw.get_image_memory_requirements(image.raw) })?)?;
        // SAFETY: `drop` waits for the clearing.
        image.clearing = Some(unsafe { device.submit_clearing(|commands| commands.initialise(&image)) }?);
        Ok(image)
    }

    /// An image with no memory yet, which will have this type of handle if it is imported.
    pub(crate) fn unbound(
        device: &'static Device,
        description: ImageDescription,
        handle: Option<MemoryHandle>,
    ) -> Result<Self> {
        device.check()?;
        let ImageDescription { format, sampled_format, shape, extent, .. } = description;
        let mut usage =
            vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::SAMPLED;
        if device.adapter.image_uses(format).write {
            usage |= vk::ImageUsageFlags::STORAGE;
        }
        let identity = NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed);
        let mut image = Self {
            device,
            raw: vk::Image::null(),
            sampled_view: vk::ImageView::null(),
            storage_view: vk::ImageView::null(),
            description,
            identity,
            memory: None,
            clearing: None,
        };
        let (layers, _, size) = image.locate([0; 3], extent);
        let mut info = vk::ImageCreateInfo::default()
            .image_type(shape.types().0)
            .format(format)
            .extent(size)
            .mip_levels(1)
            .array_layers(layers.layer_count)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        if sampled_format != format {
            info = info.flags(vk::ImageCreateFlags::MUTABLE_FORMAT);
        }
        let mut external = vk::ExternalMemoryImageCreateInfo::default();
        if let Some(handle) = handle {
            if !device.adapter.imports_image(&info, handle) {
                return Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED.into());
            }
            external.handle_types = handle.raw();
            info = info.push_next(&mut external);
        }
        // SAFETY: the description is complete, and `drop` destroys the image.
        image.raw = unsafe { device.raw.create_image(&info, None) }?;
        Ok(image)
    }

    /// Takes over memory that meets the image's requirements, and makes its views.
    pub(crate) fn bind(&mut self, memory: Allocation) -> Result<()> {
        let ImageDescription { format, sampled_format, swizzle: [r, g, b, a], shape, .. } = self.description;
        let (device, memory) = (self.device, self.memory.insert(memory));
        let view = vk::ImageViewCreateInfo::default().image(self.raw).view_type(shape.types().1).format(format);
        let view = view.subresource_range(Self::WHOLE);
        // SAFETY: the descriptions are complete, and `drop` destroys whatever was made.
        unsafe {
            device.raw.bind_image_memory(self.raw, memory.memory(), memory.region().offset)?;
            if device.adapter.image_uses(format).write {
                self.storage_view = device.raw.create_image_view(&view, None)?;
            }
            let mut only_sampled = vk::ImageViewUsageCreateInfo::default().usage(vk::ImageUsageFlags::SAMPLED);
            let view = view.format(sampled_format).components(vk::ComponentMapping { r, g, b, a });
            self.sampled_view = device.raw.create_image_view(&view.push_next(&mut only_sampled), None)?;
        }
        Ok(())
    }

    pub(crate) const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        base_mip_level: 0,
        level_count: 1,
        base_array_layer: 0,
        layer_count: vk::REMAINING_ARRAY_LAYERS,
    };

    pub fn binding(&self) -> Binding {
        Binding::image(self.sampled_view, self.storage_view)
    }

    pub fn access(&self, writes: bool) -> Access {
        Access::new(self.identity..self.identity + 1, writes)
    }

    /// A box of texels in Vulkan's terms, which keep layers apart from depth.
    pub(crate) fn locate(
        &self,
        [x, y, z]: [u32; 3],
        [width, height, count]: [u32; 3],
    ) -> (vk::ImageSubresourceLayers, vk::Offset3D, vk::Extent3D) {
        let layered = self.description.shape != Shape::D3;
        let (base_array_layer, layer_count, z, depth) = if layered { (z, count, 0, 1) } else { (0, 1, z, count) };
        let aspect_mask = vk::ImageAspectFlags::COLOR;
        (
            vk::ImageSubresourceLayers { aspect_mask, mip_level: 0, base_array_layer, layer_count },
            vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 },
            vk::Extent3D { width, height, depth },
        )
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if let Some((timeline, serial)) = self.clearing {
            // This fails only on a lost device, which has nothing to wait for.
            let _ = timeline.wait(serial, ASIDE_SPIN);
        }
        if !self.device.settle() {
            return;
        }
        // SAFETY: whoever recorded commands on the image kept it alive until they ended. Null handles are ignored.
        unsafe {
            self.device.raw.destroy_image_view(self.sampled_view, None);
            self.device.raw.destroy_image_view(self.storage_view, None);
            self.device.raw.destroy_image(self.raw, None);
        }
    }
}
