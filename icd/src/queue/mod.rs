//! Command queues. A command is issued at once, on the caller's thread, unless it has to wait or to block.

pub mod command_buffer;
pub mod deferred;
pub mod event;
mod fusing;
mod plan;
mod preparing;
pub mod semaphore;
pub mod users;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use opencl_sys as cl;
use scoria_locks::{Mutex, MutexGuard, rank};

use self::event::Event;
use self::fusing::Fusing;
use self::preparing::Preparing;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, Object, Shared};
use crate::base::{clock, trace};
use crate::command::issuing::{OnDevice, Reached};
use crate::command::{Command, issuing};
use crate::device::Description;
use crate::engine::Engine;
use crate::engine::schedule::Client;
pub use crate::engine::schedule::Level;
use crate::engine::ticket::{AtomicTicket, Ticket};
use crate::engine::work::Work;
use crate::memory::context::Context;
use crate::platform::head_start;

#[derive(Default)]
pub struct Settings {
    pub flags: cl::cl_command_queue_properties,
    pub priority: Level,
    pub throttle: Level,
    /// As the application gave them.
    pub properties: Vec<cl::cl_queue_properties>,
}

impl Settings {
    fn is_profiled(&self) -> bool {
        self.flags & cl::CL_QUEUE_PROFILING_ENABLE != 0
    }

    fn is_in_order(&self) -> bool {
        self.flags & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }
}

pub struct Queue {
    pub slot: usize,
    pub engine: &'static Engine,
    pub settings: Settings,
    held: Mutex<rank::HeldCommands, Held>,
    may_fuse: bool,
    /// Whether the fuser has anything to be told when a command or a wait comes.
    has_run: AtomicBool,
    client: Client,
    /// The last batches with commands of this queue.
    last: AtomicTicket,
    /// Those of an out-of-order queue's barriers.
    last_barrier: AtomicTicket,
    /// When the last timed command ended.
    last_ended: Mutex<rank::QueueTime, u64>,
    /// Whether a launch's code could not be made after its enqueue had returned, until a wait reports that.
    has_unreported_failure: AtomicBool,
    pub context: Shared<Context>,
}

/// The commands that have not been issued, by number.
struct Held {
    events: BTreeMap<u64, Shared<Event>>,
    /// The last one that all later commands follow.
    gate: u64,
    /// The last one that follows all before it, and so stands for them.
    fence: u64,
    numbered: u64,
    /// If the latest commands were blocking ones that nothing can observe, the batch of the last before them. Such a
    /// command waits for that, and not for itself.
    before_unseen: Option<Ticket>,
    /// If some are held for want of compiled code.
    preparing: Option<Preparing>,
    /// It holds launches back only while no command is among `events`.
    fusing: Fusing,
}

impl Held {
    fn new(device: &'static Description) -> Self {
        let (events, gate, fence, numbered, before_unseen, preparing) = Default::default();
        Self { events, gate, fence, numbered, before_unseen, preparing, fusing: Fusing::new(device) }
    }

    /// Whether a new command has to follow one of these.
    fn holds_back(&self, follows_all: bool) -> bool {
        !self.events.is_empty() && (follows_all || self.events.contains_key(&self.gate))
    }

    /// Those that a new command has to follow.
    fn predecessors(&self, follows_all: bool) -> Vec<Shared<Event>> {
        if follows_all {
            self.events.range(self.fence..).map(|(_, event)| event.clone()).collect()
        } else {
            Vec::from_iter(self.events.get(&self.gate).cloned())
        }
    }
}

impl Object for Queue {
    const INVALID: Error = Error::new(cl::CL_INVALID_COMMAND_QUEUE, "not a command queue");
}

/// How a command is enqueued.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub kind: cl::cl_command_type,
    pub waits: &'a [&'a Handle<Event>],
    pub wants_event: bool,
    pub blocking: bool,
}

