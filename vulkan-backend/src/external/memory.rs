//! Importing and exporting memory.
//!
//! Vulkan wants an opaque import to repeat the exporter's size, memory type and dedication, and OpenCL passes on none of
//! them. So the size is what a like object needs, and the likely types are tried in turn. For the same reason the host
//! never maps imported memory.

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

use ash::vk::{self, ExternalMemoryFeatureFlags as Can, MemoryPropertyFlags as Memory};
use ash::{ext, khr};

use super::descriptors::OwnKinds;
use super::{Handover, NO_DESCRIPTORS, Resource, lend};
use crate::block::{BUFFER_USAGE, Block};
use crate::device::ASIDE_SPIN;
use crate::physical::MAPPABLE;
use crate::{Adapter, Allocation, Device, Error, Image, ImageDescription, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryHandle {
    /// From the same driver and device.
    Opaque,
    DmaBuf,
}

/// Why memory could not be imported.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    Descriptor,
    TooSmall,
    Format,
    Failed(Error),
}

/// What an importer must know of new memory.
pub struct Exported {
    pub descriptor: OwnedFd,
    pub size: u64,
    pub is_dedicated: bool,
}

/// What a buffer or an image needs of its memory.
struct Needs {
    owner: vk::MemoryDedicatedAllocateInfo<'static>,
    memory: vk::MemoryRequirements,
    dedication: bool,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl MemoryHandle {
    pub(crate) fn raw(self) -> vk::ExternalMemoryHandleTypeFlags {
        match self {
            Self::Opaque => vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD,
            Self::DmaBuf => vk::ExternalMemoryHandleTypeFlags::DMA_BUF_EXT,
        }
    }
}

impl Adapter {
    pub fn imports_memory(&self, handle: MemoryHandle) -> bool {
        self.external_buffers(handle).contains(Can::IMPORTABLE)
    }

    pub fn exports_memory(&self) -> bool {
        self.external_buffers(MemoryHandle::Opaque).contains(Can::EXPORTABLE)
    }

    fn external_buffers(&self, handle: MemoryHandle) -> Can {
        let physical = &self.physical;
        let has_kind = handle == MemoryHandle::Opaque || physical.has(ext::external_memory_dma_buf::NAME);
        let mut answer = vk::ExternalBufferProperties::default();
        if has_kind && physical.has(khr::external_memory_fd::NAME) {
            let info = vk::PhysicalDeviceExternalBufferInfo::default().usage(BUFFER_USAGE).handle_type(handle.raw());
            // SAFETY: the device knows this type of handle.
            unsafe {
                physical.instance.get_physical_device_external_buffer_properties(physical.handle, &info, &mut answer)
            };
        }
        answer.external_memory_properties.external_memory_features
    }

    /// Whether images like this one can have imported memory.
    pub(crate) fn imports_image(&self, image: &vk::ImageCreateInfo, handle: MemoryHandle) -> bool {
        let mut external = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(handle.raw());
        let info = vk::PhysicalDeviceImageFormatInfo2::default().format(image.format).ty(image.image_type);
        let info = info.tiling(image.tiling).usage(image.usage).flags(image.flags).push_next(&mut external);
        let mut answer = vk::ExternalImageFormatProperties::default();
        let mut chain = vk::ImageFormatProperties2::default().push_next(&mut answer);
        let (instance, physical) = (self.physical.instance, self.physical.handle);
        // SAFETY: the chains are well formed.
        let asked = unsafe { instance.get_physical_device_image_format_properties2(physical, &info, &mut chain) };
        asked.is_ok() && answer.external_memory_properties.external_memory_features.contains(Can::IMPORTABLE)
    }

