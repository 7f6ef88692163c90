//! The driver's context under GLX. It uses the application's connection only while it is made and destroyed.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Weak};

use scoria_locks::{Mutex, rank};

use super::Current;
use super::calls::answer;
use super::export::Exporter;
use super::library::{Library, functions};
use super::thread::Thread;

pub const LIBRARIES: [&CStr; 2] = [c"libGLX.so.0", c"libGL.so.1"];

const SCREEN: i32 = 0x800C;
const FBCONFIG_ID: i32 = 0x8013;
const CONTEXT_MAJOR_VERSION_ARB: i32 = 0x2091;
const CONTEXT_MINOR_VERSION_ARB: i32 = 0x2092;
const CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB: i32 = 0x8256;
const LOSE_CONTEXT_ON_RESET_ARB: i32 = 0x8252;

/// A display, and the threads of its contexts.
type Display = (usize, Vec<Weak<Thread>>);

/// Those that are open, and have had a context.
static DISPLAYS: Mutex<rank::GlDisplays, Vec<Display>> = Mutex::new(Vec::new());
/// Xlib has one error handler for the process.
static ERRORS: Mutex<rank::XErrors, ()> = Mutex::new(());

type Handler = Option<extern "C" fn(usize, *mut c_void) -> i32>;

functions! {
    Xlib: "X" {
        AddExtension(usize) -> *const i32;
        ESetCloseDisplay(usize, i32, Handler) -> Handler;
        Free(*mut usize) -> i32;
        SetErrorHandler(Handler) -> Handler;
        Sync(usize, i32) -> i32;
    }
}

functions! {
    Glx: "glX" {
        ChooseFBConfig(usize, i32, *const i32, *mut i32) -> *mut usize;
        DestroyContext(usize, usize);
        GetCurrentContext() -> usize;
        GetProcAddressARB(*const c_char) -> *const ();
        MakeContextCurrent(usize, usize, usize, usize) -> i32;
        QueryContext(usize, usize, i32, *mut i32) -> i32;
    }
}

functions! {
    Creating: "glX" {
        CreateContextAttribsARB(usize, usize, usize, i32, *const i32) -> usize;
    }
}

pub struct Context {
    xlib: Xlib,
    glx: Glx,
    display: usize,
    raw: usize,
}

impl Xlib {
    fn find() -> Option<Self> {
        let library = Library::loaded(&[c"libX11.so.6"])?;
        Self::load(|name| library.address_of(name))
    }

    /// Runs `work` and ignores the errors that it causes, which by default end the process.
    ///
    /// # Safety
    /// The display is open.
    unsafe fn forgiving<T>(&self, display: usize, work: impl FnOnce() -> T) -> T {
        extern "C" fn ignore(_: usize, _: *mut c_void) -> i32 {
            0
        }
        // SAFETY: the caller's promise.
        unsafe {
            // The application's own errors go to its own handler.
            (self.Sync)(display, 0);
            let _turn = ERRORS.lock();
            let handler = (self.SetErrorHandler)(Some(ignore));
            let result = work();
            (self.Sync)(display, 0);
            (self.SetErrorHandler)(handler);
            result
        }
    }
}

impl Context {
    pub fn sharing(display: usize, shared: usize) -> Option<Self> {
        let (xlib, library) = (Xlib::find()?, Library::loaded(&LIBRARIES)?);
        let mut context = Self { xlib, glx: Glx::load(|name| library.address_of(name))?, display, raw: 0 };
        // SAFETY: the application promises an open display.
        unsafe { xlib.forgiving(display, || context.create(shared)) }?;
        Some(context)
    }

    fn create(&mut self, shared: usize) -> Option<()> {
        let (Self { xlib, glx, display, .. }, creating) = (&*self, Creating::load(|name| self.address_of(name))?);
        let (glx, display, mut screen) = (*glx, *display, 0);
        // SAFETY: the display is open, GLX judges the context, and the lists end as they should.
        unsafe {
            if (glx.QueryContext)(display, shared, SCREEN, &mut screen) != 0 {
                return None;
            }
            let id = answer(|to| _ = (glx.QueryContext)(display, shared, FBCONFIG_ID, to));
            // A context that was made from a visual may have no configuration, and then any will do.
            let choose = |wanted: [i32; 3]| (glx.ChooseFBConfig)(display, screen, wanted.as_ptr(), &mut 0);
            let configs = [[FBCONFIG_ID, id, 0], [0; 3]].into_iter().map(choose).find(|list| !list.is_null())?;
            let config = *configs;
            (xlib.Free)(configs);
            let version = [CONTEXT_MAJOR_VERSION_ARB, 3, CONTEXT_MINOR_VERSION_ARB, 2];
            // Contexts that share must answer a reset alike.
            let strategies = [&[][..], &[CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB, LOSE_CONTEXT_ON_RESET_ARB]];
            let create = |strategy| {
                let attributes = [&version[..], strategy, &[0]].concat();
                (creating.CreateContextAttribsARB)(display, config, shared, 1, attributes.as_ptr())
            };
            self.raw = strategies.into_iter().map(create).find(|&raw| raw != 0)?;
            ((glx.MakeContextCurrent)(display, 0, 0, self.raw) != 0).then_some(())
        }
    }
}

impl Current for Context {
    fn address_of(&self, function: &CStr) -> *const () {
        // SAFETY: the name is a string.
        unsafe { (self.glx.GetProcAddressARB)(function.as_ptr()) }
    }

    fn getter(&self) -> unsafe extern "C" fn() -> usize {
        self.glx.GetCurrentContext
    }

    fn exporter(&self) -> Option<Exporter> {
        // SAFETY: that is the function, and these are the context's handles.
        unsafe { Exporter::new(self.address_of(c"glXGLInteropExportObjectMESA"), self.display, self.raw) }
    }

    fn is_embedded(&self) -> bool {
        false
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.raw == 0 {
            return;
        }
        // SAFETY: the context goes before its display does.
        unsafe {
            self.xlib.forgiving(self.display, || {
                (self.glx.MakeContextCurrent)(self.display, 0, 0, 0);
                (self.glx.DestroyContext)(self.display, self.raw);
            });
        }
    }
}

/// Stops a thread when its display is closed, which an application may do before it releases OpenCL's context.
pub fn stop_with_display(display: usize, thread: &Arc<Thread>) {
    extern "C" fn on_close(display: usize, _: *mut c_void) -> i32 {
        let closed: Vec<_> = DISPLAYS.lock().extract_if(.., |entry| entry.0 == display).collect();
        closed.iter().flat_map(|entry| &entry.1).filter_map(Weak::upgrade).for_each(|thread| thread.stop());
        0
    }
    let mut displays = DISPLAYS.lock();
    if let Some((_, threads)) = displays.iter_mut().find(|entry| entry.0 == display) {
        threads.retain(|thread| thread.strong_count() > 0);
        threads.push(Arc::downgrade(thread));
    } else if let Some(xlib) = Xlib::find() {
        // SAFETY: the display is open, and an extension's codes start with its number. Xlib calls the hooks of the
        // latest extension first, so GLX still works in this one.
        unsafe {
            if let Some(&extension) = (xlib.AddExtension)(display).as_ref() {
                (xlib.ESetCloseDisplay)(display, extension, Some(on_close));
            }
        }
        displays.push((display, vec![Arc::downgrade(thread)]));
    }
}