impl Queue {
    pub fn new(context: &Handle<Context>, slot: usize, settings: Settings) -> Shared<Self> {
        let (has_run, last, last_barrier, last_ended, has_unreported_failure) = Default::default();
        let (engine, client, context) =
            (context.members[slot].engine, Client::new(settings.priority, settings.is_in_order()), context.share());
        let (held, may_fuse) = (Mutex::new(Held::new(engine.device)), fusing::is_allowed(&context, &settings));
        let queue = Self {
            slot,
            engine,
            settings,
            held,
            may_fuse,
            has_run,
            client,
            last,
            last_barrier,
            last_ended,
            has_unreported_failure,
            context,
        };
        engine.clients.add(&queue.client);
        if engine.clients.concurrency() > 1 {
            head_start::note_several_queues();
        }
        Handle::new(queue)
    }

    pub fn is_profiled(&self) -> bool {
        self.settings.is_profiled()
    }

    fn is_in_order(&self) -> bool {
        self.settings.is_in_order()
    }

    pub fn flush(&self) -> Result<()> {
        self.end_run().map_err(Error::without_wait_list)?;
        // An application with many in-order queues may flush each before it fills the next.
        let last = self.last.load();
        if self.is_in_order() { self.engine.flush_soon(last) } else { self.engine.flush(last) }
    }

    pub fn finish(&self) -> Result<()> {
        let released = self.end_run();
        let held: Vec<_> = self.held.lock().events.values().cloned().collect();
        // The newest goes first, so that this thread wakes once. A command that fails has finished all the same.
        for event in held.iter().rev() {
            let _ = event.wait_until_settled();
        }
        self.wait_for(self.last.load()).and(released).map_err(Error::without_wait_list)
    }

    pub fn wait_for(&self, ticket: Ticket) -> Result<()> {
        let waited = self.engine.wait(ticket, self.spin());
        if let Err(error) = waited {
            self.context.report(error);
        }
        waited.and_then(|()| self.report_unprepared_failure())
    }

    /// How long a wait polls before it sleeps.
    fn spin(&self) -> Duration {
        match self.settings.throttle {
            Level::High => 16 * self.engine.usual_spin(),
            Level::Medium => self.engine.usual_spin(),
            Level::Low => Duration::ZERO,
        }
    }

    /// Gives a timed command a period that follows those of an in-order queue's earlier commands.
    pub fn claim_time(&self, start: u64, length: u64) -> (u64, u64) {
        let mut last_ended = self.last_ended.lock();
        let start = if self.is_in_order() { start.max(*last_ended) } else { start };
        *last_ended = start + length;
        (start, *last_ended)
    }

