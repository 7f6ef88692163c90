//! Maps. With unified memory a map leads to the object itself. Otherwise it is a read into a host copy, and its
//! unmap a write back: of the mapped box alone, only where the flags need it, and not if the copy is still valid.

use std::ops::Range;
use std::sync::Arc;

use opencl_sys as cl;
use scoria_interface::Usage;
use scoria_vulkan::{self as vulkan, Access, Placement};

use super::Command;
use super::transfer::Transfer;
use crate::base::error::{OrFail, Result, ensure};
use crate::base::handle::{Handle, Shared};
use crate::base::layout::{Extent, HostBox, Layout, contains};
use crate::copy::host::Direction;
use crate::engine::Engine;
use crate::engine::ticket::Ticket;
use crate::engine::uses::READS;
use crate::engine::work::{Encoder, Route, Routing};
use crate::memory::context::Member;
use crate::memory::host_copies::{HostCopy, Reusable, Valid};
use crate::memory::maps::{Mapping, Maps};
use crate::memory::{Location, Memory};

/// The bytes of storage that a box covers, if it is a plain range or a whole texture.
fn range_of(location: &Location, extent: Extent) -> Option<Range<u64>> {
    let size = location.memory.storage.size;
    if location.memory.storage.is_texture() && extent.volume() == size { Some(0..size) } else { location.range(extent) }
}

/// Where the host will see a box, and the copy that holds it there. `given` is its place in the application's
/// own memory for the object, if there is any.
fn locate(
    maps: &mut Maps,
    member: &Member,
    location: &Location,
    extent: Extent,
    given: Option<HostBox>,
) -> Result<(HostBox, Option<Arc<HostCopy>>)> {
    let memory = &location.memory;
    // Shared addresses lead to the storage itself even where a setting says to treat it as a GPU's.
    let may_be_in_place =
        member.engine.unified || member.device.adapter.unified_memory && given.is_some() || memory.storage.is_common();
    if may_be_in_place
        && memory.context.sole_member().is_some()
        && let Some(own) = location.backing(0).host_layout(location.position)
        && given.is_none_or(|given| given.layout().offset == own.offset)
    {
        // SAFETY: the box was checked against the object, and each command that copies it holds the object.
        return Ok((unsafe { HostBox::new(own) }, None));
    }
    if let Some(given) = given {
        return Ok((given, maps.copy.get_or_insert_with(|| Reusable::Owned(HostCopy::new(None))).reuse()));
    }
    let kept = &memory.context.kept_copies;
    let pin = |range: Range<u64>| -> Result<_> {
        let allocate = || member.pool.allocate(Placement::Cached, range.end - range.start);
        let allocation = allocate().or_else(|_| {
            kept.clear();
            allocate()
        })?;
        Ok(HostCopy::new(Some((allocation, range))))
    };
    let (copy, start) = match range_of(location, extent) {
        Some(range) => {
            let holds = |copy: &Arc<HostCopy>| copy.pinned.as_ref().is_some_and(|(_, held)| contains(held, &range));
            let copy = match maps.copy.as_ref().and_then(Reusable::reuse).filter(holds) {
                Some(copy) => copy,
                None if memory.flags & cl::CL_MEM_ALLOC_HOST_PTR != 0 => {
                    let copy = pin(0..memory.storage.size)?;
                    maps.copy = Some(Reusable::Owned(copy.clone()));
                    copy
                }
                None => {
                    // The pointer keeps the alignment that the bytes have in the buffer.
                    let copy = pin(range.start / 128 * 128..range.end)?;
                    maps.copy = Some(kept.keep(&copy));
                    copy
                }
            };
            (copy, range.start)
        }
        None => (pin(0..extent.volume())?, 0),
    };
    let base = copy.pinned.as_ref().and_then(|(allocation, held)| Some((allocation.host()?, held.start)));
    let (base, first) = base.ok_or(vulkan::Error::OutOfHostMemory)?;
    // SAFETY: the copy has room for the box, and each command that copies it holds the copy.
    Ok((unsafe { HostBox::from_base(base, Layout::packed(start - first, extent)) }, Some(copy)))
}

/// Starts a map. Returns where it leads, and the command that makes it usable.
pub fn map(
    slot: usize,
    location: &Location,
    extent: Extent,
    given: Option<HostBox>,
    flags: cl::cl_map_flags,
) -> Result<(HostBox, MapStep)> {
    let memory = &location.memory;
    let member = &memory.context.members[slot];
    let (host, copy) = locate(&mut memory.storage.maps.lock(), member, location, extent, given)?;
    let writes = flags != cl::CL_MAP_READ;
    let mapping = Mapping { owner: memory.raw() as usize, position: location.position, extent, host, writes, copy };
    let moves = mapping.copy.is_some() && flags != cl::CL_MAP_WRITE_INVALIDATE_REGION;
    let step = MapStep::new(member.engine, &mapping, memory, Direction::ToHost, moves);
    let mut maps = memory.storage.maps.lock();
    let is_clear = memory.is_svm() || !writes || !maps.may_write(location.position, extent);
    ensure(is_clear, cl::CL_INVALID_OPERATION, "the region overlaps one that is mapped for writing")?;
    maps.add(mapping);
    Ok((host, step))
}

