//! Holding launches back to fuse them, in such a way that nothing can tell.
//!
//! They are released by any other command for the device, a flush, any interest in their events, or a pause. So nothing
//! ever waits for one of those events while it is held.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

use scoria_locks::MutexGuard;
use scoria_settings::Mode;

use super::event::{Event, Outcome};
use super::{Held, Level, Order, Queue, Settings};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, Shared};
use crate::base::trace;
use crate::command::issuing::Reached;
use crate::device::Description;
use crate::engine::ticket::Ticket;
use crate::engine::withheld::Withholder;
use crate::launch::Launch;
use crate::launch::fusion::{Footprint, Fuser, Verdict, is_candidate, is_eager};
use crate::memory::context::Context;

/// How long launches wait for the next. An interpreter takes some tens of microseconds between two.
const PATIENCE: Duration = Duration::from_micros(250);
/// With fusion forced, where a busy machine should not cut chains short.
const EAGER_PATIENCE: Duration = Duration::from_millis(50);

pub struct Fusing {
    pub fuser: Fuser,
    /// Of the held launches: their events, and the batches that they must follow.
    events: Vec<Shared<Event>>,
    after: Ticket,
    /// Why some could not be issued. The queue's next enqueue, flush or finish returns it.
    failure: Option<Error>,
}

impl Fusing {
    pub fn new(device: &'static Description) -> Self {
        Self { fuser: Fuser::new(device), events: Vec::new(), after: Ticket::DONE, failure: None }
    }
}

/// Whether a queue's launches may be fused. Those that are timed must run alone.
pub fn is_allowed(context: &Context, settings: &Settings) -> bool {
    !matches!(scoria_settings::get().variants, Mode::Off | Mode::Plain)
        && settings.is_in_order()
        && !settings.is_profiled()
        && !trace::is_on()
        && settings.priority == Level::Medium
        && context.sole_member().is_some()
}

impl Handle<Queue> {
    /// Like [`Self::enqueue`].
    #[inline(always)]
    pub fn enqueue_launch(&self, order: Order, launch: Launch) -> Result<Option<Shared<Event>>> {
        if self.may_fuse && is_candidate(&launch, self.has_run.load(Acquire)) {
            self.enqueue_candidate(order, launch)
        } else {
            self.enqueue(order, launch)
        }
    }

    fn enqueue_candidate(&self, order: Order, launch: Launch) -> Result<Option<Shared<Event>>> {
        let Some(footprint) = Footprint::of(&launch) else { return self.enqueue(order, launch) };
        self.engine.vulkan.check()?;
        self.catch_up_for(order);
        let mut held = self.held.lock();
        let after = loop {
            let Some(after) = self.earliest_in_run(&held, &launch, order) else {
                drop(held);
                return self.enqueue(order, launch);
            };
            self.has_run.store(true, Release);
            match held.fusing.fuser.consider(&launch, &footprint) {
                Verdict::Hold => break after,
                Verdict::Ignore => {
                    drop(held);
                    return self.enqueue(order, launch);
                }
                Verdict::Issue => {
                    drop(held);
                    return self.enqueue_within_run(order, launch);
                }
                Verdict::Release => {
                    drop(held);
                    self.release_launches(false);
                    held = self.held.lock();
                }
            }
        };
        if !held.fusing.fuser.is_holding() && !self.engine.withheld.begin(self.share()) {
            held.fusing.fuser.end_run();
            drop(held);
            return self.enqueue(order, launch);
        }

        let event = order.wants_event.then(|| Event::for_command(self, order.kind, ""));
        held.before_unseen = None;
        held.fusing.events.extend(event.clone());
        held.fusing.after = held.fusing.after.max(after);
        let is_complete = held.fusing.fuser.hold(launch);
        drop(held);
        if is_complete {
            self.end_run()?;
        } else {
            self.engine.withheld.add(if is_eager() { EAGER_PATIENCE } else { PATIENCE });
        }
        Ok(event)
    }
}

impl Queue {
    /// Locks the queue for a command that no launch is held back before. No lock may be held.
    #[inline(always)]
    pub(super) fn lock_behind_chains(&self) -> MutexGuard<'_, Held> {
        loop {
            self.engine.withheld.release();
            let held = self.held.lock();
            // Another thread may have enqueued a launch since.
            if !held.fusing.fuser.is_holding() {
                return held;
            }
        }
    }

    /// The batches that a launch must follow, if it could be issued right after those that are held.
    fn earliest_in_run(&self, held: &Held, launch: &Launch, order: Order) -> Option<Ticket> {
        if !held.events.is_empty() || held.fusing.failure.is_some() {
            return None;
        }
        // With no command deferred, these can only be of held launches.
        let is_ours =
            |event: &Event| event.outcome().is_none() && event.queue().is_some_and(|it| std::ptr::eq(&***it, self));
        self.earliest(launch, order.kind, order.waits.iter().copied().filter(|event| !is_ours(event)))
    }

    /// Issues the launches that are held, and starts another run. No lock may be held.
    pub(super) fn end_run(&self) -> Result<()> {
        if self.has_run.load(Acquire) {
            self.release_launches(true);
            // A failure leaves it set.
            if self.has_run.load(Acquire) {
                let failure = self.held.lock().fusing.failure.take();
                return failure.map_or(Ok(()), |error| Err(Error::of_earlier_command(error.reason)));
            }
        }
        Ok(())
    }

    /// The application is asking after an event of the queue, whose outcome is this so far. No lock may be held.
    pub(super) fn note_interest(&self, outcome: Option<Outcome>) {
        if !self.has_run.load(Acquire) {
            return;
        }
        let ends_run = |ticket| ticket == self.last.load() && !self.held.lock().fusing.fuser.is_holding();
        if outcome.is_none_or(|outcome| outcome.is_ok_and(ends_run)) {
            self.release_launches(true);
        }
    }

    fn release_launches(&self, ends_run: bool) {
        let mut failure = None;
        if is_eager() {
            let recipe = self.held.lock().fusing.fuser.forced_recipe();
            failure = recipe.and_then(|recipe| recipe.compile().err());
        }
        // Declared before the guard, since it may have the last references to memory objects.
        let (chain, mut reached);
        let mut held = self.held.lock();
        let fusing = &mut held.fusing;
        let mut is_issued = false;
        if fusing.fuser.is_holding() {
            (chain, reached) = (fusing.fuser.release(), Reached::new());
            let after = std::mem::take(&mut fusing.after).max(self.last.load());
            let result = self.try_issue(&chain, after, None, &mut reached);
            let result = result.map(|ticket| ticket.expect("a launch without memory of the host's never blocks"));
            for event in fusing.events.drain(..) {
                event.settle_unseen(result.map_err(|error| error.code));
            }
            self.engine.withheld.end();
            (is_issued, failure) = (result.is_ok(), result.err().or(failure));
        }
        if ends_run {
            fusing.fuser.end_run();
        }
        fusing.failure = fusing.failure.or(failure);
        self.has_run.store(!ends_run || fusing.failure.is_some(), Release);
        drop(held);
        if let Some(error) = failure {
            self.context.report(error);
        }
        if is_issued {
            // This waits only for work that the device has been given. If it fails, the events will show that.
            let _ = self.engine.relieve(&self.client);
        }
    }
}

impl Withholder for Handle<Queue> {
    /// The run goes on, or else a chance pause would make new kinds of its two parts.
    fn release(&self) {
        self.release_launches(false);
    }
}
