//! One Vulkan allocation, spanned by one buffer.

use std::ptr::NonNull;
use std::sync::OnceLock;

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};
use ash::{ext, khr};
use scoria_quirks::Quirks;

use crate::address_space::{LAST_RESERVE, RESERVE, has_room, page_bytes};
use crate::host_cache::HostCache;
use crate::physical::MAPPABLE;
use crate::{Access, Device, Error, Result};

const HOST_HANDLE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

pub(crate) const BUFFER_USAGE: Usage = Usage::from_raw(
    Usage::TRANSFER_SRC.as_raw()
        | Usage::TRANSFER_DST.as_raw()
        | Usage::UNIFORM_TEXEL_BUFFER.as_raw()
        | Usage::STORAGE_TEXEL_BUFFER.as_raw()
        | Usage::STORAGE_BUFFER.as_raw()
        | Usage::SHADER_DEVICE_ADDRESS.as_raw(),
);

/// The host side of a larger shared block stays pageable, so that only what is touched takes memory.
const LARGEST_PINNED_TWIN: u64 = 1 << 30;

/// Where the smallest 64-bit address space ends. If the host refuses an address past this, it has none so high.
const BEYOND_USUAL_ADDRESSES: u64 = 1 << 39;

/// Some bytes that commands can name. It does not keep them alive.
#[derive(Clone, Copy, Debug, Default)]
pub struct Region {
    pub(crate) buffer: vk::Buffer,
    pub(crate) offset: u64,
    /// The device address of the first byte.
    pub address: u64,
    pub size: u64,
    /// Whether it is pinned host memory.
    pub is_pinned: bool,
}

impl Region {
    pub fn part(self, offset: u64, size: u64) -> Self {
        assert!(offset + size <= self.size, "a part lies within its region");
        Self { offset: self.offset + offset, address: self.address + offset, size, ..self }
    }

    pub fn access(self, writes: bool) -> Access {
        Access::new(self.address..self.address + self.size, writes)
    }
}

pub(crate) struct Block {
    device: &'static Device,
    pub memory: vk::DeviceMemory,
    /// In a block for images there is no buffer, and the address is 0.
    pub region: Region,
    /// The host address, once known; 0 if there is none.
    host: OnceLock<usize>,
    twin: Option<Twin>,
    /// Only where the host's cache is not coherent.
    pub cache: Option<HostCache>,
}

/// How a block of device memory is to be allocated.
#[derive(Clone, Copy)]
pub(crate) struct Purpose {
    /// Memory that is dedicated to the block's buffer can double the speed of scattered accesses.
    pub is_dedicated: bool,
    /// See [`Quirks::CAPTURED_ADDRESSES_ARE_LOW`].
    pub is_captured: bool,
}

impl Purpose {
    pub const DEDICATED: Self = Self { is_dedicated: true, is_captured: false };
}

/// Host memory whose addresses equal a block's device addresses.
struct Twin {
    start: usize,
    size: usize,
    import: Option<Box<Block>>,
}

impl Block {
    fn empty(device: &'static Device, size: u64) -> Self {
        let region = Region { size, ..Region::default() };
        Self { device, memory: vk::DeviceMemory::null(), region, host: OnceLock::new(), twin: None, cache: None }
    }

    /// One that the host will not see, and that has no buffer or memory yet.
    pub fn unmapped(device: &'static Device, size: u64) -> Self {
        let mut block = Self::empty(device, size);
        block.host = OnceLock::from(0);
        block
    }

    pub fn for_images(device: &'static Device, memory_type: u32, size: u64) -> Result<Self> {
        let mut block = Self::empty(device, size);
        let info = vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(memory_type);
        // SAFETY: the memory type is one of this device's.
        block.memory = unsafe { device.raw.allocate_memory(&info, None) }?;
        block.check_backed(memory_type)?;
        Ok(block)
    }

    pub fn on_host(device: &'static Device, size: u64) -> Result<Self> {
        Self::on_host_for(device, size, Purpose::DEDICATED)
    }

    pub fn on_host_for(device: &'static Device, size: u64, purpose: Purpose) -> Result<Self> {
        Self::allocate(device, device.adapter.memory_types.host, size, purpose)
    }

