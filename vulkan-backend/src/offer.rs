//! The features that a device offers, less those that are hidden. An open device has just these enabled.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use crate::physical::Physical;
use crate::{Result, older};

/// Enabled wherever they exist, beside those that have features in an [`Offer`].
const PLAIN_EXTENSIONS: [&CStr; 8] = [
    ext::external_memory_dma_buf::NAME,
    ext::queue_family_foreign::NAME,
    khr::external_memory_fd::NAME,
    khr::external_semaphore_fd::NAME,
    ext::external_memory_host::NAME,
    khr::format_feature_flags2::NAME,
    khr::map_memory2::NAME,
    khr::push_descriptor::NAME,
];

macro_rules! offer {
    ($($field:ident: $type:ident of $extension:expr,)+) => {
        #[derive(Clone, Copy, Default)]
        pub(crate) struct Offer {
            pub core: vk::PhysicalDeviceFeatures,
            pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
            pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
            $(pub $field: vk::$type<'static>,)+
        }

        impl Offer {
            pub fn of(physical: &Physical) -> Self {
                let mut offer = Self {
                    core: physical.core_features(),
                    $($field: physical.features_of($extension),)+
                    ..Self::default()
                };
                if physical.is_older() {
                    older::read_features(physical, &mut offer);
                } else {
                    (offer.v11, offer.v12) = (physical.features(), physical.features());
                }
                // Robust access costs speed, and the multi-device feature constrains allocation.
                offer.core.robust_buffer_access = vk::FALSE;
                offer.v11.protected_memory = vk::FALSE;
                offer.v12.buffer_device_address_multi_device = vk::FALSE;
                offer
            }

            pub fn open(&self, physical: &Physical, queues: &[vk::DeviceQueueCreateInfo]) -> Result<ash::Device> {
                let (mut chained, mut names) = (*self, PLAIN_EXTENSIONS.to_vec());
                let mut info = vk::DeviceCreateInfo::default().queue_create_infos(queues).enabled_features(&self.core);
                $(if physical.has($extension) {
                    names.push($extension);
                    info = info.push_next(&mut chained.$field);
                })+
                if physical.is_older() {
                    return older::open(physical, self, info, names);
                }
                physical.create_device(info.push_next(&mut chained.v11).push_next(&mut chained.v12), &names)
            }
        }
    };
}

offer! {
    float_atomics: PhysicalDeviceShaderAtomicFloatFeaturesEXT of ext::shader_atomic_float::NAME,
    size_control: PhysicalDeviceSubgroupSizeControlFeatures of ext::subgroup_size_control::NAME,
    maintenance4: PhysicalDeviceMaintenance4Features of khr::maintenance4::NAME,
    dot_product: PhysicalDeviceShaderIntegerDotProductFeatures of khr::shader_integer_dot_product::NAME,
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR of khr::shader_maximal_reconvergence::NAME,
    placed_maps: PhysicalDeviceMapMemoryPlacedFeaturesEXT of ext::map_memory_placed::NAME,
    clock: PhysicalDeviceShaderClockFeaturesKHR of khr::shader_clock::NAME,
    layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR of khr::workgroup_memory_explicit_layout::NAME,
}
