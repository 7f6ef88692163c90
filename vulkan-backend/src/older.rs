//! Vulkan 1.0 and 1.1, where what Scoria needs of 1.2 comes as extensions.
//!
//! Their features and properties are copied into the structures of 1.2, so that other code sees one kind of device.

use std::ffi::{CStr, CString, c_void};

use ash::{ext, khr, vk};

use crate::Result;
use crate::offer::Offer;
use crate::physical::Physical;

/// What the extensions below need of the instance.
pub(crate) const INSTANCE_EXTENSIONS: [&CStr; 3] = [
    khr::device_group_creation::NAME,
    khr::external_memory_capabilities::NAME,
    khr::get_physical_device_properties2::NAME,
];

/// Vulkan 1.1 has these built in.
const BASICS: [&CStr; 7] = [
    khr::dedicated_allocation::NAME,
    khr::device_group::NAME,
    khr::get_memory_requirements2::NAME,
    khr::maintenance1::NAME,
    khr::maintenance2::NAME,
    khr::maintenance3::NAME,
    khr::storage_buffer_storage_class::NAME,
];

/// These need a later Vulkan or SPIR-V than 1.0.
pub(crate) const UNUSABLE: [&CStr; 9] = [
    ext::external_memory_dma_buf::NAME,
    ext::external_memory_host::NAME,
    ext::queue_family_foreign::NAME,
    ext::subgroup_size_control::NAME,
    khr::external_memory_fd::NAME,
    khr::external_semaphore_fd::NAME,
    khr::maintenance4::NAME,
    khr::shader_maximal_reconvergence::NAME,
    khr::workgroup_memory_explicit_layout::NAME,
];

macro_rules! copy_fields {
    ($to:expr, $from:expr, [$($field:ident),+ $(,)?]) => {{ $($to.$field = $from.$field;)+ }};
}

macro_rules! promoted {
    ($($extension:ident: $type:ident in $version:ident $fields:tt,)+) => {
        pub(crate) fn read_features(physical: &Physical, offer: &mut Offer) {
            $(let features: vk::$type = physical.features_of($extension);
            copy_fields!(offer.$version, features, $fields);)+
        }

        /// Adds an offer's features to what `create` opens a device with.
        pub(crate) fn open(
            physical: &Physical,
            offer: &Offer,
            info: vk::DeviceCreateInfo,
            mut names: Vec<&CStr>,
        ) -> Result<ash::Device> {
            let mut info = info;
            $(let mut features = vk::$type::default();
            copy_fields!(features, offer.$version, $fields);
            if physical.has($extension) {
                names.push($extension);
                info = info.push_next(&mut features);
            })+
            names.extend(BASICS.into_iter().chain([khr::shader_float_controls::NAME]));
            let handle = physical.create_device(info, &names)?.handle();
            // SAFETY: the device is open, and a function's other name has the same signature.
            Ok(unsafe {
                let find = |name: &CStr| physical.instance.get_device_proc_addr(handle, name.as_ptr());
                ash::Device::load_with(|name| by_any_name(name, find), handle)
            })
        }
    };
}

const ADDRESSES: &CStr = khr::buffer_device_address::NAME;
const INT64_ATOMICS: &CStr = khr::shader_atomic_int64::NAME;
const QUERY_RESET: &CStr = ext::host_query_reset::NAME;
const SCALAR_LAYOUT: &CStr = ext::scalar_block_layout::NAME;
const SMALL_TYPES: &CStr = khr::shader_float16_int8::NAME;
const STORAGE_8: &CStr = khr::_8bit_storage::NAME;
const STORAGE_16: &CStr = khr::_16bit_storage::NAME;
const TIMELINES: &CStr = khr::timeline_semaphore::NAME;

// The memory model is left out, since it needs SPIR-V 1.3.
promoted! {
    ADDRESSES: PhysicalDeviceBufferDeviceAddressFeatures in v12 [buffer_device_address],
    INT64_ATOMICS: PhysicalDeviceShaderAtomicInt64Features in v12
        [shader_buffer_int64_atomics, shader_shared_int64_atomics],
    QUERY_RESET: PhysicalDeviceHostQueryResetFeatures in v12 [host_query_reset],
    SCALAR_LAYOUT: PhysicalDeviceScalarBlockLayoutFeatures in v12 [scalar_block_layout],
    SMALL_TYPES: PhysicalDeviceShaderFloat16Int8Features in v12 [shader_float16, shader_int8],
    STORAGE_8: PhysicalDevice8BitStorageFeatures in v12 [storage_buffer8_bit_access],
    STORAGE_16: PhysicalDevice16BitStorageFeatures in v11 [storage_buffer16_bit_access],
    TIMELINES: PhysicalDeviceTimelineSemaphoreFeatures in v12 [timeline_semaphore],
}

pub(crate) fn read_properties(physical: &mut Physical) {
    let ids: vk::PhysicalDeviceIDProperties = physical.properties();
    copy_fields!(physical.v11, ids, [device_uuid, driver_uuid]);
    let sizes: vk::PhysicalDeviceMaintenance3Properties = physical.properties();
    copy_fields!(physical.v11, sizes, [max_memory_allocation_size]);
    let driver: vk::PhysicalDeviceDriverProperties =
        physical.properties_of(khr::driver_properties::NAME).unwrap_or_default();
    copy_fields!(physical.v12, driver, [driver_id, driver_name, driver_info]);
    let floats: vk::PhysicalDeviceFloatControlsProperties =
        physical.properties_of(khr::shader_float_controls::NAME).unwrap_or_default();
    copy_fields!(
        physical.v12,
        floats,
        [
            denorm_behavior_independence,
            rounding_mode_independence,
            shader_signed_zero_inf_nan_preserve_float16,
            shader_signed_zero_inf_nan_preserve_float32,
            shader_signed_zero_inf_nan_preserve_float64,
            shader_denorm_preserve_float16,
            shader_denorm_preserve_float32,
            shader_denorm_preserve_float64,
            shader_rounding_mode_rte_float16,
            shader_rounding_mode_rte_float32,
            shader_rounding_mode_rte_float64,
        ]
    );
}

/// The extensions that a device of Vulkan 1.0 needs and lacks, beside those that show as features.
pub(crate) fn missing(physical: &Physical) -> impl Iterator<Item = &'static str> {
    let is_missing = |name: &&CStr| physical.core.api_version < vk::API_VERSION_1_1 && !physical.has(name);
    BASICS.into_iter().filter(is_missing).filter_map(|name| name.to_str().ok())
}

/// A function under the name that it has in an extension, or else under its own.
pub(crate) fn by_any_name(name: &CStr, find: impl Fn(&CStr) -> vk::PFN_vkVoidFunction) -> *const c_void {
    let with_suffix = |suffix: &str| find(&CString::new([name.to_bytes(), suffix.as_bytes()].concat()).ok()?);
    ["KHR", "EXT", ""].into_iter().find_map(with_suffix).map_or(std::ptr::null(), |function| function as _)
}
