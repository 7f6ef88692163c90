//! An application's own OpenGL context, which needs no window.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};

use libloading::Library;

use crate::cl::sys::*;
use crate::cl::{Context, Mem, Queue};
use crate::{Error, Result, Session, ensure, require};

pub const TEXTURE_1D: u32 = 0x0DE0;
pub const TEXTURE_2D: u32 = 0x0DE1;
pub const TEXTURE_3D: u32 = 0x806F;
pub const TEXTURE_2D_ARRAY: u32 = 0x8C1A;
pub const ARRAY_BUFFER: u32 = 0x8892;
pub const RENDERBUFFER: u32 = 0x8D41;
pub const FRAMEBUFFER: u32 = 0x8D40;
pub const RGBA8: u32 = 0x8058;
pub const RGBA: u32 = 0x1908;
pub const UNSIGNED_BYTE: u32 = 0x1401;
const COLOR_ATTACHMENT0: u32 = 0x8CE0;

/// Calls a function of OpenGL or its window system, with the types of these arguments. Needs an `unsafe` block.
#[macro_export]
macro_rules! gl {
    ($gl:expr, $function:ident($($argument:expr),*)) => { $crate::gl!($gl, $function($($argument),*) -> ()) };
    ($gl:expr, $function:ident($($argument:expr),*) -> $result:ty) => {
        $gl.function::<unsafe extern "C" fn($($crate::gl!(@any $argument)),*) -> $result>(stringify!($function))(
            $($argument),*
        )
    };
    (@any $argument:expr) => { _ };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Egl,
    /// OpenGL ES.
    Embedded,
    /// On the X server that `DISPLAY` names.
    Glx,
}

/// Current on the thread that made it. Its objects have four normalised bytes in a pixel.
pub struct Gl {
    flavour: Flavour,
    library: &'static Library,
    display: usize,
    context: usize,
}

/// An OpenCL context that shares with one of OpenGL.
pub struct Sharer {
    pub queue: Queue,
    pub context: Context,
}

impl Gl {
    /// Skips the test unless the device shares with OpenGL, and there is such a context to be had.
    pub fn open(s: &Session, flavour: Flavour) -> Result<Self> {
        s.require("cl_khr_gl_sharing")?;
        let name = if flavour == Flavour::Glx { "libGLX.so.0" } else { "libEGL.so.1" };
        // SAFETY: the system's library is trusted, and is never unloaded.
        let library = unsafe { Library::new(name) }.map_err(|_| Error::Unsupported(name.into()))?;
        let mut gl = Self { flavour, library: Box::leak(Box::new(library)), display: 0, context: 0 };
        let is_current = if flavour == Flavour::Glx { gl.start_glx() } else { gl.start_egl() };
        require(is_current, if flavour == Flavour::Glx { "an X server with GLX" } else { "a device for EGL" })?;
        Ok(gl)
    }

    fn start_egl(&mut self) -> bool {
        const PLATFORM_DEVICE_EXT: u32 = 0x313F;
        const VERSION_3: [i32; 3] = [0x3098, 3, 0x3038];
        let (mut devices, mut count) = ([0usize; 16], 0i32);
        // SAFETY: those are the functions' types, and the lists have these lengths.
        unsafe {
            gl!(self, eglQueryDevicesEXT(devices.len() as i32, devices.as_mut_ptr(), &raw mut count));
            let displays = devices[..count as usize].iter();
            let mut displays =
                displays.map(|&it| gl!(self, eglGetPlatformDisplayEXT(PLATFORM_DEVICE_EXT, it, 0usize) -> usize));
            self.display = displays.find(|&it| gl!(self, eglInitialize(it, 0usize, 0usize) -> u32) != 0).unwrap_or(0);
            gl!(self, eglBindAPI(if self.flavour == Flavour::Embedded { 0x30A0u32 } else { 0x30A2 }));
            self.context = gl!(self, eglCreateContext(self.display, 0usize, 0usize, VERSION_3.as_ptr()) -> usize);
            self.context != 0 && gl!(self, eglMakeCurrent(self.display, 0usize, 0usize, self.context) -> u32) != 0
        }
    }

