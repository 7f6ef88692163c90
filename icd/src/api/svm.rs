//! Shared virtual memory. It needs a context of one device, because two could not agree on an address.

use std::ffi::c_void;

use opencl_sys as cl;
use scoria_entry_point::entry_point;

use super::buffer::{Access, check_pattern, copy_between};
use super::event::Events;
use super::ffi::{self, Bytes, Callback, FromC, List, Pointers, Size, Source, Target, array};
use super::map::Request;
use super::memory::{KERNEL_ACCESS, fits, migration};
use crate::base::error::{OrFail, Result, ensure};
use crate::base::handle::Handle;
use crate::base::layout::{Extent, HostBox, Layout};
use crate::command::fill::Fill;
use crate::command::{HostTask, map};
use crate::memory::context::Context;
use crate::memory::{Location, Memory, host_memory};
use crate::platform::device::Device;
use crate::queue::Queue;

pub fn capabilities(device: &Device) -> cl::cl_device_svm_capabilities {
    let coarse = if device.adapter.features.shared_addresses { cl::CL_DEVICE_SVM_COARSE_GRAIN_BUFFER } else { 0 };
    let fine = cl::CL_DEVICE_SVM_FINE_GRAIN_BUFFER | cl::CL_DEVICE_SVM_ATOMICS;
    coarse | if device.has_fine_grained_svm() { fine } else { 0 }
}

pub fn check_support(context: &Context) -> Result<()> {
    let is_supported = context.devices().any(|device| capabilities(device) != 0);
    ensure(is_supported, cl::CL_INVALID_OPERATION, "the device has no shared virtual memory")
}

fn find_location(context: &Context, layout: Layout, extent: Extent) -> Option<Location> {
    let (svm, offset) = context.find_svm(layout.offset)?;
    let within = Layout { offset, ..layout };
    (within.span(extent).end <= svm.size).then(|| Location::linear(&svm, within))
}

/// Like [`allocated`], for a call that needs SVM. Those take unified shared memory too.
pub fn location(queue: &Queue, address: u64, size: u64) -> Result<Location> {
    allocated(queue, address, size).or_else(|error| check_support(&queue.context).and(Err(error)))
}

/// A range that must lie within one allocation.
pub fn allocated(queue: &Queue, address: u64, size: u64) -> Result<Location> {
    let extent = Extent::line(size.min(i64::MAX as u64));
    let location = find_location(&queue.context, Layout::packed(address, extent), extent);
    location.or_fail(cl::CL_INVALID_VALUE, "the range is not within a live allocation of this context")
}

/// Where a host pointer leads on the device, if it is to shared memory whose current bytes are there.
pub fn unmapped_location(queue: &Queue, host: HostBox, extent: Extent) -> Result<Option<Location>> {
    let Some(location) = find_location(&queue.context, host.layout(), extent) else {
        let is_stray = extent.volume() > 0 && queue.context.members[queue.slot].pool.is_claimed(host.layout().offset);
        ensure(!is_stray, cl::CL_INVALID_VALUE, "the memory has been freed, is another context's, or is too short")?;
        return Ok(None);
    };
    let is_mapped = location.memory.storage.maps.lock().covers(location.position);
    Ok(if is_mapped && host_memory::separate_host(&location.memory).is_some() { None } else { Some(location) })
}

fn allocate(context: &Handle<Context>, flags: u64, size: u64, alignment: u64) -> Result<*mut c_void> {
    check_support(context)?;
    let member = context.sole_member().or_fail(cl::CL_INVALID_OPERATION, "SVM needs a context of one device")?;
    let fine = flags & !KERNEL_ACCESS;
    let is_fine =
        [cl::CL_MEM_SVM_FINE_GRAIN_BUFFER, cl::CL_MEM_SVM_FINE_GRAIN_BUFFER | cl::CL_MEM_SVM_ATOMICS].contains(&fine);
    let is_valid =
        (flags & KERNEL_ACCESS).count_ones() <= 1 && (fine == 0 || is_fine && member.device.has_fine_grained_svm());
    ensure(is_valid, cl::CL_INVALID_VALUE, "the flags are not valid, or the device lacks what they ask for")?;
    ensure(size > 0 && fits(context, size), cl::CL_INVALID_BUFFER_SIZE, "the size is 0, or over the device's limit")?;
    ensure(alignment == 0 || alignment.is_power_of_two(), cl::CL_INVALID_VALUE, "the alignment is not a power of two")?;
    Ok(Memory::allocate_svm(context, size, alignment.max(1), None)? as _)
}

/// # Safety
/// `context` is null or a live handle.
#[allow(non_snake_case)]
pub unsafe extern "C" fn clSVMAlloc(context: cl::cl_context, flags: u64, size: usize, alignment: u32) -> *mut c_void {
    // SAFETY: the caller's promise.
    unsafe {
        let body = || allocate(FromC::from_c(context)?, flags, size as u64, alignment.into());
        ffi::pointer("clSVMAlloc", std::ptr::null_mut(), body)
    }
}

/// # Safety
/// `context` is null or a live handle.
#[allow(non_snake_case)]
pub unsafe extern "C" fn clSVMFree(context: cl::cl_context, pointer: *mut c_void) {
    ffi::status("clSVMFree", || {
        // SAFETY: the caller's promise.
        unsafe { Handle::<Context>::from_raw(context) }.map(|context| Memory::free_svm(context, pointer as u64))
    });
}

type OnFree = unsafe extern "C" fn(cl::cl_command_queue, u32, *mut *mut c_void, *mut c_void);

