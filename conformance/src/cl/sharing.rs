//! External memory, semaphores, and objects of OpenGL.

use std::ffi::c_void;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd};
use std::ptr::{null, null_mut};

use super::object::pointer_or_null;
use super::sys::*;
use super::{Commands, Context, Device, Event, Info, Mem, Platform, check, create, query};
use crate::{Result, create};

type Handle = *mut c_void;
type Handover = unsafe extern "system" fn(Handle, u32, *const Handle, u32, *const Handle, *mut Handle) -> i32;
type Signalling = unsafe extern "C" fn(Handle, u32, *const Handle, *const u64, u32, *const Handle, *mut Handle) -> i32;

/// A semaphore, with its device.
pub struct Semaphore(Handle, Device);

/// Gives a descriptor to a call, which keeps it if it succeeds.
fn giving<T>(descriptor: OwnedFd, call: impl FnOnce(u64) -> Result<T>) -> Result<T> {
    call(descriptor.as_raw_fd() as u64).inspect(|_| _ = descriptor.into_raw_fd())
}

fn terminated(properties: &[u64]) -> Vec<u64> {
    [properties, &[0]].concat()
}

impl Context {
    fn first_device(&self) -> Result<Device> {
        // SAFETY: a context's devices are live, and need no reference.
        Ok(unsafe { Device::from_raw(self.info::<Vec<usize>>(CL_CONTEXT_DEVICES)?[0] as Handle) })
    }

    /// The properties lack their terminator, here and below.
    pub fn buffer_with(&self, properties: &[u64], flags: cl_mem_flags, size: usize) -> Result<Mem> {
        let properties = terminated(properties);
        // SAFETY: the list is terminated, and there is no host pointer.
        unsafe {
            create!(clCreateBufferWithProperties(self.raw(), properties.as_ptr(), flags, size, null_mut()))
                .map(|raw| Mem::from_raw(raw))
        }
    }

    pub fn import_buffer(&self, kind: u32, descriptor: OwnedFd, size: usize) -> Result<Mem> {
        giving(descriptor, |number| self.buffer_with(&[kind.into(), number], CL_MEM_READ_WRITE, size))
    }

    /// Its format is `CL_RGBA` and `CL_UNORM_INT8`.
    pub fn import_image(&self, kind: u32, descriptor: OwnedFd, description: &cl_image_desc) -> Result<Mem> {
        let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };
        // SAFETY: the list is terminated, and there is no host pointer.
        giving(descriptor, |number| unsafe {
            let (properties, flags) = ([kind.into(), number, 0], CL_MEM_READ_WRITE);
            create!(clCreateImageWithProperties(
                self.raw(),
                properties.as_ptr(),
                flags,
                &format,
                description,
                null_mut()
            ))
            .map(|raw| Mem::from_raw(raw))
        })
    }

    /// A binary one, with these further properties.
    pub fn semaphore(&self, properties: &[u64]) -> Result<Semaphore> {
        type Create = unsafe extern "C" fn(Handle, *const u64, *mut i32) -> Handle;
        const NAME: &str = "clCreateSemaphoreWithPropertiesKHR";
        let binary = [CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR].map(u64::from);
        let (device, properties) = (self.first_device()?, terminated(&[&binary, properties].concat()));
        // SAFETY: that is the function's type, and the list is terminated.
        unsafe {
            let make: Create = device.platform()?.function(NAME)?;
            Ok(Semaphore(create(NAME, |status| make(self.raw(), properties.as_ptr(), status))?, device))
        }
    }

    pub fn exportable_semaphore(&self, kind: u32) -> Result<Semaphore> {
        self.semaphore(&[CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, kind.into(), 0])
    }

    /// `None` stands for a sync file that has signalled.
    pub fn import_semaphore(&self, kind: u32, descriptor: Option<OwnedFd>) -> Result<Semaphore> {
        let import = |number| self.semaphore(&[kind.into(), number]);
        descriptor.map_or_else(|| import(u64::MAX), |descriptor| giving(descriptor, import))
    }

    pub fn gl_buffer(&self, flags: cl_mem_flags, name: u32) -> Result<Mem> {
        // SAFETY: only numbers are passed.
        unsafe { create!(clCreateFromGLBuffer(self.raw(), flags, name)).map(|raw| Mem::from_raw(raw)) }
    }

    pub fn gl_renderbuffer(&self, name: u32) -> Result<Mem> {
        // SAFETY: only numbers are passed.
        unsafe {
            create!(clCreateFromGLRenderbuffer(self.raw(), CL_MEM_READ_WRITE, name)).map(|raw| Mem::from_raw(raw))
        }
    }

    pub fn gl_texture(&self, target: u32, level: i32, name: u32) -> Result<Mem> {
        self.gl_texture_for(CL_MEM_READ_WRITE, target, level, name)
    }

    pub fn gl_texture_for(&self, flags: cl_mem_flags, target: u32, level: i32, name: u32) -> Result<Mem> {
        // SAFETY: only numbers are passed.
        unsafe { create!(clCreateFromGLTexture(self.raw(), flags, target, level, name)).map(|raw| Mem::from_raw(raw)) }
    }

    pub fn gl_event(&self, sync: usize) -> Result<Event> {
        type Create = unsafe extern "C" fn(Handle, usize, *mut i32) -> Handle;
        const NAME: &str = "clCreateEventFromGLsyncKHR";
        // SAFETY: that is the function's type, and the platform judges the sync object.
        unsafe {
            let make: Create = self.first_device()?.platform()?.function(NAME)?;
            Ok(Event::from_raw(create(NAME, |status| make(self.raw(), sync, status))?))
        }
    }
}