    /// The batches that a command with these dependencies must follow, if the engine can see to them all.
    pub fn earliest<'a>(
        &self,
        command: &dyn Command,
        kind: cl::cl_command_type,
        waits: impl IntoIterator<Item = &'a Handle<Event>>,
    ) -> Option<Ticket> {
        let (mut after, mut waits) = (self.last.load(), waits.into_iter().peekable());
        let follows_all = self.is_in_order() || is_fence(kind) && waits.peek().is_none();
        if !follows_all {
            after = self.last_barrier.load();
            command.memories(&mut |memory, usage| {
                after = after.max(memory.storage.barring(self.engine, self.slot, usage.writes));
            });
        }
        for event in waits {
            let Some(Ok(_)) = event.outcome() else { return None };
            match event.pending_batch() {
                Some((engine, ticket)) if std::ptr::eq(engine, self.engine) => after = after.max(ticket),
                Some(_) => return None,
                None => {}
            }
        }
        Some(after)
    }

    /// Whether a command needs the context's residency lock: its memory may be on another device. A host task, which
    /// may be the application's code, has none.
    fn needs_residency(&self, command: &dyn Command) -> bool {
        let mut has_memory = false;
        if self.context.sole_member().is_none() {
            command.memories(&mut |_, _| has_memory = true);
        }
        has_memory
    }

    /// Issues a command whose dependencies have been, unless that would block.
    pub fn try_issue(
        &self,
        command: &dyn Command,
        after: Ticket,
        event: Option<&Shared<Event>>,
        reached: &mut Reached,
    ) -> Result<Option<Ticket>> {
        let mut _residency = None;
        if self.needs_residency(command) {
            _residency = self.context.residency.try_lock();
            let mut is_resident = _residency.is_some();
            command.memories(&mut |memory, _| is_resident &= memory.storage.is_resident(self.slot));
            if !is_resident {
                return Ok(None);
            }
        }
        let work = OnDevice { command, slot: self.slot };
        if !issuing::upload_for(&self.context, &work, false, reached)? {
            return Ok(None);
        }
        self.issue_resident(&work, after, event)
    }

    /// Issues a command whose dependencies have been, however long that takes.
    pub fn issue(&self, command: &dyn Command, after: Ticket, event: &Shared<Event>) -> Result<Ticket> {
        issuing::try_each_memory(command, |memory| memory.storage.replicate(&self.context, self.slot))?;
        let mut reached = Reached::new();
        let residency = self.needs_residency(command).then(|| self.context.residency.lock());
        let issued = self.issue_or_run(command, after, event, &mut reached);
        drop(residency);
        for member in &self.context.members {
            member.engine.tidy();
        }
        issued
    }

    /// Under the residency lock, waits here go only as far as retirement.
    fn issue_or_run(
        &self,
        command: &dyn Command,
        after: Ticket,
        event: &Shared<Event>,
        reached: &mut Reached,
    ) -> Result<Ticket> {
        let work = OnDevice { command, slot: self.slot };
        issuing::try_each_memory(command, |memory| memory.storage.make_resident(&self.context, self.slot))?;
        issuing::upload_for(&self.context, &work, true, reached)?;
        if let Some(ticket) = self.issue_resident(&work, after, Some(event))? {
            return Ok(ticket);
        }
        // A blocking write of another queue may have returned before it was done.
        let mut after = after;
        command.memories(&mut |memory, _| after = after.max(memory.storage.last_write(self.slot)));
        if self.needs_residency(command) {
            self.engine.wait_until_retired(after, self.spin())?;
        } else {
            self.engine.wait(after, self.spin())?;
        }
        let started = clock::now();
        let result = command.run(self.engine, self.slot);
        work.done_by_host(self.engine);
        result?;
        command.issued(Ticket::DONE);
        if let Some(stopwatch) = event.stopwatch() {
            stopwatch.ran_on_host(started);
        }
        Ok(after)
    }

    fn issue_resident(&self, work: &OnDevice, after: Ticket, event: Option<&Shared<Event>>) -> Result<Option<Ticket>> {
        let stopwatch = event.and_then(|event| event.stopwatch());
        let Some(ticket) = self.engine.issue(work, &self.client, after, stopwatch.as_ref())? else { return Ok(None) };
        self.last.raise(ticket);
        match event.map(|event| event.kind) {
            Some(cl::CL_COMMAND_BARRIER) => self.last_barrier.raise(ticket),
            // A program asks for the event of such a command in order to wait for it.
            Some(cl::CL_COMMAND_MARKER | cl::CL_COMMAND_READ_BUFFER | cl::CL_COMMAND_MAP_BUFFER) => {
                self.engine.expect_wait(ticket);
            }
            _ => {}
        }
        if self.settings.priority == Level::High {
            self.engine.flush(ticket)?;
        }
        Ok(Some(ticket))
    }

    /// Whether nothing can tell a blocking call that returns once its command is issued from one that waits for it.
    fn is_unseen(&self, order: Order, command: &impl Command) -> bool {
        order.blocking && !order.wants_event && command.is_captured(self.engine)
    }

    /// Forgets a held command, which has been issued or has failed.
    pub fn let_go(&self, number: u64) {
        let mut held = self.held.lock();
        held.events.remove(&number);
        if held.events.is_empty() {
            held.preparing = None;
        }
    }
}

