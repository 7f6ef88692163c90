//! Making buffers and pipes, and what all memory objects share.

use std::ffi::c_void;
use std::ops::Range;

use opencl_sys as cl;
use scoria_entry_point::entry_point;

use super::device::LARGEST_PIPE_PACKET;
use super::event::Events;
use super::external::NestedProperties;
use super::external_memory::Request;
use super::ffi::{Callback, List, Notify, Size, Source, Target, reference_counting};
use super::info::{Info, Query, UNKNOWN_QUERY};
use crate::base::error::{OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Shared};
use crate::base::layout::{Extent, Layout};
use crate::command::migration::Migration;
use crate::copy::host::Direction;
use crate::memory::context::Context;
use crate::memory::{Creation, Memory, Role};
use crate::queue::Queue;

pub const KERNEL_ACCESS: u64 = cl::CL_MEM_READ_WRITE | cl::CL_MEM_WRITE_ONLY | cl::CL_MEM_READ_ONLY;
const HOST_ACCESS: u64 = cl::CL_MEM_HOST_WRITE_ONLY | cl::CL_MEM_HOST_READ_ONLY | cl::CL_MEM_HOST_NO_ACCESS;
pub const HOST_POINTER: u64 = cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_ALLOC_HOST_PTR | cl::CL_MEM_COPY_HOST_PTR;
/// The most packets that the built-in library can count.
const LARGEST_PIPE_CAPACITY: u32 = 1 << 30;

pub fn check_flags(flags: u64) -> Result<()> {
    let known = KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER | cl::CL_MEM_KERNEL_READ_AND_WRITE;
    let is_valid = flags & !known == 0
        && (flags & KERNEL_ACCESS).count_ones() <= 1
        && (flags & HOST_ACCESS).count_ones() <= 1
        && (flags & cl::CL_MEM_USE_HOST_PTR == 0 || flags & HOST_POINTER == cl::CL_MEM_USE_HOST_PTR);
    ensure(is_valid, cl::CL_INVALID_VALUE, "the memory flags are unknown or exclude each other")
}

/// The flags of an object made over another, which may narrow its parent's access and inherits the rest.
pub fn inherit_flags(flags: u64, parent: &Memory) -> Result<u64> {
    check_flags(flags)?;
    ensure(flags & HOST_POINTER == 0, cl::CL_INVALID_VALUE, "host pointer flags come from the parent")?;
    let inherit = |group: u64, widest: u64, narrowest: u64| match (flags & group, parent.flags & group) {
        (0, inherited) => Ok(inherited),
        (own, inherited) if inherited == 0 || inherited == widest || own == inherited || own == narrowest => Ok(own),
        _ => fail(cl::CL_INVALID_VALUE, "the flags allow access that the parent does not"),
    };
    let kernel = inherit(KERNEL_ACCESS, cl::CL_MEM_READ_WRITE, 0)?;
    Ok(kernel | inherit(HOST_ACCESS, 0, cl::CL_MEM_HOST_NO_ACCESS)? | parent.flags & HOST_POINTER)
}

/// Checks the arguments that new buffers and images share. `layout` is that of the host's memory.
pub fn creation(flags: u64, host: Source, layout: Layout) -> Result<Creation> {
    check_flags(flags)?;
    let needs_host = flags & (cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_COPY_HOST_PTR) != 0;
    let host = host.with(layout).ok();
    ensure(host.is_some() == needs_host, cl::CL_INVALID_HOST_PTR, "host_ptr does not agree with the flags")?;
    Ok(Creation { flags: if flags == 0 { cl::CL_MEM_READ_WRITE } else { flags }, host, ..Creation::default() })
}

pub fn fits(context: &Context, size: u64) -> bool {
    context.devices().any(|device| size <= device.largest_allocation())
}

pub fn check_context(queue: &Queue, memory: &Memory) -> Result<()> {
    ensure(memory.context.is(&queue.context), cl::CL_INVALID_CONTEXT, "a memory object belongs to another context")
}

pub fn check_host_access(memory: &Memory, direction: Direction) -> Result<()> {
    let barred = if direction == Direction::ToHost { cl::CL_MEM_HOST_WRITE_ONLY } else { cl::CL_MEM_HOST_READ_ONLY };
    let is_allowed = memory.flags & (barred | cl::CL_MEM_HOST_NO_ACCESS) == 0;
    ensure(is_allowed, cl::CL_INVALID_OPERATION, "the object's flags bar this access by the host")
}

