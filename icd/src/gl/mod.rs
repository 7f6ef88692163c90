//! The driver's link to an application's OpenGL: a context in the same share group, on a thread of its own.
//!
//! So the application's state stays as it is, and it may call from any thread. Only [`shader`] also works in the
//! application's context. OpenGL's libraries are never loaded here: an application that has a context has loaded them.

mod calls;
mod egl;
mod export;
mod format;
mod glx;
mod import;
mod library;
mod mirror;
mod object;
mod shader;
mod stage;
mod thread;

use std::os::fd::OwnedFd;
use std::sync::mpsc::channel;
use std::sync::{Arc, LazyLock};

use opencl_sys as cl;
use scoria_locks::{Mutex, rank};
use scoria_quirks::Quirks;
use scoria_vulkan::external::{Handover, MemoryHandle};
use scoria_vulkan::{self as vulkan, Adapter, Image, ImageDescription};

use self::calls::*;
pub use self::mirror::Mirror;
pub use self::object::{Name, Object, texture_kinds};
use self::shader::{Bindings, Programs};
pub use self::stage::Stage;
use self::thread::Thread;
use crate::base::error::{Error, Result, ensure};

const FAILED: i32 = cl::CL_OUT_OF_RESOURCES;
const NOT_SHAREABLE: Error = Error::new(
    cl::CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
    "the display and context are not valid, or do not allow OpenGL 3.2 or OpenGL ES 3.1",
);

/// An application's context.
#[derive(Clone, Copy)]
pub enum Share {
    Egl { display: usize, context: usize },
    Glx { display: usize, context: usize },
}

/// A context of the driver's, which is current on the thread that made it until it is dropped there.
trait Current {
    /// Null if there is no such function.
    fn address_of(&self, function: &std::ffi::CStr) -> *const ();

    /// The function that gives any thread's current context.
    fn getter(&self) -> unsafe extern "C" fn() -> usize;

    fn exporter(&self) -> Option<export::Exporter>;

    /// Whether it is one of OpenGL ES.
    fn is_embedded(&self) -> bool;
}

pub struct Link {
    /// The stage of the last handover.
    spare: Mutex<rank::GlStage, Option<Stage>>,
    thread: Arc<Thread>,
    /// The application's context.
    shared: usize,
    programs: Arc<Programs>,
    /// Those of the driver and the device, if OpenGL can import their memory.
    uuids: Option<[[u8; 16]; 2]>,
}

/// Whether the system has EGL or GLX.
pub fn is_installed() -> bool {
    static IS_INSTALLED: LazyLock<bool> =
        LazyLock::new(|| egl::LIBRARIES.iter().chain(&glx::LIBRARIES).any(|name| library::exists(name)));
    *IS_INSTALLED
}

impl Link {
    pub fn open(share: Share) -> Result<Self> {
        let thread = Arc::new(Thread::start(move || match share {
            Share::Egl { display, context } => Some(Box::new(egl::Context::sharing(display, context)?)),
            Share::Glx { display, context } => Some(Box::new(glx::Context::sharing(display, context)?)),
        })?);
        if let Share::Glx { display, .. } = share {
            glx::stop_with_display(display, &thread);
        }
        let uuids = thread.run(|gl| Ok(import::importable_uuids(gl)))?;
        let (Share::Egl { context: shared, .. } | Share::Glx { context: shared, .. }) = share;
        Ok(Self { spare: Mutex::default(), thread, shared, programs: Arc::default(), uuids })
    }

    /// Whether OpenGL is known to run on a device, and can use its memory.
    pub fn runs_on(&self, adapter: &Adapter) -> bool {
        self.uuids == Some([adapter.driver_uuid, adapter.uuid])
    }

    fn callers_context(&self) -> usize {
        // SAFETY: any thread may ask.
        unsafe { (self.thread.getter)() }
    }

    pub fn caller_has_context(&self) -> bool {
        self.callers_context() != 0
    }

    /// Waits for the context that is current on this thread. Returns whether there is one.
    pub fn finish_callers_commands(&self) -> bool {
        let has_context = self.caller_has_context();
        if has_context {
            // SAFETY: a function's address serves every context.
            unsafe { (self.thread.gl.Finish)() };
        }
        has_context
    }

    pub fn describe(&self, name: Name) -> Result<Object> {
        self.finish_callers_commands();
        self.thread.run(move |gl| Object::describe(gl, name))
    }