    /// The host reads it quickly, but sees what the device has written only after [`HostCache::invalidate`].
    pub fn incoherent(device: &'static Device, memory_type: u32, size: u64) -> Result<Self> {
        let mut block = Self::allocate(device, memory_type, size, Purpose::DEDICATED)?;
        let mapping = block.map().ok_or(Error::OutOfHostMemory)?;
        if device.adapter.physical.models_host_cache && !has_room(size + LAST_RESERVE) {
            return Err(Error::OutOfDeviceMemory);
        }
        block.cache = Some(HostCache::new(device, block.memory, mapping, size));
        Ok(block)
    }

    pub fn on_device(device: &'static Device, size: u64, purpose: Purpose) -> Result<Self> {
        let allocate = |memory_type| Self::allocate(device, memory_type, size, purpose);
        let types = &device.adapter.memory_types;
        match (allocate(types.device), types.overflow) {
            (Err(Error::OutOfDeviceMemory), Some(overflow)) => allocate(overflow),
            (result, _) => result,
        }
    }

    /// Device addresses with no memory behind them.
    pub fn sparse(device: &'static Device, size: u64) -> Result<Self> {
        if device.adapter.physical.offer.core.sparse_binding == vk::FALSE {
            return Err(Error::OutOfDeviceMemory);
        }
        let mut block = Self::unmapped(device, size);
        _ = block.create_buffer(vk::BufferCreateInfo::default().flags(vk::BufferCreateFlags::SPARSE_BINDING))?;
        // SAFETY: a sparse buffer has its address from the start.
        unsafe { block.learn_address() };
        Ok(block)
    }

