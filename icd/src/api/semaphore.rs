//! `cl_khr_semaphore` and `cl_khr_external_semaphore`.

use std::os::fd::{IntoRawFd, OwnedFd, RawFd};
use std::sync::Arc;

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use scoria_vulkan as vulkan;
use scoria_vulkan::external::{self, SemaphoreHandle};

use super::event::Events;
use super::external::{NestedProperties, Offered, SEMAPHORE_HANDLES, entries, shares_semaphores, slot_of};
use super::ffi::{List, Properties, reference_counting};
use super::info::{Info, Query, UNKNOWN_QUERY};
use crate::base::error::{Error, OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Shared};
use crate::base::sync_file;
use crate::memory::context::Context;
use crate::platform::device::Device;
use crate::queue::semaphore::{Semaphore, Sharing};
use crate::queue::{Order, Queue};

/// In place of a sync file that has signalled.
const NO_FILE: RawFd = -1;

/// What the properties of a semaphore ask for.
#[derive(Default)]
struct Request<'a> {
    has_type: bool,
    devices: Option<&'a [u64]>,
    import: Option<(SemaphoreHandle, RawFd)>,
    export: Option<(SemaphoreHandle, u32)>,
}

impl<'a> Request<'a> {
    fn parse(properties: &'a [u64]) -> Result<Self> {
        const BAD: i32 = cl::CL_INVALID_PROPERTY;
        let handle_of = |name: u64| {
            let row = SEMAPHORE_HANDLES.iter().find(|row| u64::from(row.0) == name);
            row.map(|row| (row.1, row.0)).or_fail(BAD, "not a semaphore's property, or not a type of handle")
        };
        let mut request = Self::default();
        for (name, values) in entries(properties)? {
            if name == u64::from(cl::CL_SEMAPHORE_TYPE_KHR) {
                request.has_type = true;
                ensure(values == [u64::from(cl::CL_SEMAPHORE_TYPE_BINARY_KHR)], BAD, "not a type of semaphore")?;
            } else if name == u64::from(cl::CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR) {
                request.devices = Some(values);
            } else if name == cl::CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR {
                ensure(values.len() <= 1, cl::CL_INVALID_VALUE, "there are several types to export")?;
                request.export = values.first().copied().map(handle_of).transpose()?;
            } else {
                let earlier = request.import.replace((handle_of(name)?.0, values[0] as RawFd));
                ensure(earlier.is_none(), BAD, "there are several handles to import")?;
            }
        }
        ensure(request.has_type, cl::CL_INVALID_VALUE, "the semaphore's type is not given")?;
        let is_both = request.import.is_some() && request.export.is_some();
        ensure(!is_both, cl::CL_INVALID_OPERATION, "an imported semaphore cannot be exported")?;
        Ok(request)
    }

    fn slot(&self, context: &Context) -> Result<usize> {
        match self.devices {
            Some(&[device]) => slot_of(context, device),
            Some(_) => fail(cl::CL_INVALID_DEVICE, "the list does not have exactly one device"),
            None if context.sole_member().is_some() => Ok(0),
            None => fail(cl::CL_INVALID_PROPERTY, "in a context of several devices, a semaphore needs a list"),
        }
    }
}

fn accept_sync_file(number: RawFd) -> Result<Option<OwnedFd>> {
    if number == NO_FILE {
        return Ok(None);
    }
    let offered = Offered::new(number)?;
    ensure(sync_file::can_signal(offered.borrow()), cl::CL_INVALID_VALUE, "the descriptor is not a sync file")?;
    Ok(Some(offered.accept()))
}

fn export_opaque(semaphore: &external::Semaphore) -> Result<OwnedFd> {
    semaphore.export()?.or_fail(cl::CL_OUT_OF_RESOURCES, "the Vulkan driver gave no descriptor")
}

#[entry_point(clCreateSemaphoreWithPropertiesKHR)]
fn create(context: &Handle<Context>, properties: NestedProperties) -> Result<Shared<Semaphore>> {
    let request = Request::parse(&properties.0)?;
    let slot = request.slot(context)?;
    let (device, engine) = (context.members[slot].device, context.members[slot].engine);
    let handle = request.import.map(|import| import.0).or(request.export.map(|export| export.0));
    let is_shared = handle.is_none_or(|handle| shares_semaphores(device, handle));
    ensure(is_shared, cl::CL_INVALID_DEVICE, "the device does not have this type of handle")?;
    let mut file = None;
    let sharing = match (handle, request.import) {
        (None, _) => Sharing::None,
        (Some(SemaphoreHandle::Sync), None) => Sharing::ExportsSync,
        (Some(SemaphoreHandle::Sync), Some((_, number))) => {
            file = Some(accept_sync_file(number)?);
            Sharing::ImportsSync
        }
        (Some(SemaphoreHandle::Opaque), None) => {
            let raw = external::Semaphore::exportable(engine.vulkan, SemaphoreHandle::Opaque)?;
            let descriptor = export_opaque(&raw)?;
            Sharing::Opaque(Arc::new(raw), descriptor)
        }
        (Some(SemaphoreHandle::Opaque), Some((_, number))) => {
            let offered = Offered::new(number)?;
            let raw = external::Semaphore::from_descriptor(engine.vulkan, offered.borrow());
            let raw = raw.map_err(|error| match error {
                external::NO_DESCRIPTORS | vulkan::Error::Lost => error.into(),
                _ => Error::new(cl::CL_INVALID_VALUE, "the device does not accept the descriptor"),
            })?;
            Sharing::Opaque(Arc::new(raw), offered.accept())
        }
    };
    let semaphore = Semaphore::new(context, slot, sharing, properties.0);
    if let Some(file) = file {
        semaphore.import_sync_file(file);
    }
    Ok(semaphore)
}

