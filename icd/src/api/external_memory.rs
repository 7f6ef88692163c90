//! `cl_khr_external_memory`.

use std::os::fd::RawFd;

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use scoria_vulkan::external::{Handover, MemoryHandle};

use super::event::Events;
use super::external::{MEMORY_HANDLES, NestedProperties, Offered, entries, slot_of};
use super::ffi::List;
use super::memory::{HOST_POINTER, check_context};
use crate::base::error::{Error, OrFail, Result, ensure};
use crate::base::handle::{Handle, Shared};
use crate::command::handover::ImportHandover;
use crate::memory::context::Context;
use crate::memory::image::Geometry;
use crate::memory::outside::Source;
use crate::memory::{Creation, Memory};
use crate::queue::Queue;

/// A name and a value.
type Pair = (u64, u64);

/// What the properties of a new buffer or image ask to import.
pub struct Request {
    handle: MemoryHandle,
    descriptor: RawFd,
    slots: Vec<usize>,
}

impl Request {
    /// Gives the request, or else the other properties.
    pub fn find(context: &Context, properties: &NestedProperties, flags: u64) -> Result<(Option<Self>, Vec<Pair>)> {
        let (mut import, mut devices, mut others) = (None, None, Vec::new());
        for (name, values) in entries(&properties.0)? {
            match MEMORY_HANDLES.iter().find(|row| u64::from(row.0) == name) {
                Some(row) if import.is_none() => import = Some((row.1, values[0] as RawFd)),
                None if name == cl::CL_MEM_DEVICE_HANDLE_LIST_KHR => devices = Some(values),
                _ => others.push((name, values.first().copied().unwrap_or(0))),
            }
        }
        let Some((handle, descriptor)) = import else {
            ensure(devices.is_none(), cl::CL_INVALID_PROPERTY, "there is a list of devices but no external handle")?;
            return Ok((None, others));
        };
        ensure(others.is_empty(), cl::CL_INVALID_PROPERTY, "an external handle goes only with a list of devices")?;
        ensure(flags & HOST_POINTER == 0, cl::CL_INVALID_VALUE, "external memory takes no host pointer flags")?;
        let mut slots: Vec<_> = match devices {
            Some(devices) => devices.iter().map(|&device| slot_of(context, device)).collect::<Result<_>>()?,
            None => (0..context.members.len()).collect(),
        };
        slots.sort_unstable();
        slots.dedup();
        let imports = |&slot: &usize| context.members[slot].device.adapter.imports_memory(handle);
        ensure(!slots.is_empty(), cl::CL_INVALID_DEVICE, "the list of devices is empty")?;
        ensure(slots.iter().all(imports), cl::CL_INVALID_DEVICE, "a device does not import this type of handle")?;
        Ok((Some(Self { handle, descriptor, slots }), others))
    }

    pub fn buffer(self, context: &Handle<Context>, size: u64, creation: Creation) -> Result<Shared<Memory>> {
        self.import(|source| source.buffer(context, size, creation))
    }

    /// Only a linear image has pitches.
    pub fn image(
        self,
        context: &Handle<Context>,
        geometry: Geometry,
        has_pitches: bool,
        creation: Creation,
    ) -> Result<Shared<Memory>> {
        let is_linear = has_pitches || self.handle == MemoryHandle::DmaBuf;
        self.import(|source| source.image(context, geometry, is_linear, creation)).map_err(|error| match error.code {
            cl::CL_INVALID_BUFFER_SIZE => Error { code: cl::CL_INVALID_IMAGE_SIZE, ..error },
            _ => error,
        })
    }

    fn import(self, make: impl FnOnce(Source) -> Result<Shared<Memory>>) -> Result<Shared<Memory>> {
        let offered = Offered::new(self.descriptor)?;
        let memory = make(Source { handle: self.handle, descriptor: offered.borrow(), slots: &self.slots })?;
        drop(offered.accept());
        Ok(memory)
    }
}

fn command(queue: &Queue, memories: List<&Handle<Memory>>, handover: Handover) -> Result<ImportHandover> {
    let memories = memories.optional()?;
    for memory in &memories {
        let import = memory.import().or_fail(cl::CL_INVALID_MEM_OBJECT, "a memory object was not imported")?;
        let slot = memory.context.slot(queue.context.members[queue.slot].device);
        let is_for_device = slot.is_ok_and(|slot| import.slots >> slot & 1 == 1);
        ensure(is_for_device, cl::CL_INVALID_COMMAND_QUEUE, "a memory object was imported for other devices")?;
        check_context(queue, memory)?;
    }
    Ok(ImportHandover { memories: memories.iter().map(|memory| memory.share()).collect(), handover })
}

#[entry_point(clEnqueueAcquireExternalMemObjectsKHR)]
fn acquire(queue: &Handle<Queue>, memories: List<&Handle<Memory>>, events: Events) -> Result<()> {
    events.enqueue(queue, cl::CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, command(queue, memories, Handover::Acquire)?)
}

#[entry_point(clEnqueueReleaseExternalMemObjectsKHR)]
fn release(queue: &Handle<Queue>, memories: List<&Handle<Memory>>, events: Events) -> Result<()> {
    events.enqueue(queue, cl::CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR, command(queue, memories, Handover::Release)?)
}