    fn allocate(device: &'static Device, wanted: u32, size: u64, purpose: Purpose) -> Result<Self> {
        let (physical, mut block) = (&device.adapter.physical, Self::empty(device, size));
        let (mut buffer, mut flags) = (vk::BufferCreateInfo::default(), vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if purpose.is_captured {
            buffer.flags |= vk::BufferCreateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY;
            flags |= vk::MemoryAllocateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY;
        }
        let needs = block.create_buffer(buffer)?;
        // Only an open device tells which types buffers may have.
        let allowed = physical.allowed_like(wanted, needs.memory_type_bits);
        let memory_type =
            allowed.filter(|&index| needs.size <= physical.heap_size(index)).ok_or(Error::OutOfDeviceMemory)?;
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(block.region.buffer);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(memory_type);
        block.back(if purpose.is_dedicated { info.push_next(&mut dedicated) } else { info }, flags)?;
        let is_for_host = device.adapter.memory_types.incoherent == Some(wanted);
        if !physical.memory_flags(memory_type).contains(if is_for_host { Memory::HOST_VISIBLE } else { MAPPABLE }) {
            block.host = OnceLock::from(0);
        }
        block.check_backed(memory_type)?;
        Ok(block)
    }

    fn check_backed(&self, memory_type: u32) -> Result<()> {
        let adapter = self.device.adapter;
        let is_doubtful = adapter.quirks.contains(Quirks::HIDES_FAILED_ALLOCATIONS)
            && adapter.physical.memory_flags(memory_type).contains(MAPPABLE);
        if is_doubtful && self.map().is_none_or(|host| host.as_ptr().cast() == libc::MAP_FAILED) {
            return Err(Error::OutOfDeviceMemory);
        }
        Ok(())
    }

    /// # Safety
    /// The range is mapped, is aligned as the device asks of imports, and outlives the block.
    pub unsafe fn import(device: &'static Device, start: usize, size: u64) -> Result<Self> {
        let must_be_writable = device.adapter.quirks.contains(Quirks::PINS_IMPORTS_LATE);
        // SAFETY: the range is mapped, and keeps its contents.
        if must_be_writable && unsafe { libc::madvise(start as _, size as _, libc::MADV_POPULATE_WRITE) } != 0 {
            return Err(Error::OutOfHostMemory);
        }
        let mut block = Self::empty(device, size);
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HOST_HANDLE);
        let needs = block.create_buffer(vk::BufferCreateInfo::default().push_next(&mut external))?;
        let mut offered = vk::MemoryHostPointerPropertiesEXT::default();
        let query = device.host_import.fp().get_memory_host_pointer_properties_ext;
        // SAFETY: the caller's promise; an alignment for imports exists only with the extension.
        unsafe { query(device.raw.handle(), HOST_HANDLE, start as _, &mut offered) }.result()?;
        let allowed = needs.memory_type_bits & offered.memory_type_bits;
        let memory_type = device.adapter.physical.memory_type(allowed, MAPPABLE).ok_or(Error::OutOfHostMemory)?;
        let mut import =
            vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST_HANDLE).host_pointer(start as _);
        let info = vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(memory_type);
        block.back(info.push_next(&mut import), vk::MemoryAllocateFlags::DEVICE_ADDRESS)?;
        block.host = OnceLock::from(start);
        Ok(block)
    }

    pub fn create_buffer(&mut self, info: vk::BufferCreateInfo) -> Result<vk::MemoryRequirements> {
        let families = self.device.adapter.families();
        let sharing = if families.len() > 1 { vk::SharingMode::CONCURRENT } else { vk::SharingMode::EXCLUSIVE };
        let info = info.sharing_mode(sharing).queue_family_indices(&families);
        // SAFETY: the description is complete, and `drop` destroys the buffer.
        unsafe {
            self.region.buffer =
                self.device.raw.create_buffer(&info.size(self.region.size).usage(BUFFER_USAGE), None)?;
            Ok(self.device.raw.get_buffer_memory_requirements(self.region.buffer))
        }
    }

    fn back(&mut self, info: vk::MemoryAllocateInfo, flags: vk::MemoryAllocateFlags) -> Result<()> {
        let raw = &self.device.raw;
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(flags);
        // SAFETY: `info` meets the buffer's requirements.
        self.bind(unsafe { raw.allocate_memory(&{ info }.push_next(&mut flags), None) }?)
    }

    /// Takes over memory that was allocated for the buffer.
    pub fn bind(&mut self, memory: vk::DeviceMemory) -> Result<()> {
        self.memory = memory;
        // SAFETY: the memory meets the buffer's requirements, and `drop` frees it.
        unsafe {
            self.device.raw.bind_buffer_memory(self.region.buffer, memory, 0)?;
            self.learn_address();
        }
        Ok(())
    }

    /// # Safety
    /// The buffer is sparse, or is bound to memory.
    unsafe fn learn_address(&mut self) {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.region.buffer);
        // SAFETY: the caller's promise.
        self.region.address = unsafe { self.device.raw.get_buffer_device_address(&info) };
    }

    /// The block as the host sees it. Mapping waits for the first call, since most device memory never needs it.
    pub fn host(&self) -> Option<NonNull<u8>> {
        if let Some(cache) = &self.cache {
            return Some(cache.view());
        }
        // Staging can take the place of a mapping across the bus.
        let is_optional = self.host.get().is_none() && !self.device.adapter.unified_memory;
        if is_optional && !has_room(self.region.size + RESERVE) { None } else { self.map() }
    }

    fn map(&self) -> Option<NonNull<u8>> {
        let map = || {
            // SAFETY: the memory is host-visible, or `host` would be set, and this runs once.
            unsafe { self.device.raw.map_memory(self.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) }
                .map_or(0, |pointer| pointer as usize)
        };
        NonNull::new(*self.host.get_or_init(map) as *mut u8)
    }

    /// Lets [`Device::find_pinned`] find the block.
    pub fn pin(mut self) -> Result<Self> {
        let host = self.map().ok_or(Error::OutOfHostMemory)?;
        self.region.is_pinned = true;
        self.device.pinned.write().insert(host.as_ptr() as usize, self.region);
        Ok(self)
    }

    /// Makes the block's device addresses valid on the host. Returns false if something else is there.
    pub fn share_addresses(&mut self) -> Result<bool> {
        let Region { address, size, .. } = self.region;
        let adapter = self.device.adapter;
        if adapter.unified_memory && self.host().is_some_and(|host| host.as_ptr() as u64 == address) {
            return Ok(true);
        }
        let Some(mut twin) = Twin::occupy(address, size, libc::PROT_READ | libc::PROT_WRITE)? else { return Ok(false) };
        let aligned = adapter.limits.import_alignment.is_some_and(|unit| (address | size).is_multiple_of(unit));
        if aligned && !adapter.unified_memory && size <= LARGEST_PINNED_TWIN {
            // SAFETY: the twin unmaps the range only after it has dropped the import.
            let import = unsafe { Self::import(self.device, address as usize, size) };
            twin.import = import.and_then(Self::pin).ok().map(Box::new);
        }
        self.twin = Some(twin);
        Ok(true)
    }

    fn is_mapped_at_addresses(&self) -> bool {
        let is_there = |host: NonNull<u8>| host.as_ptr() as u64 == self.region.address;
        self.device.adapter.runs_on_host() && self.map().is_some_and(is_there)
    }

    /// Keeps the host from using the block's device addresses. Returns false if it does already.
    pub fn reserve_addresses(&mut self) -> Result<bool> {
        let Region { address, size, .. } = self.region;
        if self.is_mapped_at_addresses() {
            return Ok(true);
        }
        self.twin = match Twin::occupy(address, size, libc::PROT_NONE) {
            Err(_) if address >= BEYOND_USUAL_ADDRESSES && has_room(size + RESERVE) => return Ok(true),
            twin => twin?,
        };
        Ok(self.twin.is_some())
    }

    /// Maps a block of host memory at its device addresses. Returns false if something else is there.
    pub fn map_at_addresses(&mut self) -> Result<bool> {
        let (address, physical) = (self.region.address, &self.device.adapter.physical);
        if self.is_mapped_at_addresses() {
            return Ok(true);
        }
        let needs =
            physical.properties_of::<vk::PhysicalDeviceMapMemoryPlacedPropertiesEXT>(ext::map_memory_placed::NAME);
        let unit = needs.ok_or(Error::OutOfHostMemory)?.min_placed_memory_map_alignment.max(page_bytes());
        // SAFETY: the buffer is live.
        let size = unsafe { self.device.raw.get_buffer_memory_requirements(self.region.buffer) }.size;
        if self.host.get().is_some() || !(address | size).is_multiple_of(unit) {
            return Err(Error::OutOfHostMemory);
        }
        let Some(place) = Twin::occupy(address, size, libc::PROT_NONE)? else { return Ok(false) };
        let mut placed = vk::MemoryMapPlacedInfoEXT::default().placed_address(address as _);
        let info = vk::MemoryMapInfoKHR::default().flags(vk::MemoryMapFlags::PLACED_EXT).memory(self.memory);
        let (info, mut host) = (info.size(vk::WHOLE_SIZE).push_next(&mut placed), std::ptr::null_mut());
        let map = khr::map_memory2::Device::new(physical.instance, &self.device.raw).fp().map_memory2_khr;
        // SAFETY: the memory is host-visible and unmapped, and the mapping replaces only `place`, which is as large.
        unsafe { map(self.device.raw.handle(), &info, &mut host) }.result()?;
        // Freeing the memory unmaps the range.
        std::mem::forget(place);
        self.host = OnceLock::from(host as usize);
        if host as u64 == address { Ok(true) } else { Err(Error::OutOfHostMemory) }
    }
}

