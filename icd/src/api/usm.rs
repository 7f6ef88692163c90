//! `cl_intel_unified_shared_memory`: kinds of shared virtual memory, which likewise need a context of one device.

use std::ffi::c_void;

use opencl_sys as cl;
use scoria_entry_point::entry_point;

use super::buffer::check_pattern;
use super::event::Events;
use super::ffi::{Bytes, Properties, Size, Source, Target};
use super::info::{Info, Query, UNKNOWN_QUERY};
use super::memory::{fits, migration};
use super::svm;
use crate::base::error::{OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Shared};
use crate::base::layout::Extent;
use crate::command::Marker;
use crate::command::fill::Fill;
use crate::memory::Memory;
use crate::memory::context::Context;
use crate::memory::svm::{Owner, Unified};
use crate::platform::device::Device;
use crate::queue::{Queue, users};

/// The size of the largest type.
const LEAST_ALIGNMENT: u32 = 128;
/// The extension stops at the largest type, but Intel's runtimes give whole pages, and SYCL programs ask for them.
const MOST_ALIGNMENT: u32 = 2 << 20;
const INITIAL_PLACEMENTS: u64 =
    cl::CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | cl::CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

pub fn capabilities(device: &Device, owner: Owner) -> u64 {
    let access = cl::CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | cl::CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
    let concurrent = access | cl::CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL;
    match owner {
        Owner::Device => access,
        _ if !device.adapter.has_common_memory() => 0,
        _ if device.has_fine_grained_svm() => concurrent | cl::CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
        _ => concurrent,
    }
}

fn check_support(context: &Context, owner: Owner) -> Result<()> {
    let is_supported = context.devices().any(|device| capabilities(device, owner) != 0);
    ensure(is_supported, cl::CL_INVALID_OPERATION, "the device cannot reach host memory at the host's addresses")
}

/// The flags are all hints.
fn flags(properties: &Properties<u64>, owner: Owner) -> Result<u64> {
    let mut flags = 0;
    for (name, value) in properties.pairs(cl::CL_INVALID_PROPERTY)? {
        ensure(name == cl::CL_MEM_ALLOC_FLAGS_INTEL, cl::CL_INVALID_PROPERTY, "not an allocation's property")?;
        flags = value;
    }
    let placements = if owner == Owner::Both { INITIAL_PLACEMENTS } else { 0 };
    let is_valid = flags & !(cl::CL_MEM_ALLOC_WRITE_COMBINED_INTEL | placements) == 0
        && flags & INITIAL_PLACEMENTS != INITIAL_PLACEMENTS;
    ensure(is_valid, cl::CL_INVALID_PROPERTY, "the flags do not suit the allocation, or exclude each other")?;
    Ok(flags)
}

fn allocate(
    context: &Handle<Context>,
    owner: Owner,
    device: Option<&Handle<Device>>,
    properties: &Properties<u64>,
    size: u64,
    alignment: u32,
) -> Result<*mut c_void> {
    device.map(|device| context.slot(device)).transpose()?;
    check_support(context, owner)?;
    context.sole_member().or_fail(cl::CL_INVALID_OPERATION, "unified shared memory needs a context of one device")?;
    let is_valid = alignment == 0 || alignment.is_power_of_two() && alignment <= MOST_ALIGNMENT;
    ensure(is_valid, cl::CL_INVALID_VALUE, "the alignment is not a power of two, or is over 2 MiB")?;
    let unified = Unified { owner, flags: flags(properties, owner)?, has_device: device.is_some() };
    ensure(size > 0 && fits(context, size), cl::CL_INVALID_BUFFER_SIZE, "the size is 0, or over the device's limit")?;
    match Memory::allocate_svm(context, size, alignment.max(LEAST_ALIGNMENT).into(), Some(unified)) {
        // The extension does not have this code.
        Err(error) if error.code == cl::CL_MEM_OBJECT_ALLOCATION_FAILURE => fail(cl::CL_OUT_OF_RESOURCES, error.reason),
        address => Ok(address? as _),
    }
}

#[entry_point(clHostMemAllocINTEL)]
fn allocate_on_host(
    context: &Handle<Context>,
    properties: Properties<u64>,
    Size(size): Size,
    alignment: u32,
) -> Result<*mut c_void> {
    allocate(context, Owner::Host, None, &properties, size, alignment)
}

#[entry_point(clDeviceMemAllocINTEL)]
fn allocate_on_device(
    context: &Handle<Context>,
    device: &Handle<Device>,
    properties: Properties<u64>,
    Size(size): Size,
    alignment: u32,
) -> Result<*mut c_void> {
    allocate(context, Owner::Device, Some(device), &properties, size, alignment)
}

