//! What every command can do, and the commands that move memory.

pub mod copy;
pub mod fill;
pub mod forecast;
pub mod gl_handover;
pub mod handover;
pub mod issuing;
pub mod map;
pub mod migration;
pub mod transfer;

use scoria_interface::Usage;

use self::forecast::{Forecast, Share};
use crate::base::error::Result;
use crate::base::handle::Shared;
use crate::engine::Engine;
use crate::engine::ticket::Ticket;
use crate::engine::work::{Encoder, Route, Routing};
use crate::memory::Memory;

pub trait Command: Send + Sync + 'static {
    /// For traces.
    fn name(&self) -> &str;

    /// Gets ready to be issued, unless that would block and `may_block` is false. Returns whether it is. Only a held
    /// command is asked, before anything but its name. No lock is held.
    fn prepare(&self, _may_block: bool) -> Result<bool> {
        Ok(true)
    }

    /// The memory objects that it uses. Issuing it keeps them alive and tracks their contents.
    fn memories(&self, _visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {}

    /// Its use of memory that [`Self::memories`] cannot name.
    fn untraced(&self) -> Usage {
        Usage::default()
    }

    /// Picks a route. The engine is locked meanwhile, so only quick work may be done here.
    fn route(&self, _site: &mut Routing) -> Route {
        Route::Device
    }

    /// How many batches it should be spread over.
    fn steps(&self) -> u64 {
        1
    }

    /// Records step [`Encoder::step`]. Whatever that names, unless [`Self::memories`] does, must be held by the batch.
    fn encode(&self, _encoder: &mut Encoder) -> Result<()> {
        Ok(())
    }

    /// Does the work, after everything that the command depends on has completed.
    fn run(&self, _engine: &'static Engine, _slot: usize) -> Result<()> {
        Ok(())
    }

    /// Learns the batch that it completes with, once its effects are accounted for.
    fn issued(&self, _ticket: Ticket) {}

    /// Whether the application can tell no more of it once it has been encoded, so that a blocking call may return.
    fn is_captured(&self, _engine: &Engine) -> bool {
        false
    }

    /// For a command buffer, which cuts its commands anew for each run.
    fn forecast(&self) -> Forecast {
        Forecast::BRIEF
    }

    /// Records a share of a command whose forecast has several steps, or the whole of any.
    fn encode_share(&self, encoder: &mut Encoder, _share: Share) -> Result<()> {
        self.encode(encoder)
    }

    /// Whether one encoding would serve as well as a new one each time.
    fn is_replayable(&self) -> bool {
        true
    }
}

/// A marker or barrier.
pub struct Marker;

impl Command for Marker {
    fn name(&self) -> &str {
        "marker"
    }

    fn route(&self, _: &mut Routing) -> Route {
        Route::DONE
    }
}

/// Work for the host alone.
pub struct HostTask<F>(pub F);

impl<F: Fn() + Send + Sync + 'static> Command for HostTask<F> {
    fn name(&self) -> &str {
        "host task"
    }

    fn route(&self, _: &mut Routing) -> Route {
        Route::Blocking
    }

    fn run(&self, _: &'static Engine, _: usize) -> Result<()> {
        self.0();
        Ok(())
    }
}
