//! Recorded launches, from `cl_khr_command_buffer`.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use super::{Device, Kernel, Platform, Queue, Range, check, create};
use crate::{Result, require};

type Handle = *mut c_void;
type Sizes = *const usize;
type Create = unsafe extern "C" fn(u32, *const Handle, *const u64, *mut i32) -> Handle;
type Launch = unsafe extern "C" fn(
    Handle,
    Handle,
    *const u64,
    Handle,
    u32,
    Sizes,
    Sizes,
    Sizes,
    u32,
    *const u32,
    *mut u32,
    *mut Handle,
) -> i32;
type Enqueue = unsafe extern "C" fn(u32, *mut Handle, Handle, u32, *const Handle, *mut Handle) -> i32;
type Unary = unsafe extern "C" fn(Handle) -> i32;

pub struct CommandBuffer {
    platform: Platform,
    handle: Handle,
    enqueue: Enqueue,
    release: Unary,
}

impl CommandBuffer {
    /// Skips the test on a device without the extension.
    pub fn new(device: Device, queue: &Queue) -> Result<Self> {
        require(device.has("cl_khr_command_buffer"), "cl_khr_command_buffer")?;
        let platform = device.platform()?;
        // SAFETY: those are the functions' types, and the list holds one queue.
        unsafe {
            let make: Create = platform.function("clCreateCommandBufferKHR")?;
            let (enqueue, release) =
                (platform.function("clEnqueueCommandBufferKHR")?, platform.function("clReleaseCommandBufferKHR")?);
            let handle = create("clCreateCommandBufferKHR", |status| make(1, &queue.raw(), null(), status))?;
            Ok(Self { platform, handle, enqueue, release })
        }
    }

    pub fn launch(&self, kernel: &Kernel, range: impl Into<Range>) -> Result {
        let Range { dimensions, global, local, offset } = range.into();
        let pointer = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |sizes| sizes.as_ptr());
        // SAFETY: that is the function's type, the arrays cover three dimensions, and the rest is optional.
        let status = unsafe {
            let launch: Launch = self.platform.function("clCommandNDRangeKernelKHR")?;
            launch(
                self.handle,
                null_mut(),
                null(),
                kernel.raw(),
                dimensions,
                pointer(&offset),
                global.as_ptr(),
                pointer(&local),
                0,
                null(),
                null_mut(),
                null_mut(),
            )
        };
        check("clCommandNDRangeKernelKHR", status)
    }

    pub fn finalize(&self) -> Result {
        // SAFETY: that is the function's type.
        check("clFinalizeCommandBufferKHR", unsafe {
            self.platform.function::<Unary>("clFinalizeCommandBufferKHR")?(self.handle)
        })
    }

    /// Replays on the queue that it was made for.
    pub fn enqueue(&self) -> Result {
        // SAFETY: all that is optional is null.
        check("clEnqueueCommandBufferKHR", unsafe { (self.enqueue)(0, null_mut(), self.handle, 0, null(), null_mut()) })
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        // SAFETY: this value owns one reference.
        unsafe { (self.release)(self.handle) };
    }
}
