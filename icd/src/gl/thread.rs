//! The thread on which the driver's context is current.

use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use opencl_sys as cl;

use super::calls::Gl;
use super::{Current, NOT_SHAREABLE};
use crate::base::error::{Error, OrFail, Result};
use crate::base::process;

/// A frame has a few jobs in quick succession, and waking a thread for each would add a good part of its time.
const POLL_TIME: Duration = Duration::from_micros(500);

enum Message {
    Job(Box<dyn FnOnce(&Gl) + Send>),
    /// The sender is dropped when the context has been.
    Stop(Sender<()>),
}

pub struct Thread {
    messages: Sender<Message>,
    id: ThreadId,
    /// For the few calls that other threads make in their own contexts.
    pub gl: Gl,
    /// See [`Current::getter`].
    pub getter: unsafe extern "C" fn() -> usize,
}

fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match receiver.try_recv() {
            Err(TryRecvError::Empty) if started.elapsed() < POLL_TIME => std::thread::yield_now(),
            Err(_) => return receiver.recv().ok(),
            Ok(message) => return Some(message),
        }
    }
}

impl Thread {
    pub(super) fn start(make: impl FnOnce() -> Option<Box<dyn Current>> + Send + 'static) -> Result<Self> {
        let ((messages, inbox), (greeting, greeted)) = (channel(), channel());
        let serve = move || {
            let Some(context) = make() else { return };
            let Some(gl) = Gl::load(&*context) else { return };
            _ = greeting.send((gl, context.getter()));
            loop {
                match receive(&inbox) {
                    Some(Message::Job(job)) => job(&gl),
                    Some(Message::Stop(done)) => return drop((context, done)),
                    // OpenGL's libraries may have been torn down.
                    None => return std::mem::forget(context),
                }
            }
        };
        let thread = std::thread::Builder::new().name("scoria-gl".into()).spawn(serve);
        let thread = thread.map_err(|_| Error::new(cl::CL_OUT_OF_HOST_MEMORY, "no thread could be started"))?;
        let (gl, getter) = greeted.recv().map_err(|_| NOT_SHAREABLE)?;
        Ok(Self { messages, id: thread.thread().id(), gl, getter })
    }

    /// Jobs run in order. One that comes after the thread's end, or during an exit, is dropped.
    pub fn post(&self, job: impl FnOnce(&Gl) + Send + 'static) {
        if process::check_not_exiting().is_ok() {
            _ = self.messages.send(Message::Job(Box::new(job)));
        }
    }

    pub fn run<T: Send + 'static>(&self, job: impl FnOnce(&Gl) -> Result<T> + Send + 'static) -> Result<T> {
        let (reply, replied) = channel();
        self.post(move |gl| {
            // What an earlier job left is not this one's.
            _ = gl.check(0, "");
            _ = reply.send(job(gl));
        });
        receive(&replied).or_fail(cl::CL_OUT_OF_RESOURCES, "OpenGL's display has been closed")?
    }

    /// Destroys the context, and waits for that, since the application may go on to close the display.
    pub fn stop(&self) {
        let (done, heard) = channel();
        if process::check_not_exiting().is_ok()
            && self.messages.send(Message::Stop(done)).is_ok()
            && std::thread::current().id() != self.id
        {
            _ = heard.recv();
        }
    }
}
