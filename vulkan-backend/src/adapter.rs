//! What a physical device is and can do, learnt without opening it.

use std::ffi::CStr;

use ash::vk::{self, MemoryPropertyFlags as Memory};
use ash::{amd, arm, ext, nv};
pub use scoria_quirks::Kind;
use scoria_quirks::{Driver, Quirks, Vendor};

use crate::physical::{MAPPABLE, Physical};
use crate::{Chip, Features, Limits, Rejected, hiding, requirements};

/// A usable Vulkan device.
pub struct Adapter {
    pub name: String,
    pub kind: Kind,
    pub vendor_id: u32,
    pub vendor_name: &'static str,
    pub device_id: u32,
    pub chip: Option<Chip>,
    /// The driver's row in the table, for its tuning and limits.
    pub driver: &'static Driver,
    /// Those of the driver and those of the vendor.
    pub quirks: Quirks,
    /// The driver's name and version, in its own words.
    pub driver_info: String,
    pub uuid: [u8; 16],
    pub driver_uuid: [u8; 16],
    /// Changes whenever compiled pipelines may.
    pub pipeline_cache_uuid: [u8; 16],
    /// Domain, bus, device and function.
    pub pci_address: Option<[u32; 4]>,
    pub compute_units: u32,
    /// Whether the host can use device memory as fast as its own.
    pub unified_memory: bool,
    pub features: Features,
    pub limits: Limits,
    pub(crate) physical: Physical,
    pub(crate) family: u32,
    /// The family of the copy engine, if that has queues of its own.
    pub(crate) copy_family: Option<u32>,
    pub(crate) device_memory: u32,
    /// Unmappable device memory, for when `device_memory` runs out. A mappable type may cover only part of its heap.
    pub(crate) overflow_memory: Option<u32>,
    pub(crate) host_memory: u32,
}

/// What shaders can do with a format.
#[derive(Clone, Copy, Debug)]
pub struct FormatUses {
    pub read: bool,
    pub filter: bool,
    pub write: bool,
}

impl Adapter {
    pub(crate) fn examine(mut physical: Physical) -> Result<Self, Rejected> {
        let name = text(physical.core.device_name_as_c_str().ok());
        let reject = |reason: String| Rejected { name: name.clone(), reason };
        if physical.core.api_version < vk::API_VERSION_1_2 {
            return Err(reject("its driver is older than Vulkan 1.2".into()));
        }
        hiding::apply(&mut physical).map_err(|word| reject(format!("SCORIA_HIDE cannot hide '{word}'")))?;
        let (ids, about) = (physical.v11, physical.v12);
        let version = text(about.driver_info_as_c_str().ok());
        let mut kind = match physical.core.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => Kind::Discrete,
            vk::PhysicalDeviceType::CPU => Kind::Cpu,
            _ => Kind::Integrated,
        };
        let mut driver = Driver::find(about.driver_id.as_raw(), &version, kind);
        if kind == Kind::Cpu && scoria_settings::get().as_gpu {
            (kind, driver) = (Kind::Discrete, Box::leak(Box::new(driver.tuned_as_gpu())));
        }
        if let Some(refusal) = driver.refusal {
            return Err(reject(format!("{refusal}, and this is {version}")));
        }
        let vendor = Vendor::find(physical.core.vendor_id);
        let quirks = with_users_changes(driver.quirks | vendor.quirks);
        let missing = requirements::missing(&physical);
        if !missing.is_empty() {
            return Err(reject(format!("it lacks {}", missing.join(", "))));
        }
        let family =
            compute_family(&physical).ok_or_else(|| reject("it has no compute queue with timestamps".into()))?;
        // Vulkan guarantees both. Only a stand-in that compiles pipelines and runs nothing has no memory.
        let (local_memory, device_memory, host_memory) = memory_types(&physical).unwrap_or_default();
        let pci = physical.properties_of::<vk::PhysicalDevicePCIBusInfoPropertiesEXT>(ext::pci_bus_info::NAME);
        let unified_memory =
            kind != Kind::Discrete && physical.memory_flags(device_memory).contains(MAPPABLE | Memory::HOST_CACHED);
        Ok(Self {
            name,
            kind,
            vendor_id: physical.core.vendor_id,
            vendor_name: vendor.name,
            device_id: physical.core.device_id,
            chip: Chip::of(&physical, quirks),
            driver,
            quirks,
            driver_info: format!("{} {version}", text(about.driver_name_as_c_str().ok())),
            uuid: ids.device_uuid,
            driver_uuid: ids.driver_uuid,
            pipeline_cache_uuid: physical.core.pipeline_cache_uuid,
            pci_address: pci.map(|pci| [pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function]),
            compute_units: compute_units(&physical, kind).unwrap_or(driver.tuning.assumed_compute_units),
            unified_memory,
            features: Features::of(&physical, quirks),
            limits: Limits::of(&physical, quirks, device_memory),
            copy_family: copy_family(&physical),
            physical,
            family,
            device_memory,
            overflow_memory: (local_memory != device_memory && !unified_memory).then_some(local_memory),
            host_memory,
        })
    }

    /// Whether copies can run beside kernels.
    pub fn has_copy_engine(&self) -> bool {
        self.copy_family.is_some()
    }

    /// How much more of the device's memory this process can expect to get now.
    pub fn free_memory_bytes(&self) -> u64 {
        self.physical.heap_room(self.device_memory)
    }

    /// The queue families that an open device uses.
    pub(crate) fn families(&self) -> Vec<u32> {
        std::iter::once(self.family).chain(self.copy_family).collect()
    }

    /// What an [`crate::Image`] of this format allows.
    pub fn image_uses(&self, format: vk::Format) -> FormatUses {
        let features = self.physical.format(format).optimal_tiling_features;
        FormatUses {
            read: features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE),
            filter: features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR),
            write: features.contains(vk::FormatFeatureFlags::STORAGE_IMAGE),
        }
    }

    /// What a [`crate::TexelView`] of this format allows.
    pub fn texel_buffer_uses(&self, format: vk::Format) -> FormatUses {
        let features = self.physical.format(format).buffer_features;
        FormatUses {
            read: features.contains(vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER),
            filter: false,
            write: features.contains(vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER),
        }
    }
}

