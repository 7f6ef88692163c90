//! The platform, and its choice of devices.

pub mod device;
mod exit;
pub mod head_start;
mod probe;

use std::sync::{LazyLock, OnceLock};

use opencl_sys as cl;
use scoria_vulkan::{Adapter, Kind};

use self::device::Device;
use crate::base::error::Error;
use crate::base::handle::{Handle, Object};
use crate::base::{process, workers};
use crate::device::Description;

pub struct Platform;

impl Object for Platform {
    const INVALID: Error = Error::new(cl::CL_INVALID_PLATFORM, "not the Scoria platform");
}

pub static PLATFORM: LazyLock<&Handle<Platform>> = LazyLock::new(|| Handle::permanent(Platform));
static DEVICES: OnceLock<Vec<&Handle<Device>>> = OnceLock::new();

/// The default device is the first.
pub fn devices() -> &'static [&'static Handle<Device>] {
    DEVICES.get_or_init(|| {
        process::watch_for_forks();
        let usable = usable_adapters();
        let described: Vec<_> =
            usable.iter().map(|adapter| (adapter.name.as_str(), adapter.kind, adapter.pci_address)).collect();
        let chosen = choose(&described, scoria_settings::get().devices.as_deref());
        let mut devices = Vec::new();
        for index in chosen {
            devices.push(Handle::permanent(Device::new(Description::new(usable[index], devices.len()))));
        }
        open_ahead(&devices);
        devices
    })
}

/// Starts on the device that this command used the last time, unless another has the same name.
fn open_ahead(devices: &[&'static Handle<Device>]) {
    let mut used = devices.iter().filter(|device| head_start::was_used(device));
    if let (Some(&device), None) = (used.next(), used.next()) {
        head_start::forget_use();
        exit::guard_thread();
        // An exit waits for these threads. A context will try again, and report a failure.
        workers::COMMANDS.spawn(|| _ = device.engine());
    }
}

/// Best first.
fn usable_adapters() -> Vec<&'static Adapter> {
    let all = scoria_vulkan::adapters().unwrap_or_else(|why| {
        log::info!("no devices: {why}");
        &[]
    });
    for rejected in all.iter().filter_map(|adapter| adapter.as_ref().err()) {
        log::info!("{} is left out because {}", rejected.name, rejected.reason);
    }
    let mut usable: Vec<_> = all.iter().flatten().collect();
    usable.sort_by_key(|adapter| (adapter.kind, std::cmp::Reverse(adapter.limits.memory_bytes)));
    usable
}

/// Applies `SCORIA_DEVICES` to devices given by name, kind and PCI address.
fn choose(usable: &[(&str, Kind, Option<[u32; 4]>)], setting: Option<&str>) -> Vec<usize> {
    let all = 0..usable.len();
    let Some(setting) = setting else {
        let has_gpu = usable.iter().any(|&(_, kind, _)| kind != Kind::Cpu);
        let is_wanted = |&index: &usize| {
            let (_, kind, address) = usable[index];
            // A GPU may have two drivers.
            let is_repeated = address.is_some() && usable[..index].iter().any(|earlier| earlier.2 == address);
            (kind != Kind::Cpu || !has_gpu) && !is_repeated
        };
        return all.filter(is_wanted).collect();
    };
    let mut chosen = Vec::new();
    for word in setting.to_lowercase().split(',').map(str::trim).filter(|word| !word.is_empty()) {
        for index in all.clone() {
            let by_name = || word == "all" || usable[index].0.to_lowercase().contains(word);
            if word.parse::<usize>().map_or_else(|_| by_name(), |number| number == index) && !chosen.contains(&index) {
                chosen.push(index);
            }
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chooses_devices() {
        let usable = [
            ("NVIDIA H100", Kind::Discrete, Some([0, 1, 0, 0])),
            ("Intel Xe", Kind::Integrated, None),
            ("llvmpipe", Kind::Cpu, None),
        ];
        assert_eq!(choose(&[usable[0], usable[0], usable[1], usable[1]], None), [0, 2, 3]);
        assert_eq!(choose(&usable, None), [0, 1]);
        assert_eq!(choose(&usable[2..], None), [0]);
        assert_eq!(choose(&usable, Some("all")), [0, 1, 2]);
        assert_eq!(choose(&usable, Some("LLVM, 0,all")), [2, 0, 1]);
        assert_eq!(choose(&usable, Some("7,radeon")), [0usize; 0]);
    }
}
