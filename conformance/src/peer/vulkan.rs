//! An application's own Vulkan device, on the same GPU as a session.

use std::cell::{Cell, RefCell};
use std::os::fd::{FromRawFd, OwnedFd};

use ash::{khr, vk};

use crate::cl::sys::*;
use crate::{Error, Result, Session, require};

const OPAQUE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};
/// More than a test has under way.
const COMMAND_BUFFERS: u32 = 8;

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// What it makes lasts as long as it does.
pub struct Vulkan {
    device: ash::Device,
    instance: ash::Instance,
    memory_types: Vec<vk::MemoryType>,
    family: u32,
    queue: vk::Queue,
    commands: Vec<vk::CommandBuffer>,
    submitted: Cell<usize>,
    destructors: RefCell<Vec<Destructor>>,
    _entry: ash::Entry,
}

/// A buffer of words, or an image whose pixels are. Between submissions it belongs to its other users.
pub struct Shared {
    buffer: vk::Buffer,
    image: vk::Image,
    size: [u32; 2],
    memory: vk::DeviceMemory,
    staging: vk::Buffer,
    staged: *mut u32,
}

/// What a submission does to a [`Shared`].
#[derive(Clone, Copy)]
pub enum Action {
    /// Sets every word.
    Fill(u32),
    Upload,
    /// This many rows.
    Download(u32),
    /// Gives a new image its layout.
    Prepare,
}

impl From<vk::Result> for Error {
    #[track_caller]
    fn from(result: vk::Result) -> Self {
        Self::Failed(format!("Vulkan answered {result:?} at {}", std::panic::Location::caller()))
    }
}

impl Shared {
    /// The words that an upload takes and a download gives.
    pub fn staged(&mut self) -> &mut [u32] {
        // SAFETY: the mapping has this size, and tests keep it no longer than their device.
        unsafe { std::slice::from_raw_parts_mut(self.staged, (self.size[0] * self.size[1]) as usize) }
    }
}

