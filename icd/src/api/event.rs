//! Events, wait lists, markers and barriers.

use std::ffi::c_void;

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use smallvec::SmallVec;

use super::ffi::{Callback, FromC, List, Out, reference_counting};
use super::info::{Info, Query, UNKNOWN_QUERY};
use crate::base::error::{Error, Result, ensure};
use crate::base::handle::{Handle, Shared};
use crate::base::workers;
use crate::command::{Command, Marker};
use crate::engine::ticket::Ticket;
use crate::memory::context::Context;
use crate::queue::event::{Event, Moment};
use crate::queue::{Order, Queue};

/// The last three parameters of a `clEnqueue*` call: the wait list, and where the command's event goes.
pub struct Events<'a> {
    waits: SmallVec<[&'a Handle<Event>; 4]>,
    event: Out<'a, cl::cl_event>,
}

impl FromC for Events<'_> {
    type Raw = (u32, *const cl::cl_event, *mut cl::cl_event);

    unsafe fn from_c((count, list, event): Self::Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (list, event) = unsafe { (List::<&Handle<Event>>::from_c((count, list))?, Out::from_c(event)?) };
        ensure(list.is_consistent(), cl::CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length disagree")?;
        let mut waits = SmallVec::new();
        for item in list.iter() {
            waits
                .push(item.map_err(|_| Error::new(cl::CL_INVALID_EVENT_WAIT_LIST, "the wait list holds a non-event"))?);
        }
        Ok(Self { waits, event })
    }
}

impl Events<'_> {
    pub fn enqueue(self, queue: &Handle<Queue>, kind: u32, command: impl Command) -> Result<()> {
        self.enqueue_and_wait_if(false, queue, kind, command)
    }

    pub fn enqueue_and_wait_if(
        self,
        blocking: bool,
        queue: &Handle<Queue>,
        kind: u32,
        command: impl Command,
    ) -> Result<()> {
        self.enqueue_with(queue, kind, blocking, |order| queue.enqueue(order, command))
    }

    #[inline(always)]
    pub fn enqueue_with(
        self,
        queue: &Handle<Queue>,
        kind: u32,
        blocking: bool,
        enqueue: impl FnOnce(Order) -> Result<Option<Shared<Event>>>,
    ) -> Result<()> {
        check_context(&self.waits, &queue.context)?;
        let wants_event = self.event.is_wanted();
        let event = enqueue(Order { kind, waits: &self.waits, wants_event, blocking })?;
        if wants_event && let Some(event) = event {
            self.event.set(event.retain());
        }
        Ok(())
    }
}

fn check_context(events: &[&Handle<Event>], context: &Handle<Context>) -> Result<()> {
    let are_ours = events.iter().all(|event| event.context().is(context));
    ensure(are_ours, cl::CL_INVALID_CONTEXT, "an event belongs to another context")
}

reference_counting!(Event: clRetainEvent, clReleaseEvent);

#[entry_point(clWaitForEvents)]
fn wait(events: List<&Handle<Event>>) -> Result<()> {
    let events = events.required()?;
    check_context(&events, events[0].context())?;
    let failures = events.iter().rev().filter(|event| event.wait().is_err()).count();
    if failures == 0 { Ok(()) } else { Err(Error::FAILED_WAIT) }
}

#[entry_point(clGetEventInfo)]
fn get_info(event: &Handle<Event>, name: u32, query: Query) -> Result<()> {
    query.answer(match name {
        cl::CL_EVENT_COMMAND_QUEUE => event.queue().map_or_else(Info::null, |queue| Info::handle(queue)),
        cl::CL_EVENT_CONTEXT => Info::handle(event.context()),
        cl::CL_EVENT_COMMAND_TYPE => Info::uint(event.kind),
        cl::CL_EVENT_COMMAND_EXECUTION_STATUS => Info::int(event.status()),
        cl::CL_EVENT_REFERENCE_COUNT => Info::uint(event.references()),
        _ => return Err(UNKNOWN_QUERY),
    })
}