#[entry_point(clCreateBuffer)]
fn create_plain_buffer(context: &Handle<Context>, flags: u64, size: Size, host: Target) -> Result<Shared<Memory>> {
    create_buffer(context, NestedProperties(Vec::new()), flags, size, host)
}

#[entry_point(clCreateBufferWithProperties)]
fn create_buffer(
    context: &Handle<Context>,
    properties: NestedProperties,
    flags: u64,
    Size(size): Size,
    host: Target,
) -> Result<Shared<Memory>> {
    let mut shows_address = false;
    let (import, others) = Request::find(context, &properties, flags)?;
    for (name, value) in others {
        ensure(name == cl::CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, cl::CL_INVALID_PROPERTY, "not a buffer property")?;
        shows_address = value != 0;
    }
    let may_show = !shows_address || context.sole_member().is_some();
    ensure(may_show, cl::CL_INVALID_OPERATION, "device addresses need a context of one device")?;
    let creation = creation(flags, host.into(), Layout::packed(0, Extent::line(size)))?;
    ensure(size > 0 && fits(context, size), cl::CL_INVALID_BUFFER_SIZE, "the size is 0, or over the device's limit")?;
    let creation = Creation { properties: properties.0, shows_address, ..creation };
    match import {
        Some(import) => import.buffer(context, size, creation),
        None => Memory::buffer(context, size, creation),
    }
}

/// # Safety
/// `region` is null or points to what `kind` calls for.
#[entry_point(clCreateSubBuffer)]
unsafe fn create_sub_buffer(
    parent: &Handle<Memory>,
    flags: u64,
    kind: u32,
    region: *const c_void,
) -> Result<Shared<Memory>> {
    let is_whole = matches!(parent.role, Role::Buffer) && parent.visible_parent().is_none();
    ensure(is_whole, cl::CL_INVALID_MEM_OBJECT, "the parent is a sub-buffer, or no buffer")?;
    let flags = inherit_flags(flags, parent)?;
    ensure(kind == cl::CL_BUFFER_CREATE_TYPE_REGION, cl::CL_INVALID_VALUE, "not a buffer creation type")?;
    // SAFETY: the caller's promise.
    let region = unsafe { region.cast::<cl::cl_buffer_region>().as_ref() };
    let region = region.or_fail(cl::CL_INVALID_VALUE, "the region is null")?;
    let (start, size) = (region.origin as u64, region.size as u64);
    ensure(size > 0, cl::CL_INVALID_BUFFER_SIZE, "the size is 0")?;
    ensure(start.saturating_add(size) <= parent.size, cl::CL_INVALID_VALUE, "the region is out of bounds")?;
    let is_aligned = parent.context.devices().any(|device| start.is_multiple_of(device.base_alignment()));
    ensure(
        is_aligned,
        cl::CL_MISALIGNED_SUB_BUFFER_OFFSET,
        "the origin is not aligned to CL_DEVICE_MEM_BASE_ADDR_ALIGN",
    )?;
    Ok(Handle::new(Memory::child(parent, Role::Buffer, start..start + size, Creation { flags, ..Creation::default() })))
}

