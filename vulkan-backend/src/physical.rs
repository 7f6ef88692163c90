//! Safe forms of the queries on a physical device.

use std::ffi::CStr;

use ash::ext;
use ash::vk::{self, MemoryPropertyFlags as Memory};

use crate::offer::Offer;
use crate::{Result, hiding, older};

pub(crate) const MAPPABLE: Memory = Memory::from_raw(Memory::HOST_VISIBLE.as_raw() | Memory::HOST_COHERENT.as_raw());

pub(crate) struct Physical {
    pub instance: &'static ash::Instance,
    pub handle: vk::PhysicalDevice,
    pub core: vk::PhysicalDeviceProperties,
    pub v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub offer: Offer,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub families: Vec<vk::QueueFamilyProperties>,
    /// Whether memory is to act as if the host's cache were not coherent, for tests.
    pub models_host_cache: bool,
    extensions: Vec<vk::ExtensionProperties>,
}

impl Physical {
    pub fn new(
        instance: &'static ash::Instance,
        handle: vk::PhysicalDevice,
        core: vk::PhysicalDeviceProperties,
    ) -> Result<Self> {
        // SAFETY: `handle` came from `instance`.
        let mut physical = unsafe {
            Self {
                instance,
                handle,
                core,
                models_host_cache: false,
                v11: Default::default(),
                v12: Default::default(),
                offer: Offer::default(),
                memory: instance.get_physical_device_memory_properties(handle),
                families: instance.get_physical_device_queue_family_properties(handle),
                extensions: instance.enumerate_device_extension_properties(handle)?,
            }
        };
        let (hidden, is_older) = (hiding::words(), physical.is_older());
        let is_out = |name: &CStr| {
            hidden.iter().any(|word| word.as_bytes() == name.to_bytes()) || is_older && older::UNUSABLE.contains(&name)
        };
        physical.extensions.retain(|offered| !offered.extension_name_as_c_str().is_ok_and(is_out));
        if is_older {
            older::read_properties(&mut physical);
        } else {
            (physical.v11, physical.v12) = (physical.properties(), physical.properties());
        }
        physical.offer = Offer::of(&physical);
        Ok(physical)
    }

    /// Whether its Vulkan is before 1.2.
    pub fn is_older(&self) -> bool {
        self.core.api_version < vk::API_VERSION_1_2
    }

    /// Opens the device, with those of the extensions that it has. `info` asks only for features that it reported.
    pub fn create_device(&self, info: vk::DeviceCreateInfo, extensions: &[&CStr]) -> Result<ash::Device> {
        let names: Vec<_> = extensions.iter().filter(|name| self.has(name)).map(|name| name.as_ptr()).collect();
        // SAFETY: `info` is complete.
        Ok(unsafe { self.instance.create_device(self.handle, &{ info }.enabled_extension_names(&names), None) }?)
    }

    pub fn core_features(&self) -> vk::PhysicalDeviceFeatures {
        // SAFETY: `handle` came from `instance`.
        unsafe { self.instance.get_physical_device_features(self.handle) }
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|offered| offered.extension_name_as_c_str() == Ok(extension))
    }

    pub fn features<T: vk::ExtendsPhysicalDeviceFeatures2 + Default>(&self) -> T {
        let mut wanted = T::default();
        let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut wanted);
        // SAFETY: the chain is well formed, and a driver skips structures that it does not know.
        unsafe { self.instance.get_physical_device_features2(self.handle, &mut chain) };
        wanted
    }

    pub fn properties<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self) -> T {
        let mut wanted = T::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut wanted);
        // SAFETY: as in `features`.
        unsafe { self.instance.get_physical_device_properties2(self.handle, &mut chain) };
        wanted
    }

    /// An extension's features, all false where the device lacks it.
    pub fn features_of<T: vk::ExtendsPhysicalDeviceFeatures2 + Default>(&self, extension: &CStr) -> T {
        if self.has(extension) { self.features() } else { T::default() }
    }

    pub fn properties_of<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self, extension: &CStr) -> Option<T> {
        self.has(extension).then(|| self.properties())
    }

    pub fn format(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: `handle` came from `instance`.
        unsafe { self.instance.get_physical_device_format_properties(self.handle, format) }
    }

    /// The device must have `VK_KHR_format_feature_flags2`.
    pub fn format_in_full(&self, format: vk::Format) -> vk::FormatProperties3<'static> {
        let mut wanted = vk::FormatProperties3::default();
        let mut chain = vk::FormatProperties2::default().push_next(&mut wanted);
        // SAFETY: as in `features`.
        unsafe { self.instance.get_physical_device_format_properties2(self.handle, format, &mut chain) };
        wanted
    }

    /// A memory type if it is among `allowed`, or else the first there that can do all it can, on the same heap.
    pub fn allowed_like(&self, wanted: u32, allowed: u32) -> Option<u32> {
        let is_like = |&index: &u32| {
            let (flags, needed) = (self.memory_flags(index), self.memory_flags(wanted));
            allowed >> index & 1 == 1 && self.heap(index) == self.heap(wanted) && flags.contains(needed)
        };
        std::iter::once(wanted).chain(0..self.memory.memory_type_count).find(is_like)
    }

    /// The first memory type among `allowed` that has all of `flags`, on the largest heap that offers one.
    pub fn memory_type(&self, allowed: u32, flags: Memory) -> Option<u32> {
        let types = (0..).zip(self.memory.memory_types_as_slice());
        types
            .filter(|(index, memory)| allowed >> index & 1 == 1 && memory.property_flags.contains(flags))
            .map(|(index, _)| index)
            .min_by_key(|&index| std::cmp::Reverse(self.heap_size(index)))
    }

    pub fn memory_flags(&self, memory_type: u32) -> Memory {
        self.memory.memory_types[memory_type as usize].property_flags
    }

    /// What is left of a heap's budget, or its size if the driver does not tell.
    pub fn heap_room(&self, memory_type: u32) -> u64 {
        if !self.has(ext::memory_budget::NAME) {
            return self.heap_size(memory_type);
        }
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut chain = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
        // SAFETY: as in `features`.
        unsafe { self.instance.get_physical_device_memory_properties2(self.handle, &mut chain) };
        let heap = self.heap(memory_type);
        budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap])
    }

    pub fn heap(&self, memory_type: u32) -> usize {
        self.memory.memory_types[memory_type as usize].heap_index as usize
    }

    pub fn heap_size(&self, memory_type: u32) -> u64 {
        self.memory.memory_heaps[self.heap(memory_type)].size
    }
}

pub(crate) fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}
