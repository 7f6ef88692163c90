//! Events. An event is *held* until its command is issued; from then on its engine knows whether it is complete.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use opencl_sys as cl;
use scoria_locks::{Condvar, Mutex, rank};

use super::deferred::Dependant;
use super::{Queue, deferred};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, Object, Shared};
use crate::base::{clock, trace};
use crate::engine::Engine;

use crate::engine::ticket::Ticket;
use crate::engine::work::Stopwatch;
use crate::memory::context::Context;

/// How an event stopped being held: with the batch that it completes with, or a negative status.
pub type Outcome = Result<Ticket, cl::cl_int>;

/// Is given the status that was reached, or the failure.
pub type Callback = Box<dyn FnOnce(cl::cl_int) + Send>;

#[derive(Clone, Copy)]
pub enum Moment {
    Queued,
    Submitted,
    Started,
    Ended,
}

pub struct Event {
    pub kind: cl::cl_command_type,
    owner: Owner,
    outcome: OnceLock<Outcome>,
    waiters: Mutex<rank::EventWaiters, Waiters>,
    settled: Condvar,
    /// By [`Moment`], if the event is timed.
    times: Option<[AtomicU64; 4]>,
    traced_name: Option<Box<str>>,
}

enum Owner {
    Queue(Shared<Queue>),
    User(Shared<Context>),
}

/// Who must hear when the event stops being held.
#[derive(Default)]
struct Waiters {
    dependants: Vec<Dependant>,
    callbacks: Vec<(cl::cl_int, Callback)>,
}

impl Object for Event {
    const INVALID: Error = Error::new(cl::CL_INVALID_EVENT, "not an event");
}

impl Event {
    pub fn for_command(queue: &Handle<Queue>, kind: cl::cl_command_type, name: &str) -> Shared<Self> {
        let times = (queue.is_profiled() || trace::is_on()).then(|| [clock::now(), 0, 0, 0].map(AtomicU64::new));
        let traced_name = trace::is_on().then(|| name.into());
        Handle::new(Self { times, traced_name, ..Self::held(kind, Owner::Queue(queue.share())) })
    }

    pub fn for_user(context: &Handle<Context>) -> Shared<Self> {
        Self::unqueued(context, cl::CL_COMMAND_USER)
    }

    /// One that ends by [`Self::complete`].
    pub fn unqueued(context: &Handle<Context>, kind: cl::cl_command_type) -> Shared<Self> {
        Handle::new(Self::held(kind, Owner::User(context.share())))
    }

    fn held(kind: cl::cl_command_type, owner: Owner) -> Self {
        let (outcome, waiters, settled) = Default::default();
        Self { kind, owner, outcome, waiters, settled, times: None, traced_name: None }
    }

    pub fn queue(&self) -> Option<&Shared<Queue>> {
        match &self.owner {
            Owner::Queue(queue) => Some(queue),
            Owner::User(_) => None,
        }
    }

    pub fn context(&self) -> &Shared<Context> {
        match &self.owner {
            Owner::Queue(queue) => &queue.context,
            Owner::User(context) => context,
        }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome.get().copied()
    }

    /// The batch that the event completes with, if it is issued and that is not complete.
    pub fn pending_batch(&self) -> Option<(&'static Engine, Ticket)> {
        let (engine, ticket) = (self.queue()?.engine, self.outcome()?.ok()?);
        if engine.is_complete(ticket) { None } else { Some((engine, ticket)) }
    }

    /// Ends the hold on an event that nothing waits for.
    pub fn settle_unseen(&self, outcome: Outcome) {
        self.outcome.get_or_init(|| outcome);
    }

    /// Ends the hold on a launch that waits to be fused.
    fn hasten(&self) {
        if let Some(queue) = self.queue() {
            queue.note_interest(self.outcome());
        }
    }

    /// Ends the hold, unless that has happened. Returns the commands that waited for it.
    pub fn settle(&self, outcome: Outcome) -> Option<Vec<Dependant>> {
        let waiters = {
            let mut waiters = self.waiters.lock();
            self.outcome.set(outcome).ok()?;
            std::mem::take(&mut *waiters)
        };
        self.settled.notify_all();
        for (status, callback) in waiters.callbacks {
            self.schedule(status, callback, outcome);
        }
        Some(waiters.dependants)
    }