impl Semaphore {
    pub fn info<T: Info>(&self, name: u32) -> Result<T> {
        type Get = unsafe extern "C" fn(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
        // SAFETY: that is the function's type, and `query` sizes the buffer.
        unsafe {
            let get: Get = self.1.platform()?.function("clGetSemaphoreInfoKHR")?;
            query("clGetSemaphoreInfoKHR", |room, value, size| get(self.0, name, room, value, size))
        }
    }

    pub fn export(&self, kind: u32) -> Result<Option<OwnedFd>> {
        type Get = unsafe extern "C" fn(Handle, Handle, u32, usize, *mut i32, *mut usize) -> i32;
        const NAME: &str = "clGetSemaphoreHandleForTypeKHR";
        let mut number = -1;
        // SAFETY: that is the function's type, and a descriptor that it gives is the caller's.
        unsafe {
            let get: Get = self.1.platform()?.function(NAME)?;
            check(NAME, get(self.0, self.1.raw(), kind, size_of_val(&number), &mut number, null_mut()))?;
            Ok((number >= 0).then(|| OwnedFd::from_raw_fd(number)))
        }
    }

    pub fn import_again(&self, descriptor: OwnedFd) -> Result {
        type Import = unsafe extern "C" fn(Handle, *const u64, i32) -> i32;
        const NAME: &str = "clReImportSemaphoreSyncFdKHR";
        // SAFETY: that is the function's type.
        giving(descriptor, |number| unsafe {
            check(NAME, self.1.platform()?.function::<Import>(NAME)?(self.0, null(), number as i32))
        })
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        type Release = unsafe extern "C" fn(Handle) -> i32;
        // SAFETY: that is the function's type, and this value owns one reference.
        let release = |platform: Platform| unsafe {
            check("clReleaseSemaphoreKHR", platform.function::<Release>("clReleaseSemaphoreKHR")?(self.0))
        };
        self.1.platform().and_then(release).expect("a live semaphore can be released");
    }
}

impl Commands {
    fn hand_over(&self, name: &'static str, function: Option<Handover>, objects: &[&Mem]) -> Result {
        let objects: Vec<_> = objects.iter().map(|object| object.raw()).collect();
        let (count, waits, event) = self.events();
        // SAFETY: that is the function's type, and the list holds that many live objects.
        unsafe {
            let device = || Ok(Device::from_raw(self.info::<usize>(CL_QUEUE_DEVICE)? as Handle));
            let function = function.map_or_else(|| device().and_then(|it| it.platform()?.function(name)), Ok)?;
            check(name, function(self.raw(), objects.len() as u32, pointer_or_null(&objects), count, waits, event))
        }
    }

    pub fn acquire(&self, objects: &[&Mem]) -> Result {
        self.hand_over("clEnqueueAcquireExternalMemObjectsKHR", None, objects)
    }

    pub fn release(&self, objects: &[&Mem]) -> Result {
        self.hand_over("clEnqueueReleaseExternalMemObjectsKHR", None, objects)
    }

    pub fn acquire_gl(&self, objects: &[&Mem]) -> Result {
        self.hand_over("clEnqueueAcquireGLObjects", Some(clEnqueueAcquireGLObjects), objects)
    }

    pub fn release_gl(&self, objects: &[&Mem]) -> Result {
        self.hand_over("clEnqueueReleaseGLObjects", Some(clEnqueueReleaseGLObjects), objects)
    }

    fn signalling(&self, name: &'static str, Semaphore(semaphore, device): &Semaphore) -> Result {
        let (count, waits, event) = self.events();
        // SAFETY: that is the function's type, and the list holds one live semaphore.
        unsafe {
            let function: Signalling = device.platform()?.function(name)?;
            check(name, function(self.raw(), 1, semaphore, null(), count, waits, event))
        }
    }

    pub fn signal(&self, semaphore: &Semaphore) -> Result {
        self.signalling("clEnqueueSignalSemaphoresKHR", semaphore)
    }

    pub fn wait_for(&self, semaphore: &Semaphore) -> Result {
        self.signalling("clEnqueueWaitSemaphoresKHR", semaphore)
    }
}