#[entry_point(clSharedMemAllocINTEL)]
fn allocate_shared(
    context: &Handle<Context>,
    device: Option<&Handle<Device>>,
    properties: Properties<u64>,
    Size(size): Size,
    alignment: u32,
) -> Result<*mut c_void> {
    allocate(context, Owner::Both, device, &properties, size, alignment)
}

/// Takes an allocation back from the application. Commands that name it keep it alive.
fn take_back(context: &Context, pointer: *mut c_void) -> Result<Option<Shared<Memory>>> {
    if pointer.is_null() {
        return Ok(None);
    }
    let found = context.find_svm(pointer as u64).filter(|(memory, offset)| *offset == 0 && memory.unified().is_some());
    let taken = found.and_then(|(memory, _)| memory.release().ok());
    taken.or_fail(cl::CL_INVALID_VALUE, "the pointer is not the start of a live allocation of this context").map(Some)
}

#[entry_point(clMemFreeINTEL)]
fn free(context: &Handle<Context>, pointer: *mut c_void) -> Result<()> {
    take_back(context, pointer).map(drop)
}

#[entry_point(clMemBlockingFreeINTEL)]
fn free_after_use(context: &Handle<Context>, pointer: *mut c_void) -> Result<()> {
    take_back(context, pointer)?.map_or(Ok(()), |memory| users::wait_for_users(&memory))
}

#[entry_point(clGetMemAllocInfoINTEL)]
fn get_info(context: &Handle<Context>, pointer: *const c_void, name: u32, query: Query) -> Result<()> {
    let memory = context.find_svm(pointer as u64).map(|(memory, _)| memory).filter(|memory| memory.unified().is_some());
    let unified = memory.as_ref().and_then(|memory| memory.unified());
    query.answer(match name {
        cl::CL_MEM_ALLOC_TYPE_INTEL => Info::uint(match unified.map(|unified| unified.owner) {
            None => cl::CL_MEM_TYPE_UNKNOWN_INTEL,
            Some(Owner::Host) => cl::CL_MEM_TYPE_HOST_INTEL,
            Some(Owner::Device) => cl::CL_MEM_TYPE_DEVICE_INTEL,
            Some(Owner::Both) => cl::CL_MEM_TYPE_SHARED_INTEL,
        }),
        cl::CL_MEM_ALLOC_BASE_PTR_INTEL => Info::size(memory.map_or(0, |memory| memory.address(0))),
        cl::CL_MEM_ALLOC_SIZE_INTEL => Info::size(memory.map_or(0, |memory| memory.size)),
        cl::CL_MEM_ALLOC_DEVICE_INTEL if unified.is_some_and(|unified| unified.has_device) => {
            Info::handle(context.members[0].device)
        }
        cl::CL_MEM_ALLOC_DEVICE_INTEL => Info::null(),
        _ if u64::from(name) == cl::CL_MEM_ALLOC_FLAGS_INTEL => Info::ulong(unified.map_or(0, |unified| unified.flags)),
        _ => return Err(UNKNOWN_QUERY),
    })
}

#[entry_point(clEnqueueMemFillINTEL)]
fn fill(queue: &Handle<Queue>, pointer: *mut c_void, pattern: Bytes, Size(size): Size, events: Events) -> Result<()> {
    let (location, extent) = (svm::allocated(queue, pointer as u64, size)?, Extent::line(size));
    let command = Fill::new(queue.engine, location, extent, check_pattern(pattern, pointer as u64, size)?);
    events.enqueue(queue, cl::CL_COMMAND_MEMFILL_INTEL, command)
}

#[entry_point(clEnqueueMemcpyINTEL)]
fn copy(
    queue: &Handle<Queue>,
    blocking: bool,
    target: Target,
    source: Source,
    Size(size): Size,
    events: Events,
) -> Result<()> {
    svm::enqueue_copy(queue, cl::CL_COMMAND_MEMCPY_INTEL, blocking, [source, target.into()], size, events)
}

/// No kind of allocation ever moves, so this and advice only take their place in the queue.
#[entry_point(clEnqueueMigrateMemINTEL)]
fn migrate(queue: &Handle<Queue>, pointer: *const c_void, Size(size): Size, flags: u64, events: Events) -> Result<()> {
    svm::allocated(queue, pointer as u64, size)?;
    events.enqueue(queue, cl::CL_COMMAND_MIGRATEMEM_INTEL, migration(Vec::new(), flags)?)
}

#[entry_point(clEnqueueMemAdviseINTEL)]
fn advise(queue: &Handle<Queue>, pointer: *const c_void, Size(size): Size, advice: u32, events: Events) -> Result<()> {
    svm::allocated(queue, pointer as u64, size)?;
    ensure(advice == 0, cl::CL_INVALID_VALUE, "the extension defines no advice but 0")?;
    events.enqueue(queue, cl::CL_COMMAND_MEMADVISE_INTEL, Marker)
}
