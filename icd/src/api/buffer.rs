//! Reads, writes, copies and fills of buffers.

use opencl_sys as cl;
use scoria_entry_point::entry_point;

use super::event::Events;
use super::ffi::{Bytes, Size, Source, Target, Triple};
use super::memory::{check_context, check_host_access};
use crate::base::error::{OrFail, Result, ensure};
use crate::base::handle::Handle;
use crate::base::layout::{Extent, HostBox, Layout};
use crate::command::copy::Copy;
use crate::command::fill::Fill;
use crate::command::transfer::Transfer;
use crate::copy::host::Direction;
use crate::memory::{Location, Memory, Role};
use crate::queue::Queue;

/// One side of a rectangular transfer, as the application gives it. A pitch of 0 means no gaps.
#[derive(Clone, Copy)]
pub struct Rect {
    pub origin: [u64; 3],
    pub row: u64,
    pub slice: u64,
}

impl Rect {
    pub fn new(Triple(origin): Triple, Size(row): Size, Size(slice): Size) -> Self {
        Self { origin, row, slice }
    }

    pub fn at(offset: u64) -> Self {
        Self { origin: [offset, 0, 0], row: 0, slice: 0 }
    }

    /// Returns the layout, and where the box ends.
    pub fn layout(self, Extent([bytes, rows, slices]): Extent) -> Result<(Layout, u64)> {
        let row = if self.row == 0 { bytes } else { self.row };
        let least_slice = row.saturating_mul(rows);
        let slice = if self.slice == 0 { least_slice } else { self.slice };
        ensure(row >= bytes && slice >= least_slice, cl::CL_INVALID_VALUE, "a pitch is too small for the region")?;
        let offset =
            |[x, y, z]: [u64; 3]| y.saturating_mul(row).saturating_add(z.saturating_mul(slice)).saturating_add(x);
        let end = offset(self.origin).saturating_add(offset([bytes, rows - 1, slices - 1]));
        ensure(end <= i64::MAX as u64, cl::CL_INVALID_VALUE, "the region is out of bounds")?;
        Ok((Layout { offset: offset(self.origin), row, slice }, end))
    }
}

/// The region of a rectangular transfer with these sides.
pub fn region(Triple(region): Triple, sides: [Rect; 2]) -> Result<Extent> {
    ensure(!region.contains(&0), cl::CL_INVALID_VALUE, "the region is empty on an axis")?;
    let has_whole_rows = |side: &Rect| side.slice.is_multiple_of(if side.row == 0 { region[0] } else { side.row });
    ensure(sides.iter().all(has_whole_rows), cl::CL_INVALID_VALUE, "a slice pitch is not a multiple of its row pitch")?;
    Ok(Extent(region))
}

/// A box within a buffer that the queue can use.
pub fn location(queue: &Queue, buffer: &Handle<Memory>, rect: Rect, extent: Extent) -> Result<Location> {
    ensure(matches!(buffer.role, Role::Buffer), cl::CL_INVALID_MEM_OBJECT, "not a buffer")?;
    check_context(queue, buffer)?;
    let (layout, end) = rect.layout(extent)?;
    ensure(end <= buffer.size, cl::CL_INVALID_VALUE, "the region is out of the buffer's bounds")?;
    Ok(Location::linear(buffer, layout))
}

/// A read or a write of a memory object.
pub struct Access {
    pub kind: cl::cl_command_type,
    pub direction: Direction,
    pub blocking: bool,
}

impl Access {
    pub fn read(kind: cl::cl_command_type, blocking: bool) -> Self {
        Self { kind, direction: Direction::ToHost, blocking }
    }

    pub fn write(kind: cl::cl_command_type, blocking: bool) -> Self {
        Self { kind, direction: Direction::ToDevice, blocking }
    }

    pub fn enqueue(
        self,
        queue: &Handle<Queue>,
        location: Location,
        host: HostBox,
        extent: Extent,
        events: Events,
    ) -> Result<()> {
        check_host_access(&location.memory, self.direction)?;
        match super::svm::unmapped_location(queue, host, extent)?.filter(|other| !other.overlaps(&location, extent)) {
            Some(other) => {
                let (from, to) = self.direction.order(location, other);
                events.enqueue_and_wait_if(self.blocking, queue, self.kind, Copy::new(queue.engine, from, to, extent))
            }
            None => {
                let transfer = Transfer::new(queue.engine, location, host, extent, self.direction);
                events.enqueue_and_wait_if(self.blocking, queue, self.kind, transfer)
            }
        }
    }

    fn enqueue_rect(
        self,
        queue: &Handle<Queue>,
        (buffer, rect): (&Handle<Memory>, Rect),
        (host, host_rect): (Source, Rect),
        extent: Extent,
        events: Events,
    ) -> Result<()> {
        let location = location(queue, buffer, rect, extent)?;
        self.enqueue(queue, location, host.with(host_rect.layout(extent)?.0)?, extent, events)
    }
}

#[entry_point(clEnqueueReadBuffer)]
fn read(
    queue: &Handle<Queue>,
    buffer: &Handle<Memory>,
    blocking: bool,
    Size(offset): Size,
    Size(size): Size,
    host: Target,
    events: Events,
) -> Result<()> {
    let access = Access::read(cl::CL_COMMAND_READ_BUFFER, blocking);
    access.enqueue_rect(queue, (buffer, Rect::at(offset)), (host.into(), Rect::at(0)), Extent::line(size), events)
}