    fn start_glx(&mut self) -> bool {
        const VERSION_3: [i32; 3] = [0x2091, 3, 0];
        // SAFETY: those are the functions' types, and the lists end as they should.
        unsafe {
            self.display = gl!(self, XOpenDisplay(0usize) -> usize);
            if self.display == 0 {
                return false;
            }
            let configs = gl!(self, glXChooseFBConfig(self.display, 0i32, [0i32].as_ptr(), &mut 0i32) -> *const usize);
            let Some(&config) = configs.as_ref() else { return false };
            let attributes = VERSION_3.as_ptr();
            self.context =
                gl!(self, glXCreateContextAttribsARB(self.display, config, 0usize, 1i32, attributes) -> usize);
            gl!(self, glXMakeContextCurrent(self.display, 0usize, 0usize, self.context) -> i32) != 0
        }
    }

    /// # Safety
    /// `F` is the function's pointer type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> F {
        // SAFETY: the caller's promise.
        unsafe { self.find(name) }.expect("OpenGL has the function")
    }

    /// # Safety
    /// As for [`Self::function`].
    unsafe fn find<F: Copy>(&self, name: &str) -> Option<F> {
        type Find = unsafe extern "C" fn(*const c_char) -> *const c_void;
        let finder = if self.flavour == Flavour::Glx { c"glXGetProcAddressARB" } else { c"eglGetProcAddress" };
        let text = CString::new(name).unwrap_or_default();
        // SAFETY: the caller's promise, and that is the finder's type.
        unsafe {
            let symbol = |name: &CStr| self.library.get::<Find>(name.to_bytes_with_nul()).ok().map(|it| *it);
            let address = symbol(&text).map(|it| it as *const c_void).or_else(|| Some(symbol(finder)?(text.as_ptr())));
            address.filter(|it| !it.is_null()).map(|it| std::mem::transmute_copy(&it))
        }
    }

    /// Those of an OpenCL context that shares with this one.
    pub fn properties(&self, s: &Session) -> Result<[[isize; 2]; 3]> {
        let display = if self.flavour == Flavour::Glx { CL_GLX_DISPLAY_KHR } else { CL_EGL_DISPLAY_KHR };
        let platform = [CL_CONTEXT_PLATFORM, s.device.platform()?.raw() as isize];
        Ok([platform, [display, self.display as isize], [CL_GL_CONTEXT_KHR, self.context as isize]])
    }

    pub fn sharer(&self, s: &Session) -> Result<Sharer> {
        // SAFETY: the handles are valid.
        let context = unsafe { Context::with_properties(&[s.device], &self.properties(s)?, null_mut()) }?;
        Ok(Sharer { queue: context.queue(s.device, 0)?, context })
    }

    /// Whether it has the same device and driver as OpenCL.
    pub fn runs_on(&self, s: &Session) -> Result<bool> {
        let [mut device, mut driver] = [[0u8; 16]; 2];
        // SAFETY: those are the functions' types, and each answer has 16 bytes.
        unsafe {
            gl!(self, glGetUnsignedBytei_vEXT(0x9597u32, 0u32, device.as_mut_ptr()));
            gl!(self, glGetUnsignedBytevEXT(0x9598u32, driver.as_mut_ptr()));
        }
        let uuid = |name| s.device.info::<Vec<u8>>(name);
        Ok(uuid(CL_DEVICE_UUID_KHR)? == device && uuid(CL_DRIVER_UUID_KHR)? == driver)
    }

    /// Whether Mesa gives a dma-buf for a buffer.
    pub fn exports(&self, buffer: u32) -> bool {
        type Export = unsafe extern "C" fn(usize, usize, *mut u32, *mut i32) -> i32;
        let name = if self.flavour == Flavour::Glx { "glX" } else { "egl" }.to_owned() + "GLInteropExportObjectMESA";
        // Each starts with its version, and the answer goes on with the descriptor.
        let (mut request, mut answer) = ([1, ARRAY_BUFFER, buffer, 0, 0, 0, 0, 0], [-1; 16]);
        answer[0] = 1;
        // SAFETY: that is the function's type, and the descriptor is a new one.
        unsafe {
            let Some(export) = self.find::<Export>(&name) else { return false };
            export(self.display, self.context, request.as_mut_ptr(), answer.as_mut_ptr()) == 0
                && libc::close(answer[1]) == 0
        }
    }

    pub fn check(&self) -> Result {
        // SAFETY: that is the function's type.
        let error = unsafe { gl!(self, glGetError() -> u32) };
        ensure!(error == 0, "OpenGL reports error {error:#x}");
        Ok(())
    }

    /// A new name, from a function such as `glGenBuffers`.
    pub fn generate(&self, function: &str) -> u32 {
        let mut name = 0;
        // SAFETY: all such functions have this type.
        unsafe { self.function::<unsafe extern "C" fn(i32, *mut u32)>(function)(1, &mut name) };
        name
    }

    /// It stays bound, as the objects below do.
    pub fn buffer(&self, words: &[u32]) -> u32 {
        const DYNAMIC_DRAW: u32 = 0x88E8;
        let name = self.generate("glGenBuffers");
        // SAFETY: those are the functions' types, and the data has that size.
        unsafe {
            gl!(self, glBindBuffer(ARRAY_BUFFER, name));
            gl!(self, glBufferData(ARRAY_BUFFER, size_of_val(words), words.as_ptr(), DYNAMIC_DRAW));
        }
        name
    }

    pub fn read_buffer(&self, name: u32, count: usize) -> Result<Vec<u32>> {
        // SAFETY: those are the functions' types, and a mapping has the size that was asked for.
        unsafe {
            gl!(self, glBindBuffer(ARRAY_BUFFER, name));
            let start = gl!(self, glMapBufferRange(ARRAY_BUFFER, 0usize, 4 * count, 1u32) -> *const u32);
            self.check()?;
            let words = std::slice::from_raw_parts(start, count).to_vec();
            gl!(self, glUnmapBuffer(ARRAY_BUFFER));
            Ok(words)
        }
    }

    /// A 2D texture, or one with slices, with room for these levels.
    pub fn texture(&self, target: u32, levels: i32, internal: u32, size: [usize; 3]) -> u32 {
        let (name, [width, height, depth]) = (self.generate("glGenTextures"), size.map(|count| count as i32));
        // SAFETY: those are the functions' types.
        unsafe {
            gl!(self, glBindTexture(target, name));
            match target {
                TEXTURE_2D => gl!(self, glTexStorage2D(target, levels, internal, width, height)),
                _ => gl!(self, glTexStorage3D(target, levels, internal, width, height, depth)),
            }
        }
        name
    }

    /// A level of the bound texture.
    pub fn write_texture(&self, target: u32, level: i32, size: [usize; 3], pixels: &[u32]) {
        assert_eq!(pixels.len(), size.iter().product::<usize>());
        let ([width, height, depth], data) = (size.map(|count| count as i32), pixels.as_ptr());
        // SAFETY: those are the functions' types, and there are so many pixels.
        unsafe {
            match target {
                TEXTURE_2D => gl!(self, glTexSubImage2D(target, level, 0, 0, width, height, RGBA, UNSIGNED_BYTE, data)),
                _ => {
                    gl!(self, glTexSubImage3D(target, level, 0, 0, 0, width, height, depth, RGBA, UNSIGNED_BYTE, data))
                }
            }
        }
    }

    pub fn renderbuffer(&self, samples: i32, width: usize, height: usize) -> u32 {
        let name = self.generate("glGenRenderbuffers");
        // SAFETY: those are the functions' types.
        unsafe {
            gl!(self, glBindRenderbuffer(RENDERBUFFER, name));
            gl!(self, glRenderbufferStorageMultisample(RENDERBUFFER, samples, RGBA8, width as i32, height as i32));
        }
        name
    }

    /// A framebuffer that has a renderbuffer, or a slice of a texture's level.
    pub fn framebuffer(&self, target: u32, name: u32, level: i32, slice: usize) -> u32 {
        let framebuffer = self.generate("glGenFramebuffers");
        self.select(framebuffer);
        // SAFETY: those are the functions' types.
        unsafe {
            match target {
                RENDERBUFFER => gl!(self, glFramebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, target, name)),
                TEXTURE_2D => gl!(self, glFramebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, target, name, level)),
                _ => gl!(self, glFramebufferTextureLayer(FRAMEBUFFER, COLOR_ATTACHMENT0, name, level, slice as i32)),
            }
        }
        framebuffer
    }

    /// A compute shader that gives a pixel to all of a 2D texture. See [`Self::paint`].
    pub fn painter(&self) -> Result<u32> {
        const COMPUTE_SHADER: u32 = 0x91B9;
        const SOURCE: &CStr = c"#version 430
            layout(local_size_x = 32, local_size_y = 8) in;
            layout(rgba8, binding = 1) uniform writeonly image2D frame;
            layout(location = 0) uniform uint pixel;
            void main() { imageStore(frame, ivec2(gl_GlobalInvocationID.xy), unpackUnorm4x8(pixel)); }";
        // SAFETY: those are the functions' types, and there is one string.
        unsafe {
            let program = gl!(self, glCreateShaderProgramv(COMPUTE_SHADER, 1i32, &SOURCE.as_ptr()) -> u32);
            gl!(self, glUseProgram(program));
            require(self.check().is_ok(), "OpenGL 4.3").map(|()| program)
        }
    }

    /// With the painter, which must still be in use. The texture stays bound to its image unit.
    pub fn paint(&self, texture: u32, [width, height]: [usize; 2], pixel: u32) {
        const WRITE_ONLY: u32 = 0x88B9;
        // SAFETY: those are the functions' types.
        unsafe {
            gl!(self, glBindImageTexture(1u32, texture, 0i32, 0u8, 0i32, WRITE_ONLY, RGBA8));
            gl!(self, glUniform1ui(0i32, pixel));
            gl!(self, glDispatchCompute(width.div_ceil(32) as u32, height.div_ceil(8) as u32, 1u32));
            gl!(self, glMemoryBarrier(u32::MAX));
        }
    }

    pub fn select(&self, framebuffer: u32) {
        // SAFETY: that is the function's type.
        unsafe { gl!(self, glBindFramebuffer(FRAMEBUFFER, framebuffer)) };
    }

    /// Of the selected framebuffer, as is [`Self::read_pixels`].
    pub fn clear(&self, pixel: u32) {
        const COLOR: u32 = 0x1800;
        let colour = pixel.to_le_bytes().map(|byte| f32::from(byte) / 255.0);
        // SAFETY: that is the function's type.
        unsafe { gl!(self, glClearBufferfv(COLOR, 0i32, colour.as_ptr())) };
    }

    pub fn read_pixels(&self, width: usize, height: usize) -> Result<Vec<u32>> {
        let mut pixels = vec![0u32; width * height];
        // SAFETY: that is the function's type, and there is room for the pixels.
        unsafe { gl!(self, glReadPixels(0, 0, width as i32, height as i32, RGBA, UNSIGNED_BYTE, pixels.as_mut_ptr())) };
        self.check().map(|()| pixels)
    }
}

impl Drop for Gl {
    fn drop(&mut self) {
        let (display, none) = (self.display, null::<c_void>());
        // SAFETY: those are the functions' types.
        unsafe {
            if self.flavour != Flavour::Glx {
                gl!(self, eglMakeCurrent(display, none, none, none));
                gl!(self, eglDestroyContext(display, self.context));
            } else if self.context != 0 {
                gl!(self, glXMakeContextCurrent(display, none, none, none));
                gl!(self, glXDestroyContext(display, self.context));
                gl!(self, XCloseDisplay(display));
            }
        }
    }
}

impl Sharer {
    /// Runs `work` while OpenCL has the objects.
    pub fn with<T>(&self, objects: &[&Mem], work: impl FnOnce(&Queue) -> Result<T>) -> Result<T> {
        self.queue.acquire_gl(objects)?;
        let result = work(&self.queue)?;
        self.queue.release_gl(objects)?;
        Ok(result)
    }
}