    /// An object's own memory as a dma-buf, if OpenGL runs on this device and gives that out.
    pub fn export(&self, object: Object, adapter: &Adapter) -> Option<OwnedFd> {
        let Name::Buffer(buffer) = object.name else { return None };
        if !self.runs_on(adapter) || !adapter.imports_memory(MemoryHandle::DmaBuf) {
            return None;
        }
        self.thread.run(move |gl| Ok(export::dma_buf(gl, buffer, object.bytes()))).ok()?
    }

    /// An image for an object, and OpenGL's view of that, if there can be one. OpenGL has it at first.
    pub fn mirror(
        &self,
        object: Object,
        device: &'static vulkan::Device,
        description: ImageDescription,
    ) -> Option<(Image, Mirror)> {
        let (adapter, pixels) = (device.adapter, object.pixels?);
        // OpenGL may store BGRA in either order.
        let is_suitable = pixels.kind == cl::CL_MEM_OBJECT_IMAGE2D && pixels.format.order != cl::CL_BGRA;
        let is_possible = adapter.quirks.contains(Quirks::GL_NEEDS_NO_SEMAPHORES) && self.runs_on(adapter);
        if !is_suitable || !is_possible || self.thread.gl.copying.is_none() {
            return None;
        }
        let programs = adapter.quirks.contains(Quirks::GL_MOVES_PIXELS_SLOWLY).then(|| self.programs.clone());
        let make = || -> Result<_> {
            let (image, exported) = Image::exported(device, description)?;
            Ok((image, Mirror::new(&self.thread, object, exported, programs)?))
        };
        make().inspect_err(|error| log::info!("an image is copied twice each way: {}", error.reason)).ok()
    }

    /// Copies objects to their mirrors for an acquire, or back for a release, and waits for that.
    pub fn reflect<'a>(&self, mirrors: impl Iterator<Item = &'a Mirror>, handover: Handover) -> Result<()> {
        let (pairs, gl): (Vec<_>, _) = (mirrors.map(|mirror| mirror.pair).collect(), &self.thread.gl);
        if pairs.is_empty() {
            return Ok(());
        }
        if self.callers_context() == self.shared
            && pairs.iter().all(|pair| pair.by_shader().is_some())
            && let Some(bindings) = gl.computing.and_then(Bindings::save)
        {
            log::debug!("textures are copied in the application's context");
            pairs.iter().for_each(|pair| pair.copy(gl, handover));
            bindings.restore();
            self.finish_callers_commands();
            return Ok(());
        }
        self.thread.run(move |gl| {
            pairs.iter().for_each(|pair| pair.copy(gl, handover));
            gl.finish_copies()
        })
    }

    /// A stage of at least this size, for copies to and from a device.
    pub fn stage(&self, device: &'static vulkan::Device, size: u64) -> Result<Stage> {
        let spare = self.spare.lock().take();
        match spare.filter(|stage| stage.serves(device, size)) {
            Some(stage) => Ok(stage),
            None => Stage::new(&self.thread, device, size, self.runs_on(device.adapter)),
        }
    }

    pub fn keep(&self, stage: Stage) {
        let replaced = self.spare.lock().replace(stage);
        drop(replaced);
    }

    /// Calls `then`, on the link's thread, once a sync object has signalled. The application may delete it meanwhile.
    pub fn after_sync(&self, sync: usize, then: impl FnOnce() + Send + 'static) -> Result<()> {
        const NANOS_AT_A_TIME: u64 = 100_000_000;
        if self.caller_has_context() {
            // SAFETY: a function's address serves every context.
            unsafe { (self.thread.gl.Flush)() };
        }
        let (verdict, heard) = channel();
        // SAFETY: OpenGL judges the names of sync objects.
        self.thread.post(move |gl| unsafe {
            if (gl.IsSync)(sync) == 0 {
                // The caller hears only when this has gone, so that what `then` holds does not end on this thread.
                return drop((then, verdict));
            }
            // This outlasts the sync object's name, and holds back the copies of later handovers too.
            (gl.WaitSync)(sync, 0, TIMEOUT_IGNORED);
            _ = verdict.send(());
            while (gl.ClientWaitSync)(sync, 0, NANOS_AT_A_TIME) == TIMEOUT_EXPIRED {}
            (gl.Finish)();
            then();
        });
        ensure(heard.recv().is_ok(), cl::CL_INVALID_GL_OBJECT, "not a sync object of the share group")
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        *self.spare.get_mut() = None;
        let programs = self.programs.clone();
        self.thread.post(move |gl| programs.delete(gl));
        self.thread.stop();
    }
}