/// Ends the map that leads to `address`, if `enqueue` accepts the command that does so.
pub fn unmap<T>(
    slot: usize,
    memory: &Handle<Memory>,
    address: u64,
    enqueue: impl FnOnce(MapStep) -> Result<T>,
) -> Result<T> {
    let mapping =
        take(memory, address).or_fail(cl::CL_INVALID_VALUE, "the pointer is not a live map of this object")?;
    let moves = mapping.writes && mapping.copy.is_some();
    let engine = memory.context.members[slot].engine;
    let enqueued = enqueue(MapStep::new(engine, &mapping, memory, Direction::ToDevice, moves));
    if enqueued.is_err() {
        memory.storage.maps.lock().add(mapping);
    }
    enqueued
}

/// Forgets the latest map that leads to `address`.
pub fn take(memory: &Handle<Memory>, address: u64) -> Option<Mapping> {
    memory.storage.maps.lock().take(memory.raw() as usize, address)
}

/// The command of a map or an unmap.
pub struct MapStep {
    transfer: Transfer,
    copy: Option<Arc<HostCopy>>,
    /// Whether the transfer is needed, unless the copy is valid.
    moves: bool,
    /// Whether the application may write through the map.
    writes: bool,
}

impl MapStep {
    fn new(
        engine: &'static Engine,
        mapping: &Mapping,
        memory: &Handle<Memory>,
        direction: Direction,
        moves: bool,
    ) -> Self {
        let location = Location { memory: memory.share(), position: mapping.position };
        let transfer = Transfer::new(engine, location, mapping.host, mapping.extent, direction);
        Self { transfer, copy: mapping.copy.clone(), moves, writes: mapping.writes }
    }

    fn is_unmap(&self) -> bool {
        self.transfer.direction == Direction::ToDevice
    }

    /// The copy, range and version, where validity is tracked: for ranges, in a context of one device.
    fn tracked(&self) -> Option<(&HostCopy, Range<u64>, u64)> {
        let Transfer { location, extent, .. } = &self.transfer;
        let version = location.memory.storage.version(location.memory.context.sole_member()?.engine);
        Some((self.copy.as_deref()?, range_of(location, *extent)?, version))
    }

    /// The batch after which the copy holds the bytes anyway.
    fn valid_after(&self) -> Option<Ticket> {
        let (copy, range, version) = self.tracked()?;
        let valid = copy.valid.lock();
        valid
            .as_ref()
            .filter(|valid| valid.version == version && contains(&valid.range, &range))
            .map(|valid| valid.ticket)
    }
}

impl Command for MapStep {
    fn name(&self) -> &str {
        if self.is_unmap() { "unmap" } else { "map" }
    }

    fn memories(&self, visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {
        visit(&self.transfer.location.memory, Usage { writes: self.is_unmap() && self.writes, ..READS });
    }

    fn route(&self, routing: &mut Routing) -> Route {
        // An earlier transfer to or from the map must end before kernels see its memory, or anything reuses that.
        let mapped = Access { writes: true, ..self.transfer.host_access() };
        if self.is_unmap() && routing.host_accesses.conflict_with(&mapped, routing.engine.retired()) {
            return Route::Blocking;
        }
        let valid_after = if self.is_unmap() { None } else { self.valid_after() };
        if self.moves && valid_after.is_none() {
            return self.transfer.route(routing);
        }
        let after = valid_after.unwrap_or(Ticket::DONE).max(routing.after);
        if !self.is_unmap() && !routing.engine.retired().covers(after) {
            routing.host_accesses.add(&self.transfer.host_access(), after);
        }
        Route::Done { after }
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        if let Some(copy) = &self.copy {
            encoder.batch.hold(copy);
        }
        self.transfer.encode(encoder)
    }

    fn run(&self, engine: &'static Engine, slot: usize) -> Result<()> {
        if self.moves { self.transfer.run(engine, slot) } else { Ok(()) }
    }

    fn issued(&self, ticket: Ticket) {
        // Under a map for writing the copy may be ahead of the storage, but nothing may compare them until the unmap.
        if self.moves
            && self.valid_after().is_none()
            && let Some((copy, range, version)) = self.tracked()
        {
            *copy.valid.lock() = Some(Valid { range, version, ticket });
        }
    }
}
