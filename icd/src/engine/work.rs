//! What the engine asks of the layers above it, and what it gives them to record with.

use std::sync::Arc;

use scoria_vulkan::{Commands, Placement, Region};

use super::Engine;
use super::batch::Batch;
use super::ticket::Ticket;
use super::uses::HostAccesses;
use crate::base::clock;
use crate::base::error::Result;

/// How work that is ready gets done.
pub enum Route {
    /// The host has done it, or there is nothing to do. It counts as complete once batch `after` is.
    Done { after: Ticket },
    /// By [`Work::encode`].
    Device,
    /// Not by the engine, but on a thread that may block.
    Blocking,
}

impl Route {
    pub const DONE: Self = Self::Done { after: Ticket::DONE };
}

/// What a route is picked from.
pub struct Routing<'a> {
    pub engine: &'static Engine,
    /// See [`Work::slot`].
    pub slot: usize,
    /// The open batch that the work would go into.
    pub ticket: Ticket,
    /// The batches that the work must follow. Picking a route may add to them.
    pub after: Ticket,
    pub host_accesses: &'a mut HostAccesses,
}

/// Something to issue. The engine is locked during all these calls, so they must be quick.
pub trait Work {
    /// The device's place in the work's context. The engine only hands it back.
    fn slot(&self) -> usize;

    fn route(&self, routing: &mut Routing) -> Route;

    /// Follows [`Route::Done`].
    fn done_by_host(&self, engine: &Engine);

    /// Its likely time on the device, or zero if that is not known.
    fn nanos(&self) -> u64;

    /// How many batches it should be spread over.
    fn steps(&self) -> u64;

    /// Records step [`Encoder::step`] into batch `ticket`.
    fn encode(&self, encoder: &mut Encoder, ticket: Ticket) -> Result<()>;

    /// Learns the batch that it completes with.
    fn issued(&self, ticket: Ticket);
}

/// Hears when some work ran, on the host's clock.
pub trait Stopwatch: Send + Sync {
    fn started(&self, submitted: u64, started: u64);

    fn ended(&self, ended: u64, variant_lanes: Option<u32>);

    fn ran_on_host(&self, since: u64) {
        self.started(since, since);
        self.ended(clock::now(), None);
    }
}

/// Commands to end a batch with if a flush or a wait submits it, since the host is then about to want its results.
/// It is dropped under the engine's lock.
pub trait Epilogue: Send + Sync {
    fn encode(&self, encoder: &mut Encoder) -> Result<()>;
}

/// The open batch of one of the engine's streams.
pub struct OpenBatch<'a> {
    pub ticket: Ticket,
    pub has_company: bool,
    pub epilogues: &'a mut Vec<Arc<dyn Epilogue>>,
}

/// Records commands. Whatever they name must be held by the batch.
pub struct Encoder<'a> {
    pub engine: &'static Engine,
    /// See [`Work::slot`].
    pub slot: usize,
    pub commands: &'a mut Commands,
    pub batch: &'a mut Batch,
    /// `None` outside the engine's own batches, where there are no finishers and contents are not tracked.
    pub open: Option<OpenBatch<'a>>,
    pub step: u64,
}

impl<'a> Encoder<'a> {
    /// For commands outside the engine's own batches.
    pub fn aside(engine: &'static Engine, slot: usize, commands: &'a mut Commands, batch: &'a mut Batch) -> Self {
        Self { engine, slot, commands, batch, open: None, step: 0 }
    }

    pub fn ticket(&self) -> Option<Ticket> {
        self.open.as_ref().map(|open| open.ticket)
    }

    /// Whether more chains of commands are being issued than there are streams. Launches that leave most of the device
    /// idle should then wait a moment for those of other chains, and run beside them.
    pub fn has_company(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.has_company)
    }

    /// Device memory that lasts for the batch.
    pub fn temporary(&mut self, size: u64) -> Result<Region> {
        Ok(self.batch.hold_allocation(self.engine.scratch.allocate(Placement::Device, size)?))
    }

    /// Writes a few bytes, which are copied at once.
    pub fn write(&mut self, to: Region, bytes: &[u8]) -> Result<()> {
        /// More than this is slower in a command buffer than in staging.
        const MOST_INLINE_BYTES: usize = 4 << 10;
        if (to.address | to.size).is_multiple_of(4) && bytes.len() <= MOST_INLINE_BYTES {
            self.commands.update(to, bytes);
        } else {
            let staged = self.batch.hold_allocation(self.engine.stage(bytes)?);
            self.commands.copy(staged, to);
        }
        Ok(())
    }

    /// Whether a command may take two timestamps, leaving room for its stopwatch's.
    pub fn can_time(&self) -> bool {
        self.open.is_some() && self.commands.can_time()
    }
}
