//! The Vulkan instance, and the survey of its physical devices.

use std::ffi::CStr;
use std::sync::OnceLock;

use ash::vk;

use crate::physical::{Physical, text};
use crate::{Adapter, Error, Result, hiding, older};

/// A Vulkan device that cannot serve.
#[derive(Clone, Debug)]
pub struct Rejected {
    pub name: String,
    /// Completes the sentence "It is left out because ...".
    pub reason: String,
}

/// Every Vulkan device on the machine, in the loader's order: usable, or with the reason why it is not.
pub fn adapters() -> Result<&'static [Result<Adapter, Rejected>]> {
    static SURVEY: OnceLock<Result<Vec<Result<Adapter, Rejected>>>> = OnceLock::new();
    SURVEY.get_or_init(survey).as_deref().map_err(|&error| error)
}

fn survey() -> Result<Vec<Result<Adapter, Rejected>>> {
    // SAFETY: the system's Vulkan loader is trusted, and is never unloaded because the entry is leaked.
    let entry = Box::leak(Box::new(unsafe { ash::Entry::load() }.map_err(|_| Error::NoLoader)?));
    let version = hiding::api_version().unwrap_or(vk::API_VERSION_1_3);
    let application = vk::ApplicationInfo::default().engine_name(c"Scoria").api_version(version);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    let names = older::INSTANCE_EXTENSIONS.map(CStr::as_ptr);
    // Drivers have long had these, and asking first would load each driver twice.
    // SAFETY: `info` is complete.
    let (instance, has_extensions) = match unsafe { entry.create_instance(&info.enabled_extension_names(&names), None) }
    {
        // SAFETY: as above.
        Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => (unsafe { entry.create_instance(&info, None) }?, false),
        made => (made?, true),
    };
    let instance: &ash::Instance = Box::leak(Box::new(instance));
    // SAFETY: the instance is never destroyed.
    let handles = unsafe { instance.enumerate_physical_devices() }.map_err(|_| Error::NoDriver)?;
    let examine = |handle| {
        // SAFETY: `handle` came from `instance`.
        let mut core = unsafe { instance.get_physical_device_properties(handle) };
        core.api_version = core.api_version.min(version);
        let reject = |reason| Rejected { name: text(core.device_name_as_c_str().ok()), reason };
        let instance = match core.api_version {
            vk::API_VERSION_1_1.. => instance,
            _ if has_extensions => Box::leak(Box::new(through_extensions(entry, instance.handle()))),
            _ => return Err(reject("its driver has Vulkan 1.0 and too few extensions".into())),
        };
        let physical =
            Physical::new(instance, handle, core).map_err(|error| reject(format!("a query failed: {error}")))?;
        Adapter::examine(physical).map_err(reject)
    };
    Ok(handles.into_iter().map(examine).collect())
}

/// An instance's functions under the names that a device of Vulkan 1.0 answers to.
fn through_extensions(entry: &ash::Entry, instance: vk::Instance) -> ash::Instance {
    // SAFETY: the instance is live, and a function's other name has the same signature.
    unsafe {
        let find = |name: &CStr| entry.get_instance_proc_addr(instance, name.as_ptr());
        ash::Instance::load_with(|name| older::by_any_name(name, find), instance)
    }
}
