//! The driver's context under EGL.

use std::ffi::{CStr, c_char};

use super::Current;
use super::calls::answer;
use super::export::Exporter;
use super::library::{Library, functions};

pub const LIBRARIES: [&CStr; 1] = [c"libEGL.so.1"];

const NONE: i32 = 0x3038;
const CONFIG_ID: i32 = 0x3028;
const CONTEXT_CLIENT_TYPE: i32 = 0x3097;
const OPENGL_ES_API: i32 = 0x30A0;
const CONTEXT_MAJOR_VERSION: i32 = 0x3098;
const CONTEXT_MINOR_VERSION: i32 = 0x30FB;
const CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY: i32 = 0x31BD;
const LOSE_CONTEXT_ON_RESET: i32 = 0x31BF;

functions! {
    Egl: "egl" {
        BindAPI(i32) -> u32;
        ChooseConfig(usize, *const i32, *mut usize, i32, *mut i32) -> u32;
        CreateContext(usize, usize, usize, *const i32) -> usize;
        DestroyContext(usize, usize) -> u32;
        GetCurrentContext() -> usize;
        GetProcAddress(*const c_char) -> *const ();
        MakeCurrent(usize, usize, usize, usize) -> u32;
        QueryContext(usize, usize, i32, *mut i32) -> u32;
        ReleaseThread() -> u32;
    }
}

pub struct Context {
    egl: Egl,
    display: usize,
    raw: usize,
    is_embedded: bool,
}

impl Context {
    pub fn sharing(display: usize, shared: usize) -> Option<Self> {
        let library = Library::loaded(&LIBRARIES)?;
        let egl = Egl::load(|name| library.address_of(name))?;
        // SAFETY: EGL judges handles, and the lists end as they should.
        unsafe {
            let [api, id] = [CONTEXT_CLIENT_TYPE, CONFIG_ID]
                .map(|name| answer(|to| _ = (egl.QueryContext)(display, shared, name, to)));
            let mut context = Self { egl, display, raw: 0, is_embedded: api == OPENGL_ES_API };
            if (egl.BindAPI)(api) == 0 {
                return None;
            }
            // A context that was made without a configuration has the id 0, and this one then does without too.
            let config = answer(|to| _ = (egl.ChooseConfig)(display, [CONFIG_ID, id, NONE].as_ptr(), to, 1, &mut 0));
            let version = [CONTEXT_MAJOR_VERSION, 3, CONTEXT_MINOR_VERSION, if context.is_embedded { 1 } else { 2 }];
            // Contexts that share must answer a reset alike, and EGL cannot be asked how one does.
            let strategies = [&[][..], &[CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, LOSE_CONTEXT_ON_RESET]];
            let create = |strategy| {
                (egl.CreateContext)(display, config, shared, [&version[..], strategy, &[NONE]].concat().as_ptr())
            };
            context.raw = strategies.into_iter().map(create).find(|&raw| raw != 0)?;
            ((egl.MakeCurrent)(display, 0, 0, context.raw) != 0).then_some(context)
        }
    }
}

impl Current for Context {
    fn address_of(&self, function: &CStr) -> *const () {
        // SAFETY: the name is a string.
        unsafe { (self.egl.GetProcAddress)(function.as_ptr()) }
    }

    fn getter(&self) -> unsafe extern "C" fn() -> usize {
        self.egl.GetCurrentContext
    }

    fn exporter(&self) -> Option<Exporter> {
        // SAFETY: that is the function, and these are the context's handles.
        unsafe { Exporter::new(self.address_of(c"eglGLInteropExportObjectMESA"), self.display, self.raw) }
    }

    fn is_embedded(&self) -> bool {
        self.is_embedded
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: EGL judges handles, also those of a display that has been terminated.
        unsafe {
            if self.raw != 0 {
                (self.egl.MakeCurrent)(self.display, 0, 0, 0);
                (self.egl.DestroyContext)(self.display, self.raw);
            }
            (self.egl.ReleaseThread)();
        }
    }
}