    /// The ordinary memory types among `allowed`, with the device's own first.
    fn likely_types(&self, allowed: u32) -> Vec<u32> {
        let (physical, ordinary) = (&self.physical, Memory::DEVICE_LOCAL | MAPPABLE | Memory::HOST_CACHED);
        let mut types: Vec<_> = (0..physical.memory.memory_type_count)
            .filter(|&index| allowed >> index & 1 == 1 && ordinary.contains(physical.memory_flags(index)))
            .collect();
        types.sort_by_key(|&index| !physical.memory_flags(index).contains(Memory::DEVICE_LOCAL));
        types
    }
}

impl Needs {
    /// Of whichever handle is not null.
    fn of(device: &Device, buffer: vk::Buffer, image: vk::Image) -> Self {
        let mut dedicated = vk::MemoryDedicatedRequirements::default();
        let mut chain = vk::MemoryRequirements2::default().push_next(&mut dedicated);
        // SAFETY: the object is alive, and the chain is well formed.
        unsafe {
            if buffer == vk::Buffer::null() {
                let info = vk::ImageMemoryRequirementsInfo2::default().image(image);
                device.raw.get_image_memory_requirements2(&info, &mut chain);
            } else {
                let info = vk::BufferMemoryRequirementsInfo2::default().buffer(buffer);
                device.raw.get_buffer_memory_requirements2(&info, &mut chain);
            }
        }
        let (owner, memory) =
            (vk::MemoryDedicatedAllocateInfo::default().buffer(buffer).image(image), chain.memory_requirements);
        Self { owner, memory, dedication: dedicated.requires_dedicated_allocation == vk::TRUE }
    }

    fn allocate(
        &self,
        device: &Device,
        memory_type: u32,
        is_dedicated: bool,
        sharing: &mut impl vk::ExtendsMemoryAllocateInfo,
    ) -> Result<vk::DeviceMemory> {
        let mut owner = self.owner;
        let mut addressed = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(self.memory.size).memory_type_index(memory_type);
        let mut info = info.push_next(sharing);
        if owner.buffer != vk::Buffer::null() {
            info = info.push_next(&mut addressed);
        }
        if is_dedicated {
            info = info.push_next(&mut owner);
        }
        // SAFETY: the size and the type are what the object needs.
        Ok(unsafe { device.raw.allocate_memory(&info, None) }?)
    }

    fn allocate_for_export(&self, device: &Device) -> Result<vk::DeviceMemory> {
        let types = device.adapter.likely_types(self.memory.memory_type_bits);
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(MemoryHandle::Opaque.raw());
        self.allocate(device, *types.first().ok_or(Error::OutOfDeviceMemory)?, self.dedication, &mut export)
    }

    fn export(&self, device: &Device, memory: vk::DeviceMemory) -> Result<Exported> {
        let info = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(MemoryHandle::Opaque.raw());
        // SAFETY: the memory was made for export, and each call gives a new descriptor.
        let descriptor = unsafe { OwnedFd::from_raw_fd(calls(device).get_memory_fd(&info)?) };
        Ok(Exported { descriptor, size: self.memory.size, is_dedicated: self.dedication })
    }