#[entry_point(clEnqueueWriteBuffer)]
fn write(
    queue: &Handle<Queue>,
    buffer: &Handle<Memory>,
    blocking: bool,
    Size(offset): Size,
    Size(size): Size,
    host: Source,
    events: Events,
) -> Result<()> {
    let access = Access::write(cl::CL_COMMAND_WRITE_BUFFER, blocking);
    access.enqueue_rect(queue, (buffer, Rect::at(offset)), (host, Rect::at(0)), Extent::line(size), events)
}

#[entry_point(clEnqueueReadBufferRect)]
fn read_rect(
    queue: &Handle<Queue>,
    buffer: &Handle<Memory>,
    blocking: bool,
    origin: Triple,
    host_origin: Triple,
    size: Triple,
    row: Size,
    slice: Size,
    host_row: Size,
    host_slice: Size,
    host: Target,
    events: Events,
) -> Result<()> {
    let rects = [Rect::new(origin, row, slice), Rect::new(host_origin, host_row, host_slice)];
    let access = Access::read(cl::CL_COMMAND_READ_BUFFER_RECT, blocking);
    access.enqueue_rect(queue, (buffer, rects[0]), (host.into(), rects[1]), region(size, rects)?, events)
}

#[entry_point(clEnqueueWriteBufferRect)]
fn write_rect(
    queue: &Handle<Queue>,
    buffer: &Handle<Memory>,
    blocking: bool,
    origin: Triple,
    host_origin: Triple,
    size: Triple,
    row: Size,
    slice: Size,
    host_row: Size,
    host_slice: Size,
    host: Source,
    events: Events,
) -> Result<()> {
    let rects = [Rect::new(origin, row, slice), Rect::new(host_origin, host_row, host_slice)];
    let access = Access::write(cl::CL_COMMAND_WRITE_BUFFER_RECT, blocking);
    access.enqueue_rect(queue, (buffer, rects[0]), (host, rects[1]), region(size, rects)?, events)
}

/// A copy between places that must not overlap.
pub fn copy_between(queue: &Queue, from: Location, to: Location, extent: Extent) -> Result<Copy> {
    ensure(!from.overlaps(&to, extent), cl::CL_MEM_COPY_OVERLAP, "the source and the destination overlap")?;
    Ok(Copy::new(queue.engine, from, to, extent))
}

pub fn copy_command(queue: &Queue, buffers: [&Handle<Memory>; 2], rects: [Rect; 2], extent: Extent) -> Result<Copy> {
    let (from, to) = (location(queue, buffers[0], rects[0], extent)?, location(queue, buffers[1], rects[1], extent)?);
    let (source, target) = (rects[0].layout(extent)?.0, rects[1].layout(extent)?.0);
    let pitches_agree = !buffers[0].is(buffers[1]) || source.row == target.row || source.slice == target.slice;
    ensure(pitches_agree, cl::CL_INVALID_VALUE, "a copy within one buffer has two different pairs of pitches")?;
    copy_between(queue, from, to, extent)
}

#[entry_point(clEnqueueCopyBuffer)]
fn copy(
    queue: &Handle<Queue>,
    source: &Handle<Memory>,
    target: &Handle<Memory>,
    Size(from): Size,
    Size(to): Size,
    Size(size): Size,
    events: Events,
) -> Result<()> {
    let command = copy_command(queue, [source, target], [from, to].map(Rect::at), Extent::line(size))?;
    events.enqueue(queue, cl::CL_COMMAND_COPY_BUFFER, command)
}

#[entry_point(clEnqueueCopyBufferRect)]
fn copy_rect(
    queue: &Handle<Queue>,
    source: &Handle<Memory>,
    target: &Handle<Memory>,
    from: Triple,
    to: Triple,
    size: Triple,
    from_row: Size,
    from_slice: Size,
    to_row: Size,
    to_slice: Size,
    events: Events,
) -> Result<()> {
    let rects = [Rect::new(from, from_row, from_slice), Rect::new(to, to_row, to_slice)];
    let command = copy_command(queue, [source, target], rects, region(size, rects)?)?;
    events.enqueue(queue, cl::CL_COMMAND_COPY_BUFFER_RECT, command)
}

/// Checks a pattern for a fill of `size` bytes that starts at an offset or address.
pub fn check_pattern(Bytes(pattern): Bytes<'_>, start: u64, size: u64) -> Result<&[u8]> {
    let pattern = pattern.filter(|pattern| pattern.len().is_power_of_two() && pattern.len() <= 128);
    let pattern = pattern.or_fail(cl::CL_INVALID_VALUE, "the pattern is null, or its size is not that of a type")?;
    let is_whole = (start | size).is_multiple_of(pattern.len() as u64);
    ensure(is_whole, cl::CL_INVALID_VALUE, "the start or the size is not a multiple of the pattern's size")?;
    Ok(pattern)
}

pub fn fill_command(queue: &Queue, buffer: &Handle<Memory>, pattern: Bytes, offset: u64, size: u64) -> Result<Fill> {
    let extent = Extent::line(size);
    let location = location(queue, buffer, Rect::at(offset), extent)?;
    Ok(Fill::new(queue.engine, location, extent, check_pattern(pattern, offset, size)?))
}

#[entry_point(clEnqueueFillBuffer)]
fn fill(
    queue: &Handle<Queue>,
    buffer: &Handle<Memory>,
    pattern: Bytes,
    Size(offset): Size,
    Size(size): Size,
    events: Events,
) -> Result<()> {
    events.enqueue(queue, cl::CL_COMMAND_FILL_BUFFER, fill_command(queue, buffer, pattern, offset, size)?)
}