reference_counting!(Semaphore: clRetainSemaphoreKHR, clReleaseSemaphoreKHR);

fn device_of(semaphore: &Semaphore) -> &'static Handle<Device> {
    semaphore.context.members[semaphore.slot].device
}

fn exported_type(semaphore: &Semaphore) -> Result<Option<u32>> {
    Ok(Request::parse(&semaphore.properties)?.export.map(|export| export.1))
}

#[entry_point(clGetSemaphoreInfoKHR)]
fn get_info(semaphore: &Handle<Semaphore>, name: u32, query: Query) -> Result<()> {
    query.answer(match name {
        cl::CL_SEMAPHORE_CONTEXT_KHR => Info::handle(&semaphore.context),
        cl::CL_SEMAPHORE_REFERENCE_COUNT_KHR => Info::uint(semaphore.references()),
        cl::CL_SEMAPHORE_PROPERTIES_KHR => Info::each(semaphore.properties.iter().copied(), Info::ulong),
        cl::CL_SEMAPHORE_TYPE_KHR => Info::uint(cl::CL_SEMAPHORE_TYPE_BINARY_KHR),
        cl::CL_SEMAPHORE_PAYLOAD_KHR => Info::ulong(semaphore.is_signalled().into()),
        cl::CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR => Info::handle(device_of(semaphore)),
        cl::CL_SEMAPHORE_EXPORTABLE_KHR => Info::flag(exported_type(semaphore)?.is_some()),
        _ if cl::CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR == u64::from(name) => {
            Info::each(exported_type(semaphore)?, Info::uint)
        }
        _ => return Err(UNKNOWN_QUERY),
    })
}

#[entry_point(clGetSemaphoreHandleForTypeKHR)]
fn export(semaphore: &Handle<Semaphore>, device: &Handle<Device>, kind: u32, query: Query) -> Result<()> {
    ensure(device_of(semaphore).is(device), cl::CL_INVALID_DEVICE, "the semaphore is for another device")?;
    ensure(exported_type(semaphore)? == Some(kind), cl::CL_INVALID_VALUE, "the semaphore does not export this type")?;
    if let Some(room) = query.reserve(size_of::<RawFd>())? {
        let descriptor = match &semaphore.sharing {
            Sharing::Opaque(raw, _) => Some(export_opaque(raw)?),
            _ => semaphore.export_sync_file()?,
        };
        room.write_copy_of_slice(&descriptor.map_or(NO_FILE, IntoRawFd::into_raw_fd).to_ne_bytes());
    }
    Ok(())
}

#[entry_point(clReImportSemaphoreSyncFdKHR)]
fn import_again(semaphore: &Handle<Semaphore>, properties: Properties<u64>, descriptor: i32) -> Result<()> {
    let is_import = matches!(semaphore.sharing, Sharing::ImportsSync);
    ensure(is_import, cl::CL_INVALID_SEMAPHORE_KHR, "the semaphore was not made from a sync file")?;
    ensure(properties.0.len() <= 1, cl::CL_INVALID_VALUE, "a new import has no properties")?;
    semaphore.import_sync_file(accept_sync_file(descriptor)?);
    Ok(())
}

fn checked<'a>(
    queue: &Queue,
    semaphores: List<&'a Handle<Semaphore>>,
    order: Order,
) -> Result<Vec<&'a Handle<Semaphore>>> {
    let semaphores = semaphores.required()?;
    for semaphore in &semaphores {
        let is_for_device = device_of(semaphore).is(queue.context.members[queue.slot].device);
        ensure(is_for_device, cl::CL_INVALID_COMMAND_QUEUE, "a semaphore is for another device")?;
        ensure(semaphore.context.is(&queue.context), cl::CL_INVALID_CONTEXT, "a semaphore belongs to another context")?;
    }
    let has_failed = order.waits.iter().any(|event| matches!(event.outcome(), Some(Err(_))));
    if has_failed { Err(Error::FAILED_WAIT) } else { Ok(semaphores) }
}

/// Binary semaphores take no payloads.
#[entry_point(clEnqueueSignalSemaphoresKHR)]
fn signal(queue: &Handle<Queue>, semaphores: List<&Handle<Semaphore>>, _: *const u64, events: Events) -> Result<()> {
    events.enqueue_with(queue, cl::CL_COMMAND_SEMAPHORE_SIGNAL_KHR, false, |order| {
        queue.signal_semaphores(order, &checked(queue, semaphores, order)?)
    })
}

#[entry_point(clEnqueueWaitSemaphoresKHR)]
fn wait(queue: &Handle<Queue>, semaphores: List<&Handle<Semaphore>>, _: *const u64, events: Events) -> Result<()> {
    events.enqueue_with(queue, cl::CL_COMMAND_SEMAPHORE_WAIT_KHR, false, |order| {
        queue.wait_for_semaphores(order, &checked(queue, semaphores, order)?)
    })
}