impl Vulkan {
    /// Skips the test unless the session's device imports opaque memory.
    pub fn open(s: &Session) -> Result<Self> {
        s.require("cl_khr_external_memory_opaque_fd")?;
        let uuid: Vec<u8> = s.device.info(CL_DEVICE_UUID_KHR)?;
        let mut names = vec![khr::external_memory_fd::NAME.as_ptr()];
        if s.device.has("cl_khr_external_semaphore_opaque_fd") {
            names.push(khr::external_semaphore_fd::NAME.as_ptr());
        }
        // SAFETY: the descriptions are complete, and ask only for what the device has.
        unsafe {
            let entry = ash::Entry::load().map_err(|_| Error::Unsupported("Vulkan".into()))?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let physical = instance.enumerate_physical_devices()?.into_iter().find(|&physical| {
                let mut ids = vk::PhysicalDeviceIDProperties::default();
                let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
                instance.get_physical_device_properties2(physical, &mut chain);
                uuid == ids.device_uuid
            });
            require(physical.is_some(), "the same device in Vulkan")?;
            let physical = physical.unwrap_or_default();
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.unwrap_or(0) as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
            let device = instance.create_device(physical, &info, None)?;
            let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let pool = device.create_command_pool(&info.queue_family_index(family), None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(COMMAND_BUFFERS);
            let destroy: Destructor = Box::new(move |device| device.destroy_command_pool(pool, None));
            Ok(Self {
                memory_types: instance.get_physical_device_memory_properties(physical).memory_types_as_slice().into(),
                family,
                queue: device.get_device_queue(family, 0),
                commands: device.allocate_command_buffers(&info)?,
                submitted: Cell::new(0),
                destructors: vec![destroy].into(),
                device,
                instance,
                _entry: entry,
            })
        }
    }

    fn on_drop(&self, destroy: impl FnOnce(&ash::Device) + 'static) {
        self.destructors.borrow_mut().push(Box::new(destroy));
    }

    fn allocate(&self, needs: vk::MemoryRequirements, is_shared: bool) -> Result<vk::DeviceMemory> {
        use vk::MemoryPropertyFlags as Flags;
        let flags = if is_shared { Flags::DEVICE_LOCAL } else { Flags::HOST_VISIBLE | Flags::HOST_COHERENT };
        let suits = |index: &usize| {
            needs.memory_type_bits >> index & 1 == 1 && self.memory_types[*index].property_flags.contains(flags)
        };
        let index = (0..self.memory_types.len()).find(suits).ok_or_else(|| Error::failed("no type of memory suits"))?;
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(OPAQUE);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
        // SAFETY: the description is complete, and the memory is freed when the device is idle.
        unsafe {
            let memory =
                self.device.allocate_memory(&if is_shared { info.push_next(&mut export) } else { info }, None)?;
            self.on_drop(move |device| device.free_memory(memory, None));
            Ok(memory)
        }
    }

    fn plain_buffer(&self, words: u32, is_shared: bool) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(OPAQUE);
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(4 * u64::from(words));
        let info = info.usage(usage | vk::BufferUsageFlags::STORAGE_BUFFER);
        // SAFETY: as in `allocate`.
        unsafe {
            let buffer =
                self.device.create_buffer(&if is_shared { info.push_next(&mut external) } else { info }, None)?;
            self.on_drop(move |device| device.destroy_buffer(buffer, None));
            let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer), is_shared)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, memory))
        }
    }

    fn shared(&self, buffer: vk::Buffer, image: vk::Image, memory: vk::DeviceMemory, size: [u32; 2]) -> Result<Shared> {
        let (staging, visible) = self.plain_buffer(size[0] * size[1], false)?;
        // SAFETY: the host can see that memory.
        let staged = unsafe { self.device.map_memory(visible, 0, vk::WHOLE_SIZE, Default::default()) }?.cast();
        Ok(Shared { buffer, image, size, memory, staging, staged })
    }

    pub fn buffer(&self, words: usize) -> Result<Shared> {
        let (buffer, memory) = self.plain_buffer(words as u32, true)?;
        self.shared(buffer, vk::Image::null(), memory, [words as u32, 1])
    }

    /// With four normalised bytes in a pixel, and optimal tiling.
    pub fn image(&self, width: usize, height: usize) -> Result<Shared> {
        use vk::ImageUsageFlags as Usage;
        let [width, height] = [width as u32, height as u32];
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(OPAQUE);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(vk::Format::R8G8B8A8_UNORM)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED | Usage::STORAGE)
            .push_next(&mut external);
        // SAFETY: as in `allocate`.
        let shared = unsafe {
            let image = self.device.create_image(&info, None)?;
            self.on_drop(move |device| device.destroy_image(image, None));
            let memory = self.allocate(self.device.get_image_memory_requirements(image), true)?;
            self.device.bind_image_memory(image, memory, 0)?;
            self.shared(vk::Buffer::null(), image, memory, [width, height])?
        };
        self.run(&shared, Action::Prepare)?;
        Ok(shared)
    }

    pub fn descriptor(&self, shared: &Shared) -> Result<OwnedFd> {
        let calls = khr::external_memory_fd::Device::new(&self.instance, &self.device);
        let info = vk::MemoryGetFdInfoKHR::default().memory(shared.memory).handle_type(OPAQUE);
        // SAFETY: the memory was made for export, and each call gives a new descriptor.
        unsafe { Ok(OwnedFd::from_raw_fd(calls.get_memory_fd(&info)?)) }
    }

    /// Only where the session's device has `cl_khr_external_semaphore_opaque_fd`.
    pub fn semaphore(&self) -> Result<vk::Semaphore> {
        let mut export =
            vk::ExportSemaphoreCreateInfo::default().handle_types(vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD);
        // SAFETY: as in `allocate`.
        unsafe {
            let semaphore =
                self.device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut export), None)?;
            self.on_drop(move |device| device.destroy_semaphore(semaphore, None));
            Ok(semaphore)
        }
    }

    pub fn semaphore_descriptor(&self, semaphore: vk::Semaphore) -> Result<OwnedFd> {
        let calls = khr::external_semaphore_fd::Device::new(&self.instance, &self.device);
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore);
        let info = info.handle_type(vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD);
        // SAFETY: as in `descriptor`.
        unsafe { Ok(OwnedFd::from_raw_fd(calls.get_semaphore_fd(&info)?)) }
    }

    pub fn submit(
        &self,
        waits: &[vk::Semaphore],
        shared: &Shared,
        action: Action,
        signals: &[vk::Semaphore],
    ) -> Result {
        let commands = [self.commands[self.submitted.replace(self.submitted.get() + 1) % self.commands.len()]];
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
        let info = vk::SubmitInfo::default().wait_semaphores(waits).wait_dst_stage_mask(&stages);
        // SAFETY: the command buffer is not pending, and all that it names lasts as long as the device.
        unsafe {
            self.device.begin_command_buffer(commands[0], &Default::default())?;
            self.record(commands[0], shared, action);
            self.device.end_command_buffer(commands[0])?;
            let info = info.command_buffers(&commands).signal_semaphores(signals);
            Ok(self.device.queue_submit(self.queue, &[info], vk::Fence::null())?)
        }
    }

    /// # Safety
    /// The command buffer is in recording.
    unsafe fn record(&self, commands: vk::CommandBuffer, shared: &Shared, action: Action) {
        let (device, &Shared { buffer, image, size: [width, height], staging, .. }) = (&self.device, shared);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(WHOLE.aspect_mask).layer_count(1);
        let rows = |height| {
            [vk::BufferImageCopy::default().image_subresource(layers).image_extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            })]
        };
        let (is_image, bytes) = (image != vk::Image::null(), [vk::BufferCopy::default().size(4 * u64::from(width))]);
        // SAFETY: the caller's promise, and the ranges are the objects' own.
        unsafe {
            match action {
                Action::Prepare => self.barrier(commands, shared, [self.family; 2], vk::ImageLayout::UNDEFINED),
                _ => self.barrier(commands, shared, [vk::QUEUE_FAMILY_EXTERNAL, self.family], GENERAL),
            }
            match action {
                Action::Fill(word) if is_image => {
                    let colour =
                        vk::ClearColorValue { float32: word.to_le_bytes().map(|byte| f32::from(byte) / 255.0) };
                    device.cmd_clear_color_image(commands, image, GENERAL, &colour, &[WHOLE]);
                }
                Action::Fill(word) => device.cmd_fill_buffer(commands, buffer, 0, vk::WHOLE_SIZE, word),
                Action::Upload if is_image => {
                    device.cmd_copy_buffer_to_image(commands, staging, image, GENERAL, &rows(height));
                }
                Action::Upload => device.cmd_copy_buffer(commands, staging, buffer, &bytes),
                Action::Download(count) if is_image => {
                    device.cmd_copy_image_to_buffer(commands, image, GENERAL, staging, &rows(count.min(height)));
                }
                Action::Download(_) => device.cmd_copy_buffer(commands, buffer, staging, &bytes),
                Action::Prepare => {}
            }
            self.barrier(commands, shared, [self.family, vk::QUEUE_FAMILY_EXTERNAL], GENERAL);
        }
    }

    /// # Safety
    /// As for [`Self::record`].
    unsafe fn barrier(&self, commands: vk::CommandBuffer, shared: &Shared, [from, to]: [u32; 2], was: vk::ImageLayout) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let (earlier, later) = (Access::MEMORY_WRITE, Access::MEMORY_READ | Access::MEMORY_WRITE);
        let host = [vk::MemoryBarrier::default().src_access_mask(earlier).dst_access_mask(Access::HOST_READ)];
        let buffer = vk::BufferMemoryBarrier::default().src_access_mask(earlier).dst_access_mask(later);
        let buffer = buffer.src_queue_family_index(from).dst_queue_family_index(to).size(vk::WHOLE_SIZE);
        let image = vk::ImageMemoryBarrier::default().src_access_mask(earlier).dst_access_mask(later);
        let image = image.src_queue_family_index(from).dst_queue_family_index(to).old_layout(was).new_layout(GENERAL);
        let (buffers, images) = ([buffer.buffer(shared.buffer)], [image.image(shared.image).subresource_range(WHOLE)]);
        let (buffers, images) =
            if shared.image == vk::Image::null() { (&buffers[..], &[][..]) } else { (&[][..], &images[..]) };
        let (all, flags) = (Stages::ALL_COMMANDS, Default::default());
        // SAFETY: the caller's promise.
        unsafe { self.device.cmd_pipeline_barrier(commands, all, all | Stages::HOST, flags, &host, buffers, images) };
    }

    pub fn finish(&self) -> Result {
        // SAFETY: one thread uses the queue.
        Ok(unsafe { self.device.queue_wait_idle(self.queue) }?)
    }

    pub fn run(&self, shared: &Shared, action: Action) -> Result {
        self.submit(&[], shared, action, &[])?;
        self.finish()
    }

    pub fn write(&self, shared: &mut Shared, words: &[u32]) -> Result {
        shared.staged().copy_from_slice(words);
        self.run(shared, Action::Upload)
    }

    pub fn read(&self, shared: &mut Shared) -> Result<Vec<u32>> {
        self.run(shared, Action::Download(u32::MAX))?;
        Ok(shared.staged().to_vec())
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        _ = self.finish();
        self.destructors.take().into_iter().for_each(|destroy| destroy(&self.device));
        // SAFETY: all that they made has gone.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