#[entry_point(clCreatePipe)]
fn create_pipe(
    context: &Handle<Context>,
    flags: u64,
    packet_bytes: u32,
    capacity: u32,
    properties: *const isize,
) -> Result<Shared<Memory>> {
    let allowed = cl::CL_MEM_READ_WRITE | cl::CL_MEM_HOST_NO_ACCESS;
    ensure(flags & !allowed == 0, cl::CL_INVALID_VALUE, "a flag is not one that pipes can have")?;
    ensure(properties.is_null(), cl::CL_INVALID_VALUE, "pipes have no properties")?;
    let is_valid = (1..=LARGEST_PIPE_PACKET).contains(&packet_bytes) && capacity > 0;
    ensure(is_valid, cl::CL_INVALID_PIPE_SIZE, "a size is 0, or the packet is over the device's limit")?;
    let has_room = capacity <= LARGEST_PIPE_CAPACITY && fits(context, u64::from(packet_bytes) * u64::from(capacity));
    ensure(has_room, cl::CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe is too large")?;
    Memory::pipe(context, if flags == 0 { allowed } else { flags }, packet_bytes, capacity)
}

#[entry_point(clGetPipeInfo)]
fn get_pipe_info(pipe: &Handle<Memory>, name: u32, query: Query) -> Result<()> {
    let Role::Pipe { packet_bytes, capacity } = pipe.role else { return fail(cl::CL_INVALID_MEM_OBJECT, "not a pipe") };
    query.answer(match name {
        cl::CL_PIPE_PACKET_SIZE => Info::uint(packet_bytes),
        cl::CL_PIPE_MAX_PACKETS => Info::uint(capacity),
        cl::CL_PIPE_PROPERTIES => Info::default(),
        _ => return Err(UNKNOWN_QUERY),
    })
}

reference_counting!(Memory: clRetainMemObject);

#[entry_point(clReleaseMemObject)]
fn release(memory: &Handle<Memory>) -> Result<()> {
    let memory = memory.release()?;
    let mut family = std::iter::successors(Some(&memory), |memory| memory.parent.as_deref());
    if memory.references() == 0 && family.any(|memory| !memory.destructors.is_empty()) {
        memory.context.retire_soon();
    }
    Ok(())
}

#[entry_point(clSetMemObjectDestructorCallback)]
fn set_destructor(memory: &Handle<Memory>, callback: Callback<Notify>) -> Result<()> {
    callback.required()?;
    memory.destructors.push(callback.bind(memory));
    Ok(())
}

#[entry_point(clGetMemObjectInfo)]
fn get_info(memory: &Handle<Memory>, name: u32, query: Query) -> Result<()> {
    let parent = memory.visible_parent();
    query.answer(match name {
        cl::CL_MEM_TYPE => Info::uint(match &memory.role {
            Role::Buffer | Role::Svm(_) => cl::CL_MEM_OBJECT_BUFFER,
            Role::Image(image) => image.geometry.kind,
            Role::Pipe { .. } => cl::CL_MEM_OBJECT_PIPE,
        }),
        cl::CL_MEM_FLAGS => Info::ulong(memory.flags),
        cl::CL_MEM_SIZE => Info::size(memory.size),
        cl::CL_MEM_HOST_PTR => Info::size(memory.host.map_or(0, |host| host.layout().offset)),
        cl::CL_MEM_MAP_COUNT => Info::uint(memory.storage.maps.lock().count(memory.raw() as usize) as u32),
        cl::CL_MEM_REFERENCE_COUNT => Info::uint(memory.references()),
        cl::CL_MEM_CONTEXT => Info::handle(&memory.context),
        cl::CL_MEM_ASSOCIATED_MEMOBJECT => parent.map_or_else(Info::null, |parent| Info::handle(parent)),
        cl::CL_MEM_OFFSET => Info::size(parent.map_or(0, |parent| memory.offset - parent.offset)),
        cl::CL_MEM_USES_SVM_POINTER => {
            Info::flag(memory.host.is_some_and(|host| memory.context.find_svm(host.layout().offset).is_some()))
        }
        cl::CL_MEM_PROPERTIES => Info::each(memory.properties.iter().copied(), Info::ulong),
        cl::CL_MEM_DEVICE_ADDRESS_EXT if memory.shows_address => Info::ulong(memory.address(0)),
        cl::CL_MEM_DEVICE_ADDRESS_EXT => {
            return fail(cl::CL_INVALID_OPERATION, "the buffer was made without an address");
        }
        _ => return Err(UNKNOWN_QUERY),
    })
}

pub fn migration(ranges: Vec<(Shared<Memory>, Range<u64>)>, flags: u64) -> Result<Migration> {
    let known = cl::CL_MIGRATE_MEM_OBJECT_HOST | cl::CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure(flags & !known == 0, cl::CL_INVALID_VALUE, "a flag is not a migration flag")?;
    let direction = if flags & cl::CL_MIGRATE_MEM_OBJECT_HOST != 0 { Direction::ToHost } else { Direction::ToDevice };
    Ok(Migration::new(ranges, direction, flags & cl::CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED == 0))
}

#[entry_point(clEnqueueMigrateMemObjects)]
fn migrate(queue: &Handle<Queue>, memories: List<&Handle<Memory>>, flags: u64, events: Events) -> Result<()> {
    let memories = memories.required()?;
    memories.iter().try_for_each(|memory| check_context(queue, memory))?;
    let ranges = memories.iter().map(|memory| (memory.share(), memory.range()));
    events.enqueue(queue, cl::CL_COMMAND_MIGRATE_MEM_OBJECTS, migration(ranges.collect(), flags)?)
}
