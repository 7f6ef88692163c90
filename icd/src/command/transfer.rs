//! Reads and writes between memory objects and the host, each by the quickest route that is right:
//!
//! | Route | When |
//! |---|---|
//! | in place, by the host | the memory is idle, and unified or quick to reach across the bus |
//! | from a snapshot | a small read of bytes that have not changed since the last |
//! | in the open batch | up to a moderate size, by DMA if the host's end is pinned and else through staging |
//! | [`bulk`] | anything larger |

use std::ops::Range;
use std::sync::Arc;

use scoria_interface::Usage;
use scoria_vulkan::{self as vulkan, Access, Placement};

use super::Command;
use crate::base::error::Result;
use crate::base::handle::Shared;
use crate::base::layout::{Extent, HostBox, Layout, intersect};
use crate::copy::backing::Position;
use crate::copy::copier::Copier;
use crate::copy::end::CopyEnd;
use crate::copy::host::Direction;
use crate::copy::{bulk, copy, host, suits_kernel};
use crate::engine::Engine;
use crate::engine::ticket::Ticket;
use crate::engine::uses::{READS, WRITES};
use crate::engine::work::{Encoder, Route, Routing};
use crate::memory::snapshot::LARGEST_SNAPSHOT;
use crate::memory::{Location, Memory};

/// Beyond this, one thread's copy to or from staging takes long enough to be shared and overlapped.
const LARGEST_STAGED: u64 = 1 << 20;
/// A larger DMA goes beside the engine's batches, where it does not hold up other queues' kernels.
const LARGEST_BATCHED_DMA: u64 = 4 << 20;

#[derive(Clone)]
pub struct Transfer {
    pub location: Location,
    pub host: HostBox,
    pub extent: Extent,
    pub direction: Direction,
}

impl Transfer {
    pub fn new(
        engine: &'static Engine,
        location: Location,
        host: HostBox,
        extent: Extent,
        direction: Direction,
    ) -> Self {
        let has_gaps = matches!(location.position, Position::Linear(layout) if !layout.is_packed(extent));
        let has_gaps = has_gaps || !host.layout().is_packed(extent) && host::pinned_end(engine, host, extent).is_some();
        if has_gaps && suits_kernel(extent, has_gaps) {
            Copier::prepare(engine);
        }
        Self { location, host, extent, direction }
    }

    pub fn host_access(&self) -> Access {
        Access::new(self.host.layout().span(self.extent), self.direction == Direction::ToHost)
    }

    /// Does the transfer now, if the host can.
    fn try_in_place(&self, engine: &Engine, slot: usize) -> bool {
        let (memory, writes) = (&self.location.memory, self.direction == Direction::ToDevice);
        let is_moderate = self.extent.volume() <= LARGEST_STAGED;
        let beats_staging = || writes && is_moderate && self.dma(engine).is_none();
        let is_quick = if engine.unified || memory.storage.is_common() {
            is_moderate
        } else {
            (self.direction.is_quick_in_place(self.extent) || beats_staging())
                && self.location.backing(slot).is_cheap_to_map()
        };
        if !is_quick || !memory.storage.is_free(engine, slot, writes) {
            return false;
        }
        let Some(own) = self.location.backing(slot).host_layout(self.location.position) else { return false };
        // SAFETY: the box was checked against the object, which the transfer holds.
        let (from, to) = self.direction.order(unsafe { HostBox::new(own) }, self.host);
        to.copy_from(from, self.extent);
        host::publish_writes();
        true
    }

    /// The range of its storage that a read covers, if it is one that snapshots are for.
    fn snapshot_range(&self, engine: &Engine) -> Option<Range<u64>> {
        let memory = &self.location.memory;
        let is_near = engine.unified || memory.storage.is_common();
        if is_near || self.extent.volume() > LARGEST_SNAPSHOT || memory.context.members.len() > 1 {
            return None;
        }
        self.location.range(self.extent)
    }

    /// Does a read now, if a snapshot has the bytes.
    fn try_snapshot(&self, engine: &Engine) -> bool {
        let storage = &self.location.memory.storage;
        self.snapshot_range(engine).is_some_and(|range| storage.read_snapshot(engine, range, self.host, self.extent))
    }