    /// `clSetUserEventStatus`. Returns false if the status was set before.
    pub fn complete(&self, outcome: Outcome) -> bool {
        let Some(dependants) = self.settle(outcome) else { return false };
        deferred::release(dependants, false);
        true
    }

    /// Adds a command that waits for the event. Gives it back if the event is no longer held.
    pub fn add_dependant(&self, dependant: Dependant) -> Option<Dependant> {
        let mut waiters = self.waiters.lock();
        if self.outcome().is_some() {
            return Some(dependant);
        }
        waiters.dependants.push(dependant);
        None
    }

    pub fn on_status(&self, status: cl::cl_int, callback: Callback) {
        self.hasten();
        let mut waiters = self.waiters.lock();
        let is_reached = status == cl::CL_SUBMITTED && self.queue().is_none();
        match self.outcome().or(is_reached.then_some(Ok(Ticket::DONE))) {
            None => waiters.callbacks.push((status, callback)),
            Some(outcome) => {
                drop(waiters);
                self.schedule(status, callback, outcome);
            }
        }
    }

    /// The device does not say when a command starts, so `CL_RUNNING` is reported just before `CL_COMPLETE`.
    fn schedule(&self, status: cl::cl_int, callback: Callback, outcome: Outcome) {
        match self.pending_batch() {
            Some((engine, ticket)) if status != cl::CL_SUBMITTED => {
                engine.watch(ticket, move |result| callback(result.map_or_else(|error| error.code, |()| status)));
            }
            _ => callback(outcome.err().unwrap_or(status)),
        }
    }

    pub fn status(&self) -> cl::cl_int {
        self.hasten();
        match self.outcome() {
            None if self.queue().is_some() => cl::CL_QUEUED,
            None => cl::CL_SUBMITTED,
            Some(Err(status)) => status,
            Some(Ok(_)) => match self.pending_batch().map_or(Ok(true), |(engine, ticket)| engine.poll(ticket)) {
                Ok(true) => cl::CL_COMPLETE,
                Ok(false) => cl::CL_SUBMITTED,
                Err(error) => error.code,
            },
        }
    }

    pub fn wait_until_settled(&self) -> Outcome {
        self.hasten();
        let mut waiters = self.waiters.lock();
        loop {
            match self.outcome() {
                Some(outcome) => return outcome,
                None => self.settled.wait(&mut waiters),
            }
        }
    }

    /// Waits until the event is no longer held, or for `patience`.
    pub fn wait_until_settled_for(&self, patience: Duration) {
        self.settled.wait_while_for(&mut self.waiters.lock(), |_| self.outcome().is_none(), patience);
    }

    /// Waits until the event is complete, or has failed with the status that is returned.
    pub fn wait(&self) -> Result<(), cl::cl_int> {
        let ticket = self.wait_until_settled()?;
        self.queue().map_or(Ok(()), |queue| queue.wait_for(ticket).map_err(|error| error.code))
    }

    pub fn time(&self, moment: Moment) -> u64 {
        self.times.as_ref().map_or(0, |times| times[moment as usize].load(Ordering::Relaxed))
    }

    fn set_time(&self, moment: Moment, time: u64) {
        if let Some(times) = &self.times {
            times[moment as usize].store(time, Ordering::Relaxed);
        }
    }
}

impl Handle<Event> {
    /// The event as a stopwatch for its command, if it is timed.
    pub fn stopwatch(&self) -> Option<Arc<dyn Stopwatch>> {
        if self.times.is_some() { Some(self.share()) } else { None }
    }
}

impl Stopwatch for Handle<Event> {
    fn started(&self, submitted: u64, started: u64) {
        self.set_time(Moment::Submitted, submitted);
        self.set_time(Moment::Started, started);
    }

    fn ended(&self, ended: u64, variant_lanes: Option<u32>) {
        let Some(queue) = self.queue() else { return };
        let started = self.time(Moment::Started);
        // Device times are exact only within a batch, so a command is moved, whole, behind its predecessor.
        let (started, ended) = queue.claim_time(started, ended.saturating_sub(started));
        self.set_time(Moment::Started, started);
        self.set_time(Moment::Ended, ended);
        if let Some(name) = &self.traced_name {
            let is_launch = matches!(self.kind, cl::CL_COMMAND_NDRANGE_KERNEL | cl::CL_COMMAND_TASK);
            let kind = if is_launch { trace::Kind::Kernel(variant_lanes) } else { trace::Kind::Command };
            trace::record(queue.engine.device.track(), kind, name, started, ended);
        }
    }
}
