//! Binary semaphores with descriptors.

use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};

use ash::khr;
use ash::vk::{self, ExternalSemaphoreFeatureFlags as Can};

use super::descriptors::{OwnKinds, lend};
use crate::{Adapter, Commands, Device, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SemaphoreHandle {
    /// It stands for the semaphore, to the same driver and device.
    Opaque,
    /// A Linux sync file, which stands for one signal.
    Sync,
}

pub struct Semaphore {
    device: &'static Device,
    raw: vk::Semaphore,
    handle: SemaphoreHandle,
}

impl SemaphoreHandle {
    fn raw(self) -> vk::ExternalSemaphoreHandleTypeFlags {
        match self {
            Self::Opaque => vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD,
            Self::Sync => vk::ExternalSemaphoreHandleTypeFlags::SYNC_FD,
        }
    }
}

impl Adapter {
    /// Whether it both imports and exports them.
    pub fn shares_semaphores(&self, handle: SemaphoreHandle) -> bool {
        let physical = &self.physical;
        let mut answer = vk::ExternalSemaphoreProperties::default();
        if physical.has(khr::external_semaphore_fd::NAME) {
            let info = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(handle.raw());
            // SAFETY: the device knows this type of handle.
            unsafe {
                physical.instance.get_physical_device_external_semaphore_properties(physical.handle, &info, &mut answer)
            };
        }
        answer.external_semaphore_features.contains(Can::IMPORTABLE | Can::EXPORTABLE)
    }
}

/// A new semaphore of `device`, which is the same as the one behind an opaque descriptor.
pub(super) fn import(adapter: &Adapter, device: &ash::Device, descriptor: BorrowedFd) -> Result<vk::Semaphore> {
    let calls = khr::external_semaphore_fd::Device::new(adapter.physical.instance, device);
    // SAFETY: the device has the extension and judges the descriptor. Nothing has used the semaphore.
    unsafe {
        let semaphore = device.create_semaphore(&Default::default(), None)?;
        let info = vk::ImportSemaphoreFdInfoKHR::default().semaphore(semaphore);
        let info = info.handle_type(SemaphoreHandle::Opaque.raw());
        lend(descriptor, |copy| calls.import_semaphore_fd(&info.fd(copy)).map_err(Error::from))
            .inspect_err(|_| device.destroy_semaphore(semaphore, None))?;
        Ok(semaphore)
    }
}

impl Semaphore {
    /// Only where the device [shares](Adapter::shares_semaphores) such.
    pub fn exportable(device: &'static Device, handle: SemaphoreHandle) -> Result<Self> {
        device.check()?;
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(handle.raw());
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut export);
        // SAFETY: the chain is well formed.
        Ok(Self { device, raw: unsafe { device.raw.create_semaphore(&info, None) }?, handle })
    }

    /// From an opaque descriptor, which stays the caller's.
    pub fn from_descriptor(device: &'static Device, descriptor: BorrowedFd) -> Result<Self> {
        static KINDS: OwnKinds = OwnKinds::new();
        device.check()?;
        let sample = || Self::exportable(device, SemaphoreHandle::Opaque).ok()?.export().ok()?;
        if !KINDS.admit(device.adapter, descriptor, sample) {
            return Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE.into());
        }
        Ok(Self { device, raw: import(device.adapter, &device.raw, descriptor)?, handle: SemaphoreHandle::Opaque })
    }

    /// A sync file needs a signal that has been submitted, and takes it. There may be none for one that has come.
    pub fn export(&self) -> Result<Option<OwnedFd>> {
        self.device.check()?;
        let calls = khr::external_semaphore_fd::Device::new(self.device.adapter.physical.instance, &self.device.raw);
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(self.raw).handle_type(self.handle.raw());
        // SAFETY: the semaphore was made for export, and each call gives a new descriptor.
        unsafe { Ok(Some(calls.get_semaphore_fd(&info)?).filter(|&raw| raw >= 0).map(|raw| OwnedFd::from_raw_fd(raw))) }
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        if self.device.settle() {
            // SAFETY: whoever gave the semaphore to a batch kept it alive until that ended.
            unsafe { self.device.raw.destroy_semaphore(self.raw, None) };
        }
    }
}

impl Commands {
    /// Makes the whole batch, and the later ones of its queue, wait for a signal that has been submitted.
    pub fn wait_for(&mut self, semaphore: &Semaphore) {
        self.awaited.push(semaphore.raw);
    }

    /// Signals when the whole batch has ended.
    pub fn signal(&mut self, semaphore: &Semaphore) {
        self.signalled.push(semaphore.raw);
    }
}