fn is_fence(kind: cl::cl_command_type) -> bool {
    kind == cl::CL_COMMAND_BARRIER || kind == cl::CL_COMMAND_MARKER
}

/// What a blocking call waits for in place of its unseen command: the commands before it, but not the unseen ones
/// that directly precede it. A wait list may name anything up to `after`, so then all of that counts.
fn awaited_by_unseen(order: Order, after: Ticket, before_unseen: Option<Ticket>) -> Ticket {
    match before_unseen {
        Some(before) if order.waits.is_empty() => before,
        _ => after,
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.engine.clients.remove(&self.client);
    }
}

impl Handle<Queue> {
    /// Returns the command's event if one is wanted.
    pub fn enqueue(&self, order: Order, command: impl Command) -> Result<Option<Shared<Event>>> {
        self.end_run()?;
        self.enqueue_within_run(order, command)
    }

    // A launch is large, and a call would copy it.
    #[inline(always)]
    fn enqueue_within_run(&self, order: Order, command: impl Command) -> Result<Option<Shared<Event>>> {
        let new_event = || Event::for_command(self, order.kind, command.name());
        let is_gate = order.kind == cl::CL_COMMAND_BARRIER && !self.is_in_order();
        let event = (order.wants_event || is_gate || trace::is_on()).then(new_event);
        let follows_all = self.follows_all(order);

        self.catch_up_for(order);
        let mut reached = Reached::new();
        let mut held = self.lock_behind_chains();
        let before_unseen = held.before_unseen.take();
        if !held.holds_back(follows_all)
            && let Some(after) = self.earliest(&command, order.kind, order.waits.iter().copied())
            && let Some(ticket) = self.try_issue(&command, after, event.as_ref(), &mut reached)?
        {
            let mut awaited = ticket;
            if self.is_unseen(order, &command) {
                awaited = awaited_by_unseen(order, after, before_unseen);
                held.before_unseen = Some(awaited);
            }
            drop(held);
            if let Some(event) = &event {
                event.settle_unseen(Ok(ticket));
            }
            if order.blocking {
                self.wait_for(awaited)?;
            }
            self.relieve(ticket)?;
            return Ok(event);
        }

        let event = event.unwrap_or_else(new_event);
        self.hold(held, order, Arc::new(command), event).map(Some)
    }

    fn hold(
        &self,
        mut held: MutexGuard<Held>,
        order: Order,
        command: Arc<dyn Command>,
        event: Shared<Event>,
    ) -> Result<Shared<Event>> {
        let follows_all = self.follows_all(order);
        let predecessors = held.predecessors(follows_all);
        held.numbered += 1;
        let number = held.numbered;
        held.events.insert(number, event.clone());
        if self.is_in_order() || order.kind == cl::CL_COMMAND_BARRIER {
            held.gate = number;
        }
        if follows_all {
            held.fence = number;
        }
        drop(held);
        deferred::defer(command, &event, number, order, &predecessors);
        if order.blocking {
            event.wait().map_err(|status| Error::new(status, "the command or an event that it waited for failed"))?;
        }
        Ok(event)
    }

    /// Whether a command would be ready, as things stand.
    pub fn can_issue_at_once(&self, order: Order) -> bool {
        let is_held = self.held.lock().holds_back(self.follows_all(order));
        !is_held && order.waits.iter().all(|event| matches!(event.outcome(), Some(Ok(_))))
    }

    /// Whether a command of an out-of-order queue must follow all before it.
    fn follows_all(&self, order: Order) -> bool {
        is_fence(order.kind) && order.waits.is_empty() && !self.is_in_order()
    }

    /// A low-priority queue stays at most two batches ahead of the device, so others never wait behind much of its work.
    fn relieve(&self, ticket: Ticket) -> Result<()> {
        if self.settings.priority == Level::Low {
            self.wait_for(ticket.earlier_by(2))?;
        }
        self.engine.relieve(&self.client)
    }
}
