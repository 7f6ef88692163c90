//! Binary semaphores.
//!
//! A signal is an event, and a wait is a command with that event in its wait list. So it is held on the host, where it
//! delays no other queue. A signal from outside becomes an event too, which a thread completes.
//!
//! Semaphores with opaque descriptors are Vulkan's as well. Their signals and waits are submitted before the enqueue
//! returns, since Vulkan lets the other side go on only then.

use std::collections::VecDeque;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use opencl_sys as cl;
use scoria_locks::{Mutex, rank};
use scoria_vulkan::external::{self, SemaphoreHandle, Watch};

use super::event::Event;
use super::{Order, Queue};
use crate::base::error::{Error, OrFail, Result, fail};
use crate::base::handle::{Handle, Object, Shared};
use crate::base::workers::Workers;
use crate::base::{process, sync_file};
use crate::command::Command;
use crate::engine::ticket::Ticket;
use crate::engine::work::{Encoder, Route, Routing};
use crate::memory::context::Context;

/// Each waits for one signal from outside.
static WAITS: Workers = Workers::new("scoria-wait", 256);
/// Such a thread looks this often whether the process is exiting.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);
/// What a wait on the device counts as, so that a queue which is made meanwhile takes the other stream.
const WAIT_NANOS: u64 = 100_000_000;

pub enum Sharing {
    None,
    /// The driver's semaphore, and a descriptor for it.
    Opaque(Arc<external::Semaphore>, OwnedFd),
    ImportsSync,
    ExportsSync,
}

/// What makes a semaphore signalled, now or later.
enum Payload {
    /// A signal command, and what it signals in Vulkan for the sake of an export.
    Command(Shared<Event>, Option<Arc<external::Semaphore>>),
    /// `None` stands for one that has signalled.
    SyncFile(Option<OwnedFd>),
}

#[derive(Default)]
struct State {
    payload: Option<Payload>,
    /// The gates of waits that came before their signals.
    early: VecDeque<Shared<Event>>,
}

pub struct Semaphore {
    pub slot: usize,
    pub sharing: Sharing,
    /// As the application gave them.
    pub properties: Vec<cl::cl_semaphore_properties_khr>,
    state: Mutex<rank::Semaphore, State>,
    pub context: Shared<Context>,
}

impl Object for Semaphore {
    const INVALID: Error = Error::new(cl::CL_INVALID_SEMAPHORE_KHR, "not a semaphore");
}

impl Semaphore {
    pub fn new(context: &Handle<Context>, slot: usize, sharing: Sharing, properties: Vec<u64>) -> Shared<Self> {
        Handle::new(Self { slot, sharing, properties, state: Mutex::default(), context: context.share() })
    }

    pub fn import_sync_file(&self, file: Option<OwnedFd>) {
        self.give(Payload::SyncFile(file));
    }

    /// Takes the signal. Without a sync file from the driver, this waits until the signal has come.
    pub fn export_sync_file(&self) -> Result<Option<OwnedFd>> {
        let payload = self.state.lock().payload.take();
        let Some(Payload::Command(event, signalled)) = payload else {
            return fail(cl::CL_INVALID_OPERATION, "no signal has been enqueued for the semaphore");
        };
        submit(&event)?;
        if let (Some(Ok(_)), Some(signalled)) = (event.outcome(), signalled)
            && let Ok(Some(file)) = signalled.export()
        {
            return Ok(Some(file));
        }
        event.wait().map_err(|_| Error::new(cl::CL_OUT_OF_RESOURCES, "the semaphore's signal has failed"))?;
        Ok(None)
    }

    /// Signals of other APIs cannot be seen in an opaque semaphore.
    pub fn is_signalled(&self) -> bool {
        let event = match &self.state.lock().payload {
            None => return false,
            Some(Payload::SyncFile(file)) => return file.as_ref().is_none_or(sync_file::is_signalled),
            Some(Payload::Command(event, _)) => event.clone(),
        };
        event.status() == cl::CL_COMPLETE
    }

    fn give(&self, payload: Payload) {
        let mut state = self.state.lock();
        let Some(gate) = state.early.pop_front() else {
            // An event may not go under a lock.
            let replaced = state.payload.replace(payload);
            drop(state);
            return drop(replaced);
        };
        drop(state);
        match payload {
            Payload::Command(event, _) => event.on_status(cl::CL_COMPLETE, Box::new(move |status| open(&gate, status))),
            Payload::SyncFile(file) => open_after_file(gate, file),
        }
    }

    /// Takes the next signal, as an event to wait for.
    fn take(&self) -> Shared<Event> {
        let (gate, mut state) = (Event::for_user(&self.context), self.state.lock());
        let payload = state.payload.take();
        if payload.is_none() {
            state.early.push_back(gate.clone());
        }
        drop(state);
        match payload {
            Some(Payload::Command(event, _)) => return event,
            Some(Payload::SyncFile(file)) => open_after_file(gate.clone(), file),
            None => {}
        }
        gate
    }
}

fn open(gate: &Event, status: cl::cl_int) {
    gate.complete(if status == cl::CL_COMPLETE { Ok(Ticket::DONE) } else { Err(status) });
}

