//! Commands that are held only because a launch before them is being compiled.
//!
//! The application did not ask for that hold, so it must not see more of it than of a busy device. A write still takes
//! its bytes when it is enqueued, and a thread's commands still reach the device in order, whichever their queues. Such
//! an enqueue first waits for the held commands to be issued.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use opencl_sys as cl;

use super::event::Event;
use super::{Order, Queue};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, Shared};
use crate::command::Command;
use crate::launch::unprepared::Unprepared;

/// Past this many held commands, an application that never waits is made to.
const MOST_HELD: usize = 4096;
/// How long commands may take to be issued once their code exists. A longer hold has another cause, such as a user event.
const ISSUING_PATIENCE: Duration = Duration::from_millis(200);

/// How many queues have such commands.
static QUEUES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The last queue to which this thread gave an unprepared launch.
    static LATEST: RefCell<Weak<Handle<Queue>>> = const { RefCell::new(Weak::new()) };
}

/// A queue's unprepared launches.
pub struct Preparing(Vec<Weak<Unprepared>>);

impl Preparing {
    fn new() -> Self {
        QUEUES.fetch_add(1, Relaxed);
        Self(Vec::new())
    }
}

impl Drop for Preparing {
    fn drop(&mut self) {
        QUEUES.fetch_sub(1, Relaxed);
    }
}

impl Queue {
    /// An out-of-order queue orders conflicting commands as they are issued. Memory that the host holds is read then.
    pub fn can_hold_unprepared(&self) -> bool {
        self.is_in_order() && !self.context.holdings.has_any()
    }

    /// Few programs look at a launch's event, so the next wait fails too.
    pub(super) fn note_unprepared_failure(&self) {
        self.has_unreported_failure.store(true, Relaxed);
    }

    pub(super) fn report_unprepared_failure(&self) -> Result<()> {
        if self.has_unreported_failure.load(Relaxed) && self.has_unreported_failure.swap(false, Relaxed) {
            return Err(Error::of_earlier_command(
                "an earlier launch could not be compiled; see its program's build log",
            ));
        }
        Ok(())
    }

    /// Helps to compile the held launches, and waits until they and the commands behind them have been issued.
    fn catch_up(&self) {
        let mut held = self.held.lock();
        let Some(preparing) = held.preparing.take() else { return };
        let last = held.events.values().next_back().cloned();
        drop(held);
        for launch in preparing.0.iter().filter_map(Weak::upgrade) {
            // Its event will show a failure.
            let _ = launch.prepare(true);
        }
        if let Some(event) = last {
            event.wait_until_settled_for(ISSUING_PATIENCE);
        }
    }
}

impl Handle<Queue> {
    pub fn enqueue_unprepared(&self, order: Order, launch: Arc<Unprepared>) -> Result<Option<Shared<Event>>> {
        self.end_run()?;
        self.catch_up_for(order);
        let event = Event::for_command(self, order.kind, launch.name());
        let _ = LATEST.try_with(|latest| latest.replace(self.downgrade()));
        let mut held = self.lock_behind_chains();
        held.before_unseen = None;
        held.preparing.get_or_insert_with(Preparing::new).0.push(Arc::downgrade(&launch));
        self.hold(held, order, Arc::new(launch), event).map(Some)
    }

    /// Waits for what a new command must not be held behind, or overtake.
    #[inline(always)]
    pub(super) fn catch_up_for(&self, order: Order) {
        if QUEUES.load(Relaxed) > 0 {
            self.catch_up_slowly(order);
        }
    }

    #[cold]
    fn catch_up_slowly(&self, order: Order) {
        let latest = LATEST.try_with(|latest| latest.borrow().upgrade()).ok().flatten();
        if let Some(other) = latest.filter(|latest| !latest.is(self)) {
            other.catch_up();
        }
        let takes_host_bytes = matches!(
            order.kind,
            cl::CL_COMMAND_WRITE_BUFFER
                | cl::CL_COMMAND_WRITE_BUFFER_RECT
                | cl::CL_COMMAND_WRITE_IMAGE
                | cl::CL_COMMAND_SVM_MEMCPY
                | cl::CL_COMMAND_MEMCPY_INTEL
        );
        if takes_host_bytes && !order.blocking || self.held.lock().events.len() >= MOST_HELD {
            self.catch_up();
        }
    }
}