#[entry_point(clGetEventProfilingInfo)]
fn get_profiling_info(event: &Handle<Event>, name: u32, query: Query) -> Result<()> {
    let moment = match name {
        cl::CL_PROFILING_COMMAND_QUEUED => Moment::Queued,
        cl::CL_PROFILING_COMMAND_SUBMIT => Moment::Submitted,
        cl::CL_PROFILING_COMMAND_START => Moment::Started,
        cl::CL_PROFILING_COMMAND_END | cl::CL_PROFILING_COMMAND_COMPLETE => Moment::Ended,
        _ => return Err(UNKNOWN_QUERY),
    };
    let is_profiled = event.queue().is_some_and(|queue| queue.is_profiled());
    ensure(is_profiled, cl::CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not of a queue with profiling")?;
    ensure(event.status() == cl::CL_COMPLETE, cl::CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not complete")?;
    query.answer(Info::ulong(event.time(moment)))
}

#[entry_point(clCreateUserEvent)]
fn create_user_event(context: &Handle<Context>) -> Result<Shared<Event>> {
    Ok(Event::for_user(context))
}

#[entry_point(clSetUserEventStatus)]
fn set_status(event: &Handle<Event>, status: i32) -> Result<()> {
    ensure(event.kind == cl::CL_COMMAND_USER, cl::CL_INVALID_EVENT, "not a user event")?;
    ensure(status <= cl::CL_COMPLETE, cl::CL_INVALID_VALUE, "the status is neither CL_COMPLETE nor negative")?;
    // A callback may release the application's last reference.
    let is_first = event.share().complete(if status == cl::CL_COMPLETE { Ok(Ticket::DONE) } else { Err(status) });
    ensure(is_first, cl::CL_INVALID_OPERATION, "the status has already been set")
}

type OnStatus = unsafe extern "C" fn(cl::cl_event, i32, *mut c_void);

#[entry_point(clSetEventCallback)]
fn set_callback(event: &Handle<Event>, status: i32, callback: Callback<OnStatus>) -> Result<()> {
    callback.required()?;
    let is_valid = [cl::CL_SUBMITTED, cl::CL_RUNNING, cl::CL_COMPLETE].contains(&status);
    ensure(is_valid, cl::CL_INVALID_VALUE, "the status is not one that has callbacks")?;
    let held = event.share();
    // SAFETY: the application gave the function for this purpose.
    let notify = move |status| callback.invoke(|function, data| unsafe { function(held.raw(), status, data) });
    event.share().on_status(status, Box::new(|status| workers::call_back(move || notify(status))));
    Ok(())
}

#[entry_point(clEnqueueMarkerWithWaitList)]
fn enqueue_marker(queue: &Handle<Queue>, events: Events) -> Result<()> {
    events.enqueue(queue, cl::CL_COMMAND_MARKER, Marker)
}

#[entry_point(clEnqueueBarrierWithWaitList)]
fn enqueue_barrier(queue: &Handle<Queue>, events: Events) -> Result<()> {
    events.enqueue(queue, cl::CL_COMMAND_BARRIER, Marker)
}

#[entry_point(clEnqueueMarker)]
fn enqueue_plain_marker(queue: &Handle<Queue>, event: Out<cl::cl_event>) -> Result<()> {
    ensure(event.is_wanted(), cl::CL_INVALID_VALUE, "the event pointer is null")?;
    enqueue_marker(queue, Events { waits: SmallVec::new(), event })
}

#[entry_point(clEnqueueBarrier)]
fn enqueue_plain_barrier(queue: &Handle<Queue>) -> Result<()> {
    enqueue_barrier(queue, Events { waits: SmallVec::new(), event: Out::UNWANTED })
}

#[entry_point(clEnqueueWaitForEvents)]
fn enqueue_wait(queue: &Handle<Queue>, events: List<&Handle<Event>>) -> Result<()> {
    enqueue_barrier(queue, Events { waits: events.required()?.into(), event: Out::UNWANTED })
}
