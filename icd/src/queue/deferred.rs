//! Commands that could not be issued when they were enqueued. They wait here, on the host, never inside Vulkan.
//!
//! The thread that ends a command's last hold issues it, and then whatever that frees in turn. A command that would
//! block goes to a worker, unless the thread is blocked for it anyway. So does the rest of a long run.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use super::event::Event;
use super::users::Listing;
use super::{Order, Queue};
use crate::base::error::{Error, Result};
use crate::base::handle::Shared;
use crate::base::workers;
use crate::command::Command;
use crate::command::issuing::Reached;
use crate::engine::Engine;
use crate::engine::ticket::Ticket;

/// A longer run may have to wait for room on the device, and whoever set it off has other things to do.
const LONGEST_RUN: usize = 256;

/// Each held event that a command waits for has one of these. The command is ready when there is only one left.
pub struct Dependant(Arc<Deferred>);

struct Deferred {
    command: Arc<dyn Command>,
    event: Shared<Event>,
    /// In its queue.
    number: u64,
    /// Their failure fails the command, whereas its predecessors in the queue only come first.
    waits: Vec<Shared<Event>>,
    _listing: Option<Listing>,
}

pub fn defer(command: Arc<dyn Command>, event: &Shared<Event>, number: u64, order: Order, before: &[Shared<Event>]) {
    let waits = order.waits.iter().map(|event| event.share()).collect();
    let listing = Listing::new(&command, event);
    let deferred = Arc::new(Deferred { command, event: event.clone(), number, waits, _listing: listing });
    for event in deferred.waits.iter().chain(before) {
        event.add_dependant(Dependant(deferred.clone()));
    }
    release(vec![Dependant(deferred)], order.blocking);
}

/// Issues the commands for which these were the last holds. Only the first of them may block this thread.
pub fn release(dependants: Vec<Dependant>, may_block: bool) {
    proceed(ready(dependants).collect(), may_block);
}

fn ready(dependants: Vec<Dependant>) -> impl Iterator<Item = Deferred> {
    dependants.into_iter().filter_map(|dependant| Arc::into_inner(dependant.0))
}

fn proceed(mut pending: VecDeque<Deferred>, mut may_block: bool) {
    let mut issued = SmallVec::<[(&'static Engine, Ticket); 2]>::new();
    for _ in 0..LONGEST_RUN {
        let Some(deferred) = pending.pop_front() else { break };
        let queue = deferred.event.queue().expect("a command's event has a queue").clone();
        queue.engine.withheld.release();
        let Some(result) = deferred.issue(&queue, std::mem::take(&mut may_block)).transpose() else {
            workers::COMMANDS.spawn(|| proceed([deferred].into(), true));
            continue;
        };
        let Deferred { command, event, number, .. } = deferred;
        drop(command);
        match result {
            Ok(ticket) => match issued.iter_mut().find(|(engine, _)| std::ptr::eq(*engine, queue.engine)) {
                Some((_, last)) => *last = ticket.max(*last),
                None => issued.push((queue.engine, ticket)),
            },
            Err(error) if error != Error::FAILED_WAIT => queue.context.report(error),
            Err(_) => {}
        }
        pending.extend(ready(event.settle(result.map_err(|error| error.code)).unwrap_or_default()));
        queue.let_go(number);
        if queue.references() == 0 && pending.is_empty() {
            queue.context.retire_soon();
        }
        // This waits only for work that the device has been given. If it fails, the events will show that.
        let _ = queue.engine.relieve(&queue.client);
    }
    // The application may have flushed long ago. If this fails the device is lost, which the events will show.
    for (engine, ticket) in issued {
        let _ = engine.flush(ticket);
    }
    if !pending.is_empty() {
        workers::COMMANDS.spawn(|| proceed(pending, false));
    }
}

impl Deferred {
    fn issue(&self, queue: &Queue, may_block: bool) -> Result<Option<Ticket>> {
        if self.waits.iter().any(|event| matches!(event.outcome(), Some(Err(_)))) {
            return Err(Error::FAILED_WAIT);
        }
        if !self.command.prepare(may_block).inspect_err(|_| queue.note_unprepared_failure())? {
            return Ok(None);
        }
        loop {
            match queue.earliest(&*self.command, self.event.kind, self.waits.iter().map(|event| &**event)) {
                Some(after) if may_block => return queue.issue(&*self.command, after, &self.event).map(Some),
                Some(after) => return queue.try_issue(&*self.command, after, Some(&self.event), &mut Reached::new()),
                None if may_block => self.wait_for_other_devices(queue)?,
                None => return Ok(None),
            }
        }
    }

    fn wait_for_other_devices(&self, queue: &Queue) -> Result<()> {
        for (engine, ticket) in self.waits.iter().filter_map(|event| event.pending_batch()) {
            if !std::ptr::eq(engine, queue.engine) {
                engine.wait(ticket, engine.usual_spin()).map_err(|_| Error::FAILED_WAIT)?;
            }
        }
        Ok(())
    }
}