    /// Whether the host's end is the object's `CL_MEM_USE_HOST_PTR` memory, which kernels may be using in place.
    fn uses_own_host_memory(&self) -> bool {
        let memory = &self.location.memory;
        let own = memory.host.map(|host| host.layout().offset).map(|start| start..start + memory.size);
        own.is_some_and(|own| intersect(&own, &self.host_access().range))
    }

    /// The host's end, if it is best reached by DMA.
    fn dma(&self, engine: &Engine) -> Option<CopyEnd<'static>> {
        if self.extent.volume() > LARGEST_SNAPSHOT { host::pinned_end(engine, self.host, self.extent) } else { None }
    }

    fn encode_write(&self, encoder: &mut Encoder) -> Result<()> {
        let staging = encoder.engine.scratch.allocate(Placement::Host, self.extent.volume())?;
        let base = staging.host().ok_or(vulkan::Error::OutOfHostMemory)?;
        // SAFETY: staging has room for the box, and outlives the copy.
        unsafe { HostBox::from_base(base, Layout::packed(0, self.extent)) }.copy_from(self.host, self.extent);
        let from = CopyEnd::packed(encoder.batch.hold_allocation(staging), self.extent);
        copy(encoder, from, self.location.copy_end(encoder.slot), self.extent)
    }

    fn encode_read(&self, encoder: &mut Encoder) -> Result<()> {
        let (host, extent) = (self.host, self.extent);
        let (staging, offset) = match self.snapshot_range(encoder.engine) {
            Some(range) => self.location.memory.storage.take_snapshot(encoder, range)?,
            None => {
                let staging = Arc::new(encoder.engine.scratch.allocate(Placement::Cached, extent.volume())?);
                encoder.batch.bytes += extent.volume();
                encoder.batch.hold(&staging);
                copy(encoder, self.location.copy_end(encoder.slot), CopyEnd::packed(staging.region(), extent), extent)?;
                (staging, 0)
            }
        };
        // A failure to arrive loses the device, which the wait reports.
        encoder.batch.on_finish(move |_| {
            if let Ok(base) = staging.arrived() {
                // SAFETY: staging has the box at this offset.
                host.copy_from(unsafe { HostBox::from_base(base, Layout::packed(offset, extent)) }, extent);
            }
        });
        Ok(())
    }
}

impl Command for Transfer {
    fn name(&self) -> &str {
        if self.direction == Direction::ToHost { "read" } else { "write" }
    }

    fn memories(&self, visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {
        visit(&self.location.memory, if self.direction == Direction::ToHost { READS } else { WRITES });
    }

    fn route(&self, routing: &mut Routing) -> Route {
        let (engine, access, reads) = (routing.engine, self.host_access(), self.direction == Direction::ToHost);
        if access.range.is_empty() {
            return Route::DONE;
        }
        let contenders = routing.host_accesses.conflicts(&access, engine.retired());
        let is_contended = contenders.is_some();
        routing.after = routing.after.max(contenders.unwrap_or(Ticket::DONE));
        if !is_contended && (reads && self.try_snapshot(engine) || self.try_in_place(engine, routing.slot)) {
            return Route::DONE;
        }
        let is_dma = self.dma(engine).is_some();
        // A staged read touches the host's memory in a finisher, which runs in order. The rest would run too soon.
        let must_wait = is_contended && (is_dma || !reads) || engine.unified && self.uses_own_host_memory();
        let largest = if is_dma { LARGEST_BATCHED_DMA } else { LARGEST_STAGED };
        if must_wait || self.extent.volume() > largest {
            return Route::Blocking;
        }
        if reads || is_dma {
            routing.host_accesses.add(&access, routing.ticket);
        }
        Route::Device
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        match (self.dma(encoder.engine), self.direction) {
            (Some(host), direction) => {
                let (from, to) = direction.order(self.location.copy_end(encoder.slot), host);
                copy(encoder, from, to, self.extent)
            }
            (None, Direction::ToDevice) => self.encode_write(encoder),
            (None, Direction::ToHost) => self.encode_read(encoder),
        }
    }

    fn is_captured(&self, engine: &Engine) -> bool {
        let is_hidden = !engine.unified && self.location.memory.host.is_none();
        self.direction == Direction::ToDevice && is_hidden && self.dma(engine).is_none()
    }

    fn run(&self, engine: &'static Engine, slot: usize) -> Result<()> {
        bulk::transfer(
            engine,
            self.location.backing(slot),
            self.location.position,
            self.host,
            self.extent,
            self.direction,
        )
    }
}
