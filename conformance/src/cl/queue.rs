//! Command queues, and the commands that move no data to or from the host.

use std::ops::Deref;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicPtr;

use bytemuck::Pod;

use super::object::{object, pointer_or_null, property_list};
use super::sys::*;
use super::{Arg, Context, Device, Event, Kernel, Mem, Range};
use crate::{Result, call, create, ensure};

object!(QueueHandle, clGetCommandQueueInfo, clRetainCommandQueue, clReleaseCommandQueue);

/// A command queue. Commands enqueued on it directly wait for no event and make none; see [`Queue::after`].
pub struct Queue(Commands);

/// Enqueues commands on a queue, with a wait list and a place for the event.
pub struct Commands {
    queue: QueueHandle,
    waits: Vec<Event>,
    event: Option<AtomicPtr<std::ffi::c_void>>,
}

impl Context {
    /// `flags` are the `CL_QUEUE_*_ENABLE` bits.
    pub fn queue(&self, device: Device, flags: cl_command_queue_properties) -> Result<Queue> {
        self.queue_with_properties(device, &[[CL_QUEUE_PROPERTIES.into(), flags]])
    }

    pub fn queue_with_properties(&self, device: Device, properties: &[[u64; 2]]) -> Result<Queue> {
        let properties = property_list(properties);
        // SAFETY: the list is null or terminated.
        let queue = unsafe {
            create!(clCreateCommandQueueWithProperties(self.raw(), device.raw(), pointer_or_null(&properties)))
        }?;
        Ok(Queue(Commands { queue: QueueHandle(queue), waits: Vec::new(), event: None }))
    }
}

impl Deref for Queue {
    type Target = Commands;

    fn deref(&self) -> &Commands {
        &self.0
    }
}

impl Deref for Commands {
    type Target = QueueHandle;

    fn deref(&self) -> &QueueHandle {
        &self.queue
    }
}

impl Queue {
    /// Enqueues one command behind `waits` and returns its event: `queue.after(&[&gate], |q| q.marker())`.
    pub fn after(&self, waits: &[&Event], command: impl FnOnce(&Commands) -> Result) -> Result<Event> {
        let waits = waits.iter().copied().cloned().collect();
        let commands = Commands { queue: self.queue.clone(), waits, event: Some(AtomicPtr::default()) };
        command(&commands)?;
        let event = commands.event.map_or(null_mut(), AtomicPtr::into_inner);
        ensure!(!event.is_null(), "the command made no event");
        // SAFETY: the command just handed over this reference.
        Ok(unsafe { Event::from_raw(event) })
    }
}

impl QueueHandle {
    pub fn flush(&self) -> Result {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.0)) }
    }

    pub fn finish(&self) -> Result {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.0)) }
    }
}

/// Like `call!`, for `clEnqueue*` calls; it supplies the queue, the wait list and the event.
#[macro_export]
macro_rules! enqueue {
    ($commands:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let (count, waits, event) = $commands.events();
        $crate::call!($function($commands.raw(), $($argument,)* count, waits, event))
    }};
}

impl Commands {
    /// The last three arguments of an enqueue call.
    pub fn events(&self) -> (u32, *const cl_event, *mut cl_event) {
        let event = self.event.as_ref().map_or(null_mut(), AtomicPtr::as_ptr);
        (self.waits.len() as u32, pointer_or_null(&self.waits).cast(), event)
    }

    /// Launches a kernel with the arguments it already has.
    pub fn launch(&self, kernel: &Kernel, range: impl Into<Range>) -> Result {
        let Range { dimensions, global, local, offset } = range.into();
        let pointer = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |sizes| sizes.as_ptr());
        // SAFETY: the arrays cover the three dimensions that a valid launch can have.
        unsafe {
            enqueue!(
                self,
                clEnqueueNDRangeKernel(kernel.raw(), dimensions, pointer(&offset), global.as_ptr(), pointer(&local))
            )
        }
    }

    /// Sets a kernel's arguments and launches it.
    pub fn run(&self, kernel: &Kernel, range: impl Into<Range>, arguments: &[&dyn Arg]) -> Result {
        kernel.set_args(arguments)?;
        self.launch(kernel, range)
    }

    pub fn marker(&self) -> Result {
        // SAFETY: the queue is live.
        unsafe { enqueue!(self, clEnqueueMarkerWithWaitList()) }
    }

    pub fn barrier(&self) -> Result {
        // SAFETY: the queue is live.
        unsafe { enqueue!(self, clEnqueueBarrierWithWaitList()) }
    }

    /// Offsets and size are in bytes, here and in all buffer commands.
    pub fn copy(&self, from: &Mem, from_offset: usize, to: &Mem, to_offset: usize, size: usize) -> Result {
        // SAFETY: only handles and numbers are passed.
        unsafe { enqueue!(self, clEnqueueCopyBuffer(from.raw(), to.raw(), from_offset, to_offset, size)) }
    }

    pub fn fill<T: Pod>(&self, buffer: &Mem, pattern: &[T], offset: usize, size: usize) -> Result {
        // SAFETY: the pattern has that size, and is copied during the call.
        unsafe {
            enqueue!(
                self,
                clEnqueueFillBuffer(buffer.raw(), pattern.as_ptr().cast(), size_of_val(pattern), offset, size)
            )
        }
    }

    pub fn migrate(&self, objects: &[&Mem], flags: cl_mem_migration_flags) -> Result {
        let objects: Vec<_> = objects.iter().map(|object| object.raw()).collect();
        // SAFETY: the list holds that many live objects.
        unsafe { enqueue!(self, clEnqueueMigrateMemObjects(objects.len() as u32, pointer_or_null(&objects), flags)) }
    }

    /// `colour` is four floats or four integers, as the image's format asks.
    pub fn fill_image<T: Pod>(&self, image: &Mem, colour: [T; 4], origin: [usize; 3], region: [usize; 3]) -> Result {
        const { assert!(size_of::<T>() == 4) };
        // SAFETY: the colour has 16 bytes and the arrays three entries.
        unsafe {
            enqueue!(self, clEnqueueFillImage(image.raw(), colour.as_ptr().cast(), origin.as_ptr(), region.as_ptr()))
        }
    }

    pub fn copy_image(
        &self,
        from: &Mem,
        from_origin: [usize; 3],
        to: &Mem,
        to_origin: [usize; 3],
        region: [usize; 3],
    ) -> Result {
        // SAFETY: the arrays have three entries.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyImage(from.raw(), to.raw(), from_origin.as_ptr(), to_origin.as_ptr(), region.as_ptr())
            )
        }
    }

    pub fn copy_image_to_buffer(
        &self,
        image: &Mem,
        origin: [usize; 3],
        region: [usize; 3],
        buffer: &Mem,
        offset: usize,
    ) -> Result {
        // SAFETY: the arrays have three entries.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyImageToBuffer(image.raw(), buffer.raw(), origin.as_ptr(), region.as_ptr(), offset)
            )
        }
    }

    pub fn copy_buffer_to_image(
        &self,
        buffer: &Mem,
        offset: usize,
        image: &Mem,
        origin: [usize; 3],
        region: [usize; 3],
    ) -> Result {
        // SAFETY: the arrays have three entries.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyBufferToImage(buffer.raw(), image.raw(), offset, origin.as_ptr(), region.as_ptr())
            )
        }
    }
}
