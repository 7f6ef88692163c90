//! The functions and constants of OpenGL that the driver uses, without their prefixes. An offset into a bound buffer
//! stands where a pointer to pixels would.

use std::ffi::{CStr, c_char, c_void};
use std::ops::Deref;

use opencl_sys as cl;

use super::export::Exporter;
use super::library::functions;
use super::shader::Computing;
use super::{Current, FAILED};
use crate::base::error::{Result, fail};

const PACK_ALIGNMENT: u32 = 0x0D05;
const UNPACK_ALIGNMENT: u32 = 0x0CF5;
const OUT_OF_MEMORY: u32 = 0x0505;
const EXTENSIONS: u32 = 0x1F03;
const NUM_EXTENSIONS: u32 = 0x821D;

const FOR_COMPUTING: [&CStr; 3] =
    [c"GL_ARB_compute_shader", c"GL_ARB_direct_state_access", c"GL_ARB_shader_subroutine"];

pub const TIMEOUT_EXPIRED: u32 = 0x911B;
pub const TIMEOUT_IGNORED: u64 = u64::MAX;

pub const COPY_READ_BUFFER: u32 = 0x8F36;
pub const COPY_WRITE_BUFFER: u32 = 0x8F37;
pub const PIXEL_PACK_BUFFER: u32 = 0x88EB;
pub const PIXEL_UNPACK_BUFFER: u32 = 0x88EC;
pub const BUFFER_SIZE: u32 = 0x8764;
pub const STREAM_READ: u32 = 0x88E1;
pub const STREAM_COPY: u32 = 0x88E2;
pub const MAP_READ_BIT: u32 = 1;
pub const MAP_WRITE_BIT: u32 = 2;
pub const MAP_INVALIDATE_RANGE_BIT: u32 = 4;

pub const TEXTURE_1D: u32 = 0x0DE0;
pub const TEXTURE_2D: u32 = 0x0DE1;
pub const TEXTURE_3D: u32 = 0x806F;
pub const TEXTURE_1D_ARRAY: u32 = 0x8C18;
pub const TEXTURE_2D_ARRAY: u32 = 0x8C1A;
pub const TEXTURE_BUFFER: u32 = 0x8C2A;
pub const TEXTURE_RECTANGLE: u32 = 0x84F5;
pub const TEXTURE_CUBE_MAP: u32 = 0x8513;
pub const TEXTURE_CUBE_MAP_POSITIVE_X: u32 = 0x8515;
pub const TEXTURE_CUBE_MAP_NEGATIVE_Z: u32 = 0x851A;
pub const TEXTURE_WIDTH: u32 = 0x1000;
pub const TEXTURE_HEIGHT: u32 = 0x1001;
pub const TEXTURE_DEPTH: u32 = 0x8071;
pub const TEXTURE_INTERNAL_FORMAT: u32 = 0x1003;
pub const TEXTURE_MAG_FILTER: u32 = 0x2800;
pub const TEXTURE_MIN_FILTER: u32 = 0x2801;
pub const TEXTURE_BASE_LEVEL: u32 = 0x813C;
pub const TEXTURE_MAX_LEVEL: u32 = 0x813D;
pub const TEXTURE_BUFFER_DATA_STORE_BINDING: u32 = 0x8C2D;
pub const TEXTURE_BUFFER_OFFSET: u32 = 0x919D;

pub const RENDERBUFFER: u32 = 0x8D41;
pub const RENDERBUFFER_WIDTH: u32 = 0x8D42;
pub const RENDERBUFFER_HEIGHT: u32 = 0x8D43;
pub const RENDERBUFFER_INTERNAL_FORMAT: u32 = 0x8D44;
pub const RENDERBUFFER_SAMPLES: u32 = 0x8CAB;
pub const READ_FRAMEBUFFER: u32 = 0x8CA8;
pub const DRAW_FRAMEBUFFER: u32 = 0x8CA9;
pub const FRAMEBUFFER_COMPLETE: u32 = 0x8CD5;
pub const COLOR_ATTACHMENT0: u32 = 0x8CE0;
pub const COLOR_BUFFER_BIT: u32 = 0x4000;
pub const NEAREST: u32 = 0x2600;
const CLAMP_READ_COLOR: u32 = 0x891C;

pub const DEVICE_UUID_EXT: u32 = 0x9597;
pub const DRIVER_UUID_EXT: u32 = 0x9598;
pub const DEDICATED_MEMORY_OBJECT_EXT: u32 = 0x9581;
pub const HANDLE_TYPE_OPAQUE_FD_EXT: u32 = 0x9586;

