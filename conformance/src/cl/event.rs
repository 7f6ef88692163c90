//! Events.

use std::ffi::c_void;

use super::Context;
use super::object::{object, pointer_or_null};
use super::sys::*;
use crate::{Result, call, create, query};

object!(Event, clGetEventInfo, clRetainEvent, clReleaseEvent);

impl Context {
    pub fn user_event(&self) -> Result<Event> {
        // SAFETY: the context is live.
        unsafe { create!(clCreateUserEvent(self.raw())) }.map(Event)
    }
}

impl Event {
    pub fn wait(&self) -> Result {
        Self::wait_all(std::slice::from_ref(self))
    }

    pub fn wait_all(events: &[Self]) -> Result {
        // SAFETY: an `Event` is a live handle and nothing else.
        unsafe { call!(clWaitForEvents(events.len() as u32, pointer_or_null(events).cast())) }
    }

    pub fn status(&self) -> Result<i32> {
        self.info(CL_EVENT_COMMAND_EXECUTION_STATUS)
    }

    /// Ends a user event, with `CL_COMPLETE` or a negative code.
    pub fn set_status(&self, status: i32) -> Result {
        // SAFETY: the event is live.
        unsafe { call!(clSetUserEventStatus(self.0, status)) }
    }

    /// One of the `CL_PROFILING_COMMAND_*` times, in nanoseconds.
    pub fn time(&self, name: u32) -> Result<u64> {
        // SAFETY: the event is live.
        unsafe { query!(clGetEventProfilingInfo(self.0, name)) }
    }

    /// Calls `callback` with the event's status once it reaches `status`.
    pub fn on<F: FnOnce(i32) + Send + 'static>(&self, status: i32, callback: F) -> Result {
        extern "C" fn trampoline<F: FnOnce(i32)>(_: cl_event, status: i32, callback: *mut c_void) {
            // SAFETY: this is the box made below, and a callback is called once.
            unsafe { Box::from_raw(callback.cast::<F>())(status) }
        }
        let callback = Box::into_raw(Box::new(callback));
        // SAFETY: the trampoline and the box agree on `F`.
        unsafe { call!(clSetEventCallback(self.0, status, Some(trampoline::<F>), callback.cast())) }
    }
}
