//! The features that a device offers, less those that are hidden. An open device has just these enabled.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use crate::Result;
use crate::physical::Physical;

/// Enabled wherever they exist, beside those that have features in an [`Offer`].
const PLAIN_EXTENSIONS: [&CStr; 2] = [ext::external_memory_host::NAME, khr::push_descriptor::NAME];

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
                    v11: physical.features(),
                    v12: physical.features(),
                    $($field: physical.features_of($extension),)+
                };
                // Robust access costs speed, and the capture and multi-device features constrain allocation.
                offer.core.robust_buffer_access = vk::FALSE;
                offer.v11.protected_memory = vk::FALSE;
                offer.v12.buffer_device_address_capture_replay = vk::FALSE;
                offer.v12.buffer_device_address_multi_device = vk::FALSE;
                offer
            }

            pub fn open(mut self, physical: &Physical, queues: &[vk::DeviceQueueCreateInfo]) -> Result<ash::Device> {
                let mut names = PLAIN_EXTENSIONS.to_vec();
                let mut info = vk::DeviceCreateInfo::default().queue_create_infos(queues).enabled_features(&self.core);
                info = info.push_next(&mut self.v11).push_next(&mut self.v12);
                $(if physical.has($extension) {
                    names.push($extension);
                    info = info.push_next(&mut self.$field);
                })+
                let names: Vec<_> = names.iter().filter(|name| physical.has(name)).map(|name| name.as_ptr()).collect();
                let info = info.enabled_extension_names(&names);
                // SAFETY: `info` asks only for what the physical device reported.
                Ok(unsafe { physical.instance.create_device(physical.handle, &info, None) }?)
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
    layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR of khr::workgroup_memory_explicit_layout::NAME,
}