/// Applies `SCORIA_QUIRKS`.
fn with_users_changes(quirks: Quirks) -> Quirks {
    let Some(changes) = &scoria_settings::get().quirks else { return quirks };
    match quirks.adjusted(changes) {
        Ok(changed) => changed,
        Err(error) => {
            log::warn!("SCORIA_QUIRKS is ignored: {error}");
            quirks
        }
    }
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// A family without graphics is preferred. It can be 10 to 15% faster.
fn compute_family(physical: &Physical) -> Option<u32> {
    (0..)
        .zip(&physical.families)
        .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE) && family.timestamp_valid_bits > 0)
        .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
        .map(|(index, _)| index)
}

fn copy_family(physical: &Physical) -> Option<u32> {
    let only_copies = |flags: vk::QueueFlags| flags & !vk::QueueFlags::SPARSE_BINDING == vk::QueueFlags::TRANSFER;
    physical.families.iter().position(|family| only_copies(family.queue_flags)).map(|index| index as u32)
}

/// The types for plain device memory, for device memory that is mappable if its whole heap is, and for host memory.
fn memory_types(physical: &Physical) -> Option<(u32, u32, u32)> {
    let find = |flags| physical.memory_type(u32::MAX, flags);
    let local = find(Memory::DEVICE_LOCAL)?;
    let mappable = [MAPPABLE | Memory::HOST_CACHED, MAPPABLE]
        .into_iter()
        .filter_map(|flags| find(flags | Memory::DEVICE_LOCAL))
        .find(|&index| physical.heap_size(index) == physical.heap_size(local));
    let host = find(MAPPABLE | Memory::HOST_CACHED).or_else(|| find(MAPPABLE))?;
    Some((local, mappable.unwrap_or(local), host))
}

/// Vulkan has no general query for this.
fn compute_units(physical: &Physical, kind: Kind) -> Option<u32> {
    if kind == Kind::Cpu {
        return Some(std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32));
    }
    if let Some(cores) =
        physical.properties_of::<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(nv::shader_sm_builtins::NAME)
    {
        return Some(cores.shader_sm_count);
    }
    if let Some(cores) =
        physical.properties_of::<vk::PhysicalDeviceShaderCoreProperties2AMD>(amd::shader_core_properties2::NAME)
    {
        return Some(cores.active_compute_unit_count);
    }
    let cores: vk::PhysicalDeviceShaderCoreBuiltinsPropertiesARM =
        physical.properties_of(arm::shader_core_builtins::NAME)?;
    Some(cores.shader_core_count)
}
