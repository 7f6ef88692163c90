//! What the extensions for external memory and semaphores share: their names, their types of handle, and their
//! properties.

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use opencl_sys as cl;
use scoria_interface::Versioned;
use scoria_quirks::Quirks;
use scoria_vulkan::external::{MemoryHandle, SemaphoreHandle};

use super::ffi::{FromC, array};
use super::info::Info;
use crate::base::error::{OrFail, Result, ensure};
use crate::memory::context::Context;
use crate::platform;
use crate::platform::device::Device;

pub const MEMORY_HANDLES: [(u32, MemoryHandle, &str); 2] = [
    (cl::CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, MemoryHandle::Opaque, "cl_khr_external_memory_opaque_fd"),
    (cl::CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, MemoryHandle::DmaBuf, "cl_khr_external_memory_dma_buf"),
];
pub const SEMAPHORE_HANDLES: [(u32, SemaphoreHandle, &str); 2] = [
    (cl::CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, SemaphoreHandle::Opaque, "cl_khr_external_semaphore_opaque_fd"),
    (cl::CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, SemaphoreHandle::Sync, "cl_khr_external_semaphore_sync_fd"),
];

/// Sync files need nothing of Vulkan.
pub fn shares_semaphores(device: &Device, handle: SemaphoreHandle) -> bool {
    handle == SemaphoreHandle::Sync || device.adapter.shares_semaphores(handle)
}

pub fn extensions(device: &Device) -> Vec<Versioned> {
    let memory = MEMORY_HANDLES.iter().filter(|row| device.adapter.imports_memory(row.1));
    let mut names: Vec<_> = memory.map(|row| (row.2, [1, 0, 0])).collect();
    if !names.is_empty() {
        names.push(("cl_khr_external_memory", [1, 0, 1]));
    }
    names.extend([("cl_khr_semaphore", [1, 0, 0]), ("cl_khr_external_semaphore", [1, 0, 1])]);
    let semaphores = SEMAPHORE_HANDLES.iter().filter(|row| shares_semaphores(device, row.1));
    names.extend(semaphores.map(|row| (row.2, [1, 0, 0])));
    names
}

/// The answer to a device's query for a list of types.
fn types(device: &Device, name: u32) -> Option<Vec<u32>> {
    let memory = MEMORY_HANDLES.iter().filter(|row| device.adapter.imports_memory(row.1));
    Some(match name {
        cl::CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR => memory.map(|row| row.0).collect(),
        cl::CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR => {
            let is_linear = |handle| handle == MemoryHandle::DmaBuf || device.has(Quirks::TILES_NO_IMAGES);
            memory.filter(|row| is_linear(row.1)).map(|row| row.0).collect()
        }
        cl::CL_DEVICE_SEMAPHORE_TYPES_KHR => vec![cl::CL_SEMAPHORE_TYPE_BINARY_KHR],
        cl::CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR | cl::CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR => {
            SEMAPHORE_HANDLES.iter().filter(|row| shares_semaphores(device, row.1)).map(|row| row.0).collect()
        }
        _ => return None,
    })
}

pub fn device_info(device: &Device, name: u32) -> Option<Info> {
    Some(Info::each(types(device, name)?, Info::uint))
}

/// A platform lists the types that all its devices have.
pub fn platform_info(name: u32) -> Option<Info> {
    let name = match name {
        cl::CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR => {
            cl::CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR
        }
        cl::CL_PLATFORM_SEMAPHORE_TYPES_KHR => cl::CL_DEVICE_SEMAPHORE_TYPES_KHR,
        cl::CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR => cl::CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR,
        cl::CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR => cl::CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR,
        _ => return None,
    };
    let lists = platform::devices().iter().filter_map(|device| types(device, name));
    let shared = lists.reduce(|shared, list| shared.into_iter().filter(|kind| list.contains(kind)).collect());
    Some(Info::each(shared.unwrap_or_default(), Info::uint))
}

/// Properties, some of whose values are lists that end with 0. It is empty if the pointer was null.
pub struct NestedProperties(pub Vec<u64>);

fn has_list(name: u64) -> bool {
    let devices = [cl::CL_MEM_DEVICE_HANDLE_LIST_KHR, cl::CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR.into()];
    devices.contains(&name) || name == cl::CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR
}

impl FromC for NestedProperties {
    type Raw = *const u64;

    unsafe fn from_c(start: *const u64) -> Result<Self> {
        let mut length = 0;
        // SAFETY: the caller's promise; each list goes on until a 0.
        unsafe {
            while !start.is_null() && *start.add(length) != 0 {
                let is_list = has_list(*start.add(length));
                length += 1;
                while is_list && *start.add(length) != 0 {
                    length += 1;
                }
                length += 1;
            }
            Ok(Self(array(start, length + 1).unwrap_or_default().to_vec()))
        }
    }
}

/// The names, each with its value or the items of its list.
pub fn entries(mut properties: &[u64]) -> Result<Vec<(u64, &[u64])>> {
    let mut entries = Vec::<(u64, &[u64])>::new();
    while let [name @ (1..), rest @ ..] = properties {
        ensure(entries.iter().all(|entry| entry.0 != *name), cl::CL_INVALID_PROPERTY, "a property is repeated")?;
        let count = if has_list(*name) { rest.iter().take_while(|&&item| item != 0).count() } else { 1 };
        entries.push((*name, &rest[..count]));
        properties = &rest[count + usize::from(has_list(*name))..];
    }
    Ok(entries)
}

/// The slot of a device in a property's list.
pub fn slot_of(context: &Context, device: u64) -> Result<usize> {
    let slot = context.devices().position(|ours| ours.raw() as u64 == device);
    slot.or_fail(cl::CL_INVALID_DEVICE, "a listed device is not one of the context's")
}

/// An open descriptor of the application's, which becomes the driver's only when the call cannot fail any more.
pub struct Offered(RawFd);

impl Offered {
    pub fn new(number: RawFd) -> Result<Self> {
        // SAFETY: the query takes any number.
        let is_open = number >= 0 && unsafe { libc::fcntl(number, libc::F_GETFD) } >= 0;
        ensure(is_open, cl::CL_INVALID_VALUE, "the descriptor is not open")?;
        Ok(Self(number))
    }

    pub fn borrow(&self) -> BorrowedFd<'_> {
        // SAFETY: the application leaves it open during the call.
        unsafe { BorrowedFd::borrow_raw(self.0) }
    }

    pub fn accept(self) -> OwnedFd {
        // SAFETY: the application gives it up with a call that succeeds, and programs that it starts have no use for it.
        unsafe {
            let owned = OwnedFd::from_raw_fd(self.0);
            libc::fcntl(owned.as_raw_fd(), libc::F_SETFD, libc::FD_CLOEXEC);
            owned
        }
    }
}