impl Twin {
    /// Gives none if something else is there.
    fn occupy(address: u64, size: u64, protection: i32) -> Result<Option<Self>> {
        // The host's pages may be larger than the device's.
        let first = address / page_bytes() * page_bytes();
        let size = (address - first + size) as usize;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED_NOREPLACE | libc::MAP_NORESERVE;
        // SAFETY: this mapping replaces no other.
        let start = unsafe { libc::mmap(first as _, size, protection, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            // The lowest addresses are forbidden.
            let is_taken = matches!(std::io::Error::last_os_error().raw_os_error(), Some(libc::EEXIST | libc::EPERM));
            return if is_taken { Ok(None) } else { Err(Error::OutOfHostMemory) };
        }
        let twin = Self { start: start as usize, size, import: None };
        // A kernel that does not know the flag takes the address as a hint.
        Ok((start as u64 == first).then_some(twin))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.region.is_pinned
            && let Some(host) = self.host.get()
        {
            self.device.pinned.write().remove(host);
        }
        self.twin = None;
        if !self.device.settle() {
            return;
        }
        // SAFETY: whoever recorded commands on the block kept it alive until they ended. Null handles are ignored.
        unsafe {
            self.device.raw.destroy_buffer(self.region.buffer, None);
            self.device.raw.free_memory(self.memory, None);
        }
    }
}

impl Drop for Twin {
    fn drop(&mut self) {
        self.import = None;
        // SAFETY: this is the range that `occupy` mapped.
        unsafe { libc::munmap(self.start as _, self.size) };
    }
}