/// # Safety
/// `pointers` is null or holds `count` pointers.
#[entry_point(clEnqueueSVMFree)]
unsafe fn free(
    queue: &Handle<Queue>,
    count: u32,
    pointers: *mut *mut c_void,
    callback: Callback<OnFree>,
    events: Events,
) -> Result<()> {
    check_support(&queue.context)?;
    // SAFETY: the caller's promise.
    let pointers = unsafe { List::<*mut c_void>::from_c((count, pointers.cast_const())) }?.optional()?;
    let (addresses, held) = (Vec::from_iter(pointers.into_iter().map(|pointer| pointer as usize)), queue.share());
    let free = move || {
        if callback.is_given() {
            let mut pointers = addresses.clone();
            // SAFETY: the application gave the function for this purpose.
            callback
                .invoke(|function, data| unsafe { function(held.raw(), count, pointers.as_mut_ptr().cast(), data) });
        } else {
            for &address in &addresses {
                Memory::free_svm(&held.context, address as u64);
            }
        }
    };
    events.enqueue(queue, cl::CL_COMMAND_SVM_FREE, HostTask(free))
}

#[entry_point(clEnqueueSVMMemcpy)]
fn copy(
    queue: &Handle<Queue>,
    blocking: bool,
    target: Target,
    source: Source,
    Size(size): Size,
    events: Events,
) -> Result<()> {
    check_support(&queue.context)?;
    enqueue_copy(queue, cl::CL_COMMAND_SVM_MEMCPY, blocking, [source, target.into()], size, events)
}

/// A copy whose source and target are each within an allocation, or in ordinary host memory.
pub fn enqueue_copy(
    queue: &Handle<Queue>,
    kind: cl::cl_command_type,
    blocking: bool,
    [source, target]: [Source; 2],
    size: u64,
    events: Events,
) -> Result<()> {
    let extent = Extent::line(size);
    let layout = Layout::packed(0, extent);
    let (from, to) = (source.with(layout)?, target.with(layout)?);
    let is_apart = from.layout().offset.abs_diff(to.layout().offset) >= size;
    ensure(is_apart, cl::CL_MEM_COPY_OVERLAP, "the source and the destination overlap")?;
    match (unmapped_location(queue, from, extent)?, unmapped_location(queue, to, extent)?) {
        (Some(from), Some(to)) => {
            events.enqueue_and_wait_if(blocking, queue, kind, copy_between(queue, from, to, extent)?)
        }
        (Some(from), None) => Access::read(kind, blocking).enqueue(queue, from, to, extent, events),
        (None, Some(to)) => Access::write(kind, blocking).enqueue(queue, to, from, extent, events),
        (None, None) => events.enqueue_and_wait_if(blocking, queue, kind, HostTask(move || to.copy_from(from, extent))),
    }
}

pub fn fill_command(queue: &Queue, address: u64, pattern: Bytes, size: u64) -> Result<Fill> {
    let location = location(queue, address, size)?;
    Ok(Fill::new(queue.engine, location, Extent::line(size), check_pattern(pattern, address, size)?))
}

#[entry_point(clEnqueueSVMMemFill)]
fn fill(queue: &Handle<Queue>, pointer: *mut c_void, pattern: Bytes, Size(size): Size, events: Events) -> Result<()> {
    events.enqueue(queue, cl::CL_COMMAND_SVM_MEMFILL, fill_command(queue, pointer as u64, pattern, size)?)
}

#[entry_point(clEnqueueSVMMap)]
fn map(
    queue: &Handle<Queue>,
    blocking: bool,
    flags: u64,
    pointer: *mut c_void,
    Size(size): Size,
    events: Events,
) -> Result<()> {
    let location = location(queue, pointer as u64, size)?;
    ensure(location.memory.host.is_some(), cl::CL_INVALID_VALUE, "the host cannot reach a device allocation")?;
    let (origin, extent) = ([pointer as u64 - location.memory.address(0), 0, 0], Extent::line(size));
    Request { kind: cl::CL_COMMAND_SVM_MAP, blocking, flags, location, origin, extent }.enqueue(queue, events).map(drop)
}

#[entry_point(clEnqueueSVMUnmap)]
fn unmap(queue: &Handle<Queue>, pointer: *mut c_void, events: Events) -> Result<()> {
    let svm = location(queue, pointer as u64, 1)?.memory;
    map::unmap(queue.slot, &svm, pointer as u64, |step| events.enqueue(queue, cl::CL_COMMAND_SVM_UNMAP, step))
}

/// # Safety
/// Each array is null or holds `count` values.
#[entry_point(clEnqueueSVMMigrateMem)]
unsafe fn migrate(
    queue: &Handle<Queue>,
    Pointers(pointers): Pointers<c_void>,
    sizes: *const usize,
    flags: u64,
    events: Events,
) -> Result<()> {
    check_support(&queue.context)?;
    // SAFETY: the caller's promise.
    let sizes = unsafe { array(sizes, pointers.len()) };
    let mut ranges = Vec::new();
    for (index, pointer) in pointers.into_iter().enumerate() {
        let size = sizes.map_or(0, |sizes| sizes[index] as u64);
        let location = location(queue, pointer as u64, size)?;
        // No size means the whole allocation.
        let range = match location.range(Extent::line(size)) {
            Some(range) if size > 0 => range,
            _ => location.memory.range(),
        };
        ranges.push((location.memory, range));
    }
    events.enqueue(queue, cl::CL_COMMAND_SVM_MIGRATE_MEM, migration(ranges, flags)?)
}