fn open_after_file(gate: Shared<Event>, file: Option<OwnedFd>) {
    match file.filter(|file| !sync_file::is_signalled(file)) {
        Some(file) => open_after(gate, move |timeout| Ok(sync_file::sleep(&file, timeout))),
        None => open(&gate, cl::CL_COMPLETE),
    }
}

/// Has a thread open a gate once `sleep` says that its signal has come.
fn open_after(gate: Shared<Event>, mut sleep: impl FnMut(Duration) -> Result<bool> + Send + 'static) {
    WAITS.spawn(move || {
        let status = loop {
            match process::unless_exiting(|| sleep(LONGEST_SLEEP)) {
                Ok(true) => break cl::CL_COMPLETE,
                Ok(false) => {}
                Err(error) => break error.code,
            }
        };
        drop(sleep);
        open(&gate, status);
    });
}

/// Waits until a command has been issued, and sends it on its way.
fn submit(event: &Event) -> Result<()> {
    match (event.wait_until_settled(), event.queue()) {
        (Ok(ticket), Some(queue)) => queue.engine.flush(ticket),
        _ => Ok(()),
    }
}

impl Handle<Queue> {
    pub fn signal_semaphores(&self, order: Order, semaphores: &[&Handle<Semaphore>]) -> Result<Option<Shared<Event>>> {
        let device = self.engine.vulkan;
        let mut signalled = Vec::new();
        for semaphore in semaphores {
            signalled.push(match &semaphore.sharing {
                Sharing::Opaque(raw, _) => Some(raw.clone()),
                Sharing::ExportsSync if device.adapter.shares_semaphores(SemaphoreHandle::Sync) => {
                    Some(Arc::new(external::Semaphore::exportable(device, SemaphoreHandle::Sync)?))
                }
                _ => None,
            });
        }
        let command = Signalling { is_wait: false, semaphores: signalled.iter().flatten().cloned().collect() };
        let event = self.enqueue_with_event(order, command)?;
        for (semaphore, signalled) in semaphores.iter().zip(signalled) {
            semaphore.give(Payload::Command(event.clone(), signalled));
        }
        if semaphores.iter().any(|semaphore| matches!(semaphore.sharing, Sharing::Opaque(..))) {
            submit(&event)?;
        }
        Ok(Some(event))
    }

    pub fn wait_for_semaphores(
        &self,
        order: Order,
        semaphores: &[&Handle<Semaphore>],
    ) -> Result<Option<Shared<Event>>> {
        let (mut gates, mut opaque, mut descriptors) = (Vec::new(), Vec::new(), Vec::new());
        for semaphore in semaphores {
            if let Sharing::Opaque(raw, descriptor) = &semaphore.sharing {
                let taken = semaphore.state.lock().payload.take();
                drop(taken);
                opaque.push(raw.clone());
                descriptors.push(descriptor.as_fd());
            } else {
                gates.push(semaphore.take());
            }
        }
        // A wait on the device is the quickest, and stops its whole stream.
        let is_alone = || self.engine.clients.concurrency() <= 1 && gates.is_empty() && self.can_issue_at_once(order);
        if !opaque.is_empty() && !is_alone() {
            opaque.clear();
            let (gate, mut watch) =
                (Event::for_user(&self.context), Watch::start(self.engine.vulkan.adapter, &descriptors)?);
            open_after(gate.clone(), move |timeout| Ok(watch.sleep(timeout)?));
            gates.push(gate);
        }
        let is_on_device = !opaque.is_empty();
        if is_on_device {
            // The queue's earlier commands must not share the batch that waits.
            self.end_run()?;
            self.engine.flush(self.last.load())?;
        }
        let waits: Vec<_> = order.waits.iter().copied().chain(gates.iter().map(|gate| &**gate)).collect();
        let command = Signalling { is_wait: true, semaphores: opaque };
        let event = self.enqueue_with_event(Order { waits: &waits, ..order }, command)?;
        if is_on_device {
            submit(&event)?;
        }
        Ok(Some(event))
    }

    fn enqueue_with_event(&self, order: Order, command: Signalling) -> Result<Shared<Event>> {
        let event = self.enqueue(Order { wants_event: true, ..order }, command)?;
        event.or_fail(cl::CL_OUT_OF_HOST_MEMORY, "the command has no event")
    }
}

/// The command of a signal or a wait, with what it does in Vulkan.
struct Signalling {
    is_wait: bool,
    semaphores: Vec<Arc<external::Semaphore>>,
}

impl Command for Signalling {
    fn name(&self) -> &str {
        if self.is_wait { "semaphore wait" } else { "semaphore signal" }
    }

    fn route(&self, _: &mut Routing) -> Route {
        if self.semaphores.is_empty() { Route::DONE } else { Route::Device }
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        for semaphore in &self.semaphores {
            encoder.batch.hold(semaphore);
            if self.is_wait {
                encoder.commands.wait_for(semaphore);
                encoder.batch.nanos += WAIT_NANOS;
            } else {
                encoder.commands.signal(semaphore);
            }
        }
        Ok(())
    }
}