functions! {
    /// In both OpenGL 3.2 and OpenGL ES 3.1.
    Common: "gl" {
        BindBuffer(u32, u32);
        BindFramebuffer(u32, u32);
        BindRenderbuffer(u32, u32);
        BindTexture(u32, u32);
        BlitFramebuffer(i32, i32, i32, i32, i32, i32, i32, i32, u32, u32);
        BufferData(u32, isize, *const c_void, u32);
        CheckFramebufferStatus(u32) -> u32;
        ClientWaitSync(usize, u32, u64) -> u32;
        CopyBufferSubData(u32, u32, isize, isize, isize);
        DeleteBuffers(i32, *const u32);
        DeleteFramebuffers(i32, *const u32);
        DeleteTextures(i32, *const u32);
        Finish();
        Flush();
        FramebufferRenderbuffer(u32, u32, u32, u32);
        FramebufferTexture2D(u32, u32, u32, u32, i32);
        FramebufferTextureLayer(u32, u32, u32, i32, i32);
        GenBuffers(i32, *mut u32);
        GenFramebuffers(i32, *mut u32);
        GenTextures(i32, *mut u32);
        GetBufferParameteri64v(u32, u32, *mut i64);
        GetError() -> u32;
        GetIntegerv(u32, *mut i32);
        GetRenderbufferParameteriv(u32, u32, *mut i32);
        GetStringi(u32, u32) -> *const c_char;
        GetTexLevelParameteriv(u32, i32, u32, *mut i32);
        GetTexParameteriv(u32, u32, *mut i32);
        IsBuffer(u32) -> u8;
        IsRenderbuffer(u32) -> u8;
        IsSync(usize) -> u8;
        IsTexture(u32) -> u8;
        MapBufferRange(u32, isize, isize, u32) -> *mut c_void;
        PixelStorei(u32, i32);
        ReadPixels(i32, i32, i32, i32, u32, u32, usize);
        TexImage2D(u32, i32, u32, i32, i32, i32, u32, u32, usize);
        TexParameteri(u32, u32, u32);
        TexSubImage2D(u32, i32, i32, i32, i32, i32, u32, u32, usize);
        TexSubImage3D(u32, i32, i32, i32, i32, i32, i32, i32, u32, u32, usize);
        UnmapBuffer(u32) -> u8;
        WaitSync(usize, u32, u64);
    }
}

functions! {
    /// Not in OpenGL ES.
    Desktop: "gl" {
        ClampColor(u32, u32);
        GetTexImage(u32, i32, u32, u32, usize);
        TexSubImage1D(u32, i32, i32, i32, u32, u32, usize);
    }
}

functions! {
    /// `GL_EXT_memory_object_fd`.
    Importing: "gl" {
        BufferStorageMemEXT(u32, isize, u32, u64);
        CreateMemoryObjectsEXT(i32, *mut u32);
        DeleteMemoryObjectsEXT(i32, *const u32);
        GetUnsignedBytei_vEXT(u32, u32, *mut u8);
        GetUnsignedBytevEXT(u32, *mut u8);
        ImportMemoryFdEXT(u32, u64, u32, i32);
        MemoryObjectParameterivEXT(u32, u32, *const i32);
        TexStorageMem2DEXT(u32, i32, u32, i32, i32, u32, u64);
    }
}

functions! {
    /// In OpenGL 4.3 and OpenGL ES 3.2.
    Copying: "gl" {
        CopyImageSubData(u32, u32, i32, i32, i32, i32, u32, u32, i32, i32, i32, i32, i32, i32, i32);
    }
}

/// The link's thread gives one to each job. That thread's context is current, which is all that most calls need to be
/// safe: OpenGL checks names and ranges itself.
#[derive(Clone, Copy)]
pub struct Gl {
    common: Common,
    pub desktop: Option<Desktop>,
    pub importing: Option<Importing>,
    pub copying: Option<Copying>,
    pub computing: Option<Computing>,
    pub exporter: Option<Exporter>,
}

impl Deref for Gl {
    type Target = Common;

    fn deref(&self) -> &Common {
        &self.common
    }
}

impl Gl {
    /// Also sets the context up to move pixels as they are.
    pub(super) fn load(context: &dyn Current) -> Option<Self> {
        let address_of = |name: &CStr| context.address_of(name);
        let desktop = if context.is_embedded() { None } else { Some(Desktop::load(address_of)?) };
        let (common, exporter) = (Common::load(address_of)?, context.exporter());
        let mut gl = Self { common, desktop, importing: None, copying: None, computing: None, exporter };
        gl.copying = Copying::load(address_of).filter(|_| gl.has(c"GL_ARB_copy_image") || gl.has(c"GL_OES_copy_image"));
        gl.computing = Computing::load(address_of).filter(|_| FOR_COMPUTING.iter().all(|name| gl.has(name)));
        gl.importing = Importing::load(address_of).filter(|_| gl.has(c"GL_EXT_memory_object_fd"));
        // SAFETY: the context is current.
        unsafe {
            for alignment in [PACK_ALIGNMENT, UNPACK_ALIGNMENT] {
                (gl.PixelStorei)(alignment, 1);
            }
            if let Some(desktop) = desktop {
                (desktop.ClampColor)(CLAMP_READ_COLOR, 0);
            }
        }
        Some(gl)
    }

    fn has(&self, extension: &CStr) -> bool {
        // SAFETY: the context is current, and each index has a string.
        unsafe {
            let count = answer(|count| (self.GetIntegerv)(NUM_EXTENSIONS, count));
            let mut names = (0..count as u32).map(|index| (self.GetStringi)(EXTENSIONS, index));
            names.any(|name| !name.is_null() && CStr::from_ptr(name) == extension)
        }
    }

    pub fn finish_copies(&self) -> Result<()> {
        // SAFETY: the context is current.
        unsafe { (self.Finish)() };
        self.check(FAILED, "OpenGL could not copy an object; it may have been deleted, redefined or mapped")
    }

    /// Fails with this code if a call has failed since the last check.
    pub fn check(&self, code: cl::cl_int, reason: &'static str) -> Result<()> {
        /// A context has a flag for each kind of error, and a lost one may never clear its own.
        const MOST_FLAGS: usize = 8;
        // SAFETY: the context is current.
        let errors = std::iter::repeat_with(|| unsafe { (self.GetError)() }).take(MOST_FLAGS);
        match errors.take_while(|&error| error != 0).max() {
            None => Ok(()),
            Some(OUT_OF_MEMORY) => fail(cl::CL_OUT_OF_RESOURCES, "OpenGL is out of memory"),
            Some(_) => fail(code, reason),
        }
    }
}

/// What a call writes to its last argument, or zero if it fails.
pub fn answer<T: Default>(ask: impl FnOnce(*mut T)) -> T {
    let mut value = T::default();
    ask(&mut value);
    value
}