    fn import(
        &self,
        device: &'static Device,
        handle: MemoryHandle,
        descriptor: BorrowedFd,
    ) -> Result<vk::DeviceMemory, Refusal> {
        if handle == MemoryHandle::Opaque && !may_be_opaque(device, descriptor) {
            return Err(Refusal::Descriptor);
        }
        if known_size(descriptor).is_some_and(|size| size < self.memory.size) {
            return Err(Refusal::TooSmall);
        }
        let mut allowed = self.memory.memory_type_bits;
        if handle == MemoryHandle::DmaBuf {
            let mut offered = vk::MemoryFdPropertiesKHR::default();
            // SAFETY: the device has the extension, and judges the descriptor.
            unsafe { calls(device).get_memory_fd_properties(handle.raw(), descriptor.as_raw_fd(), &mut offered) }
                .map_err(|_| Refusal::Descriptor)?;
            allowed &= offered.memory_type_bits;
        }
        let types = device.adapter.likely_types(allowed);
        for is_dedicated in [false, true].into_iter().skip(self.dedication.into()) {
            for &memory_type in &types {
                let attempt = lend(descriptor, |copy| {
                    let mut import = vk::ImportMemoryFdInfoKHR::default().handle_type(handle.raw()).fd(copy);
                    self.allocate(device, memory_type, is_dedicated, &mut import)
                });
                match attempt {
                    Ok(memory) => return Ok(memory),
                    Err(error @ (NO_DESCRIPTORS | Error::Lost)) => return Err(error.into()),
                    Err(error) => log::debug!("memory was not imported as type {memory_type}: {error}"),
                }
            }
        }
        Err(Refusal::Descriptor)
    }
}

fn calls(device: &Device) -> khr::external_memory_fd::Device {
    khr::external_memory_fd::Device::new(device.adapter.physical.instance, &device.raw)
}

fn may_be_opaque(device: &'static Device, descriptor: BorrowedFd) -> bool {
    static KINDS: OwnKinds = OwnKinds::new();
    let sample = || device.adapter.exports_memory().then(|| Allocation::exported(device, 1 << 12).ok())?;
    KINDS.admit(device.adapter, descriptor, || Some(sample()?.1.descriptor))
}

/// A dma-buf tells its size in this way, and so do most opaque descriptors. Not all drivers check it.
fn known_size(descriptor: BorrowedFd) -> Option<u64> {
    // SAFETY: seeking has no preconditions.
    let [size, _] = [libc::SEEK_END, libc::SEEK_SET].map(|end| unsafe { libc::lseek(descriptor.as_raw_fd(), 0, end) });
    u64::try_from(size).ok().filter(|&size| size > 0)
}

/// A block with a buffer, and no memory yet.
fn unbacked(device: &'static Device, handle: MemoryHandle, size: u64) -> Result<(Block, Needs)> {
    device.check()?;
    let mut block = Block::unmapped(device, size);
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(handle.raw());
    _ = block.create_buffer(vk::BufferCreateInfo::default().push_next(&mut external))?;
    let needs = Needs::of(device, block.region.buffer, vk::Image::null());
    Ok((block, needs))
}

impl Allocation {
    /// The start of another owner's memory. The descriptor stays the caller's.
    pub fn from_descriptor(
        device: &'static Device,
        handle: MemoryHandle,
        descriptor: BorrowedFd,
        size: u64,
    ) -> Result<Self, Refusal> {
        let (mut block, needs) = unbacked(device, handle, size)?;
        block.bind(needs.import(device, handle, descriptor)?)?;
        Ok(Self::whole(block))
    }

    /// Device memory with an opaque descriptor, where the device [has such](Adapter::exports_memory).
    pub fn exported(device: &'static Device, size: u64) -> Result<(Self, Exported)> {
        let (mut block, needs) = unbacked(device, MemoryHandle::Opaque, size)?;
        block.bind(needs.allocate_for_export(device)?)?;
        let exported = needs.export(device, block.memory)?;
        Ok((Self::whole(block), exported))
    }
}

impl Image {
    /// An image of zeros in memory of its own, which has an opaque descriptor. Its other users have it at first.
    pub fn exported(device: &'static Device, description: ImageDescription) -> Result<(Self, Exported)> {
        let mut image = Self::unbound(device, description, Some(MemoryHandle::Opaque))?;
        let needs = Needs { dedication: true, ..Needs::of(device, vk::Buffer::null(), image.raw) };
        let mut block = Block::unmapped(device, needs.memory.size);
        block.memory = needs.allocate_for_export(device)?;
        let exported = needs.export(device, block.memory)?;
        image.bind(Allocation::whole(block))?;
        // SAFETY: the image outlives the wait.
        let (timeline, serial) = unsafe {
            device.submit_aside(device.free_queue(), |commands| {
                commands.initialise(&image);
                commands.hand_over(Resource::Image(&image), MemoryHandle::Opaque, Handover::Release);
                Ok::<_, Error>(())
            })
        }?;
        timeline.wait(serial, ASIDE_SPIN)?;
        Ok((image, exported))
    }

    /// Another owner's image, which has optimal tiling and starts its memory. The descriptor stays the caller's.
    pub fn from_descriptor(
        device: &'static Device,
        descriptor: BorrowedFd,
        description: ImageDescription,
    ) -> Result<Self, Refusal> {
        let handle = MemoryHandle::Opaque;
        let mut image = Self::unbound(device, description, Some(handle)).map_err(|error| match error {
            Error::Refused(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => Refusal::Format,
            other => other.into(),
        })?;
        let needs = Needs::of(device, vk::Buffer::null(), image.raw);
        let mut block = Block::unmapped(device, needs.memory.size);
        block.memory = needs.import(device, handle, descriptor)?;
        image.bind(Allocation::whole(block))?;
        Ok(image)
    }
}
