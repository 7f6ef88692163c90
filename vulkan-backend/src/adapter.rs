//! What a physical device is and can do, learnt without opening it.

use std::sync::OnceLock;

use ash::{amd, arm, ext, nv, vk};
pub use scoria_quirks::Kind;
use scoria_quirks::{Driver, Quirks, Vendor};

use crate::memory_types::MemoryTypes;
use crate::physical::{Physical, text};
use crate::{Chip, Features, Limits, Speeds, formats, hiding, requirements, system};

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
    pub(crate) memory_types: MemoryTypes,
    speeds: OnceLock<Speeds>,
}

impl Adapter {
    /// Fails with the reason why the device cannot serve.
    pub(crate) fn examine(mut physical: Physical) -> Result<Self, String> {
        let name = text(physical.core.device_name_as_c_str().ok());
        hiding::apply(&mut physical).map_err(|word| format!("SCORIA_HIDE cannot hide '{word}'"))?;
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
            return Err(format!("{refusal}, and this is {version}"));
        }
        let vendor = Vendor::find(physical.core.vendor_id);
        let mut quirks = with_users_changes(driver.quirks | vendor.quirks);
        if !formats::filters_well(&physical) {
            quirks |= Quirks::FILTERS_IMPRECISELY;
        }
        // Merely enabling it may constrain allocation.
        if !quirks.contains(Quirks::CAPTURED_ADDRESSES_ARE_LOW) {
            physical.offer.v12.buffer_device_address_capture_replay = vk::FALSE;
        }
        requirements::check(&physical)?;
        let family = compute_family(&physical).ok_or("it has no compute queue")?;
        let memory_types = MemoryTypes::of(&physical, kind, quirks).ok_or("it has no memory")?;
        // A CPU's device addresses are in use on the host, so they cannot also lead to a host copy.
        if physical.core.device_type == vk::PhysicalDeviceType::CPU && !memory_types.is_unified {
            quirks -= Quirks::SHARED_ADDRESSES;
        }
        let features = Features::of(&physical, quirks, family);
        let pci = physical.properties_of::<vk::PhysicalDevicePCIBusInfoPropertiesEXT>(ext::pci_bus_info::NAME);
        let model = driver.model(&name);
        let compute_units = compute_units(&physical, kind).or(model.map(|model| model.compute_units));
        let mut limits = Limits::of(&physical, &features, driver, quirks, &memory_types);
        limits.group_invocations = limits.group_invocations.min(model.map_or(u32::MAX, |model| model.largest_group));
        Ok(Self {
            name,
            kind,
            vendor_id: physical.core.vendor_id,
            vendor_name: driver.vendor.unwrap_or(vendor.name),
            device_id: physical.core.device_id,
            chip: Chip::of(&physical, quirks),
            driver,
            quirks,
            driver_info: format!("{} {version}", text(about.driver_name_as_c_str().ok())),
            uuid: ids.device_uuid,
            driver_uuid: ids.driver_uuid,
            pipeline_cache_uuid: physical.core.pipeline_cache_uuid,
            pci_address: pci.map(|pci| [pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function]),
            compute_units: compute_units.unwrap_or(driver.tuning.assumed_compute_units),
            unified_memory: memory_types.is_unified,
            features,
            limits,
            copy_family: copy_family(&physical),
            physical,
            family,
            memory_types,
            speeds: OnceLock::new(),
        })
    }

    /// Whether copies can run beside kernels.
    pub fn has_copy_engine(&self) -> bool {
        self.copy_family.is_some()
    }

    /// How much more of the device's memory this process can expect to get now.
    pub fn free_memory_bytes(&self) -> u64 {
        self.memory_types.of_buffers(&self.physical).map(|index| self.physical.heap_room(index)).sum()
    }

    /// The system is asked at the first call.
    pub fn speeds(&self) -> Speeds {
        *self.speeds.get_or_init(|| Speeds::of(&self.physical))
    }

    /// The queue families that an open device uses.
    pub(crate) fn families(&self) -> Vec<u32> {
        std::iter::once(self.family).chain(self.copy_family).collect()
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

/// A family with timestamps is preferred, and then one without graphics, which can be 10 to 15% faster.
fn compute_family(physical: &Physical) -> Option<u32> {
    (0..)
        .zip(&physical.families)
        .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
        .min_by_key(|(_, family)| {
            (family.timestamp_valid_bits == 0, family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
        })
        .map(|(index, _)| index)
}

fn copy_family(physical: &Physical) -> Option<u32> {
    let only_copies = |flags: vk::QueueFlags| flags & !vk::QueueFlags::SPARSE_BINDING == vk::QueueFlags::TRANSFER;
    physical.families.iter().position(|family| only_copies(family.queue_flags)).map(|index| index as u32)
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
    let cores: Option<vk::PhysicalDeviceShaderCoreBuiltinsPropertiesARM> =
        physical.properties_of(arm::shader_core_builtins::NAME);
    cores.map(|cores| cores.shader_core_count).or_else(|| system::compute_units(physical))
}
