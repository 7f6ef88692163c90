//! The entry points of features that are absent. Loaders call every slot without looking, so each gives an error.

use std::ffi::c_void;

use opencl_sys as cl;
use scoria_entry_point::entry_point;

use super::ffi::{self, Callback, Notify};
use crate::base::error::{Result, fail};
use crate::base::handle::Handle;
use crate::memory::context::Context;
use crate::platform::device::Device;
use crate::program::Program;
use crate::queue::Queue;

const ABSENT: &str = "there is no sharing with Direct3D, or of EGL's images";

/// Stands for any function that returns a status. The C calling convention lets it ignore the arguments.
pub extern "C" fn status() -> i32 {
    ffi::status("a sharing call", || fail(cl::CL_INVALID_OPERATION, ABSENT))
}

macro_rules! creators {
    ($($name:ident($($ignored:ty),+))+) => {$(
        /// Stands for any function that creates an object from so many integers or pointers.
        ///
        /// # Safety
        /// `code` is null or writable.
        pub unsafe extern "C" fn $name($(_: $ignored,)+ code: *mut i32) -> *mut c_void {
            // SAFETY: the caller's promise.
            unsafe { ffi::pointer("a sharing call", code, || fail::<*mut c_void>(cl::CL_INVALID_OPERATION, ABSENT)) }
        }
    )+};
}
creators! {
    from_3(usize, usize, usize)
    from_4(usize, usize, usize, usize)
    from_5(usize, usize, usize, usize, usize)
}

#[entry_point(clCreateSubDevices)]
fn partition(_: &Handle<Device>, _: *const isize, _: u32, _: *mut cl::cl_device_id, _: *mut u32) -> Result<()> {
    fail(cl::CL_INVALID_VALUE, "devices cannot be partitioned")
}

/// The rest of its parameters are ignored.
#[entry_point(clEnqueueNativeKernel)]
fn enqueue_native_kernel(_: &Handle<Queue>) -> Result<()> {
    fail(cl::CL_INVALID_OPERATION, "there are no native kernels")
}

#[entry_point(clSetCommandQueueProperty)]
fn set_queue_property(_: &Handle<Queue>, _: u64, _: bool, _: *mut u64) -> Result<()> {
    fail(cl::CL_INVALID_OPERATION, "a queue's properties cannot be changed")
}

#[entry_point(clSetDefaultDeviceCommandQueue)]
fn set_default_queue(_: &Handle<Context>, _: &Handle<Device>, _: *mut c_void) -> Result<()> {
    fail(cl::CL_INVALID_OPERATION, "there are no device-side queues")
}

#[entry_point(clSetProgramReleaseCallback)]
fn set_release_callback(_: &Handle<Program>, _: Callback<Notify>) -> Result<()> {
    fail(cl::CL_INVALID_OPERATION, "program-scope objects have no destructors")
}
