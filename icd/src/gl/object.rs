//! An application's buffers, textures and renderbuffers: what they are, and copies between them and a buffer.
//!
//! Each is bound anew for each use, which shows this context what others have done to it, and is unbound afterwards, so
//! that the application can free it.

use opencl_sys as cl;

use super::calls::*;
use super::format::Format;
use crate::base::error::{OrFail, Result, ensure, fail};

const BAD: i32 = cl::CL_INVALID_GL_OBJECT;

#[derive(Clone, Copy)]
pub enum Name {
    Buffer(u32),
    Renderbuffer(u32),
    Texture { name: u32, target: u32, level: i32 },
}

#[derive(Clone, Copy)]
pub struct Object {
    pub name: Name,
    /// For all but a buffer.
    pub pixels: Option<Pixels>,
    /// For a buffer, or a texture over one.
    range: Option<Range>,
}

#[derive(Clone, Copy)]
pub struct Pixels {
    pub kind: cl::cl_mem_object_type,
    pub format: Format,
    /// As OpenGL counts: the layers of a 1D array are its rows.
    pub(super) size: [i32; 3],
}

#[derive(Clone, Copy)]
struct Range {
    buffer: u32,
    offset: isize,
    bytes: u64,
}

/// What OpenCL calls a texture of this target, and an image made from one.
pub fn texture_kinds(target: u32) -> Result<(cl::cl_gl_object_type, cl::cl_mem_object_type)> {
    Ok(match bound_target(target) {
        TEXTURE_1D => (cl::CL_GL_OBJECT_TEXTURE1D, cl::CL_MEM_OBJECT_IMAGE1D),
        TEXTURE_1D_ARRAY => (cl::CL_GL_OBJECT_TEXTURE1D_ARRAY, cl::CL_MEM_OBJECT_IMAGE1D_ARRAY),
        TEXTURE_BUFFER => (cl::CL_GL_OBJECT_TEXTURE_BUFFER, cl::CL_MEM_OBJECT_IMAGE1D_BUFFER),
        TEXTURE_2D | TEXTURE_RECTANGLE | TEXTURE_CUBE_MAP if target != TEXTURE_CUBE_MAP => {
            (cl::CL_GL_OBJECT_TEXTURE2D, cl::CL_MEM_OBJECT_IMAGE2D)
        }
        TEXTURE_2D_ARRAY => (cl::CL_GL_OBJECT_TEXTURE2D_ARRAY, cl::CL_MEM_OBJECT_IMAGE2D_ARRAY),
        TEXTURE_3D => (cl::CL_GL_OBJECT_TEXTURE3D, cl::CL_MEM_OBJECT_IMAGE3D),
        _ => return fail(cl::CL_INVALID_VALUE, "not a texture target that can be shared"),
    })
}

fn bound_target(target: u32) -> u32 {
    let is_face = (TEXTURE_CUBE_MAP_POSITIVE_X..=TEXTURE_CUBE_MAP_NEGATIVE_Z).contains(&target);
    if is_face { TEXTURE_CUBE_MAP } else { target }
}

/// Runs `work` with an object bound, by one of the `Bind` functions.
pub(super) fn bound<T>(bind: unsafe extern "C" fn(u32, u32), target: u32, name: u32, work: impl FnOnce() -> T) -> T {
    // SAFETY: see `Gl`.
    unsafe { bind(target, name) };
    let result = work();
    // SAFETY: see `Gl`.
    unsafe { bind(target, 0) };
    result
}

/// Runs `work` with a new framebuffer bound, and deletes that afterwards.
fn with_framebuffer(gl: &Gl, target: u32, work: impl FnOnce()) {
    // SAFETY: see `Gl`.
    unsafe {
        let name = answer(|to| (gl.GenFramebuffers)(1, to));
        bound(gl.BindFramebuffer, target, name, work);
        (gl.DeleteFramebuffers)(1, &name);
    }
}

impl Pixels {
    fn new(kind: cl::cl_mem_object_type, internal: i32, size: [i32; 3]) -> Result<Self> {
        ensure(size.iter().all(|&count| count > 0), BAD, "the object, or this level of it, has no pixels")?;
        let format = Format::of(internal as u32);
        let format = format.or_fail(cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "OpenCL has no such format")?;
        Ok(Self { kind, format, size })
    }

    /// Width, height, depth and layers, as an image's description has them.
    pub fn image_sizes(&self) -> [u64; 4] {
        let [width, height, depth] = self.size.map(|count| count as u64);
        [width, height, depth, if self.kind == cl::CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth }]
    }

    fn slice_bytes(&self) -> u64 {
        self.format.bytes * self.size[0] as u64 * self.size[1] as u64
    }

    /// Reads a slice from the framebuffer.
    fn read(&self, gl: &Gl, offset: usize) {
        let ([width, height, _], Format { channels, element, .. }) = (self.size, self.format);
        // SAFETY: a buffer is bound, so the offset is no address.
        unsafe { (gl.ReadPixels)(0, 0, width, height, channels, element, offset) };
    }
}

impl Object {
    pub(super) fn describe(gl: &Gl, name: Name) -> Result<Self> {
        let (pixels, range) = match name {
            Name::Buffer(buffer) => (None, Some(describe_buffer(gl, buffer)?)),
            Name::Renderbuffer(name) => (Some(describe_renderbuffer(gl, name)?), None),
            Name::Texture { name, target, level } => {
                let (_, kind) = texture_kinds(target)?;
                // SAFETY: see `Gl`.
                ensure(unsafe { (gl.IsTexture)(name) } != 0, BAD, "not a texture")?;
                bound(gl.BindTexture, bound_target(target), name, || describe_texture(gl, kind, target, level))?
            }
        };
        Ok(Self { name, pixels, range })
    }

    pub fn bytes(&self) -> u64 {
        let of_pixels = self.pixels.map(|pixels| pixels.slice_bytes() * pixels.size[2] as u64);
        of_pixels.or(self.range.map(|range| range.bytes)).unwrap_or(0)
    }

    /// Copies the object, packed, into a buffer.
    pub(super) fn read(&self, gl: &Gl, buffer: u32, offset: u64) {
        match (self.range, self.pixels) {
            (Some(range), _) => copy(gl, (range.buffer, range.offset), (buffer, offset as isize), self.bytes()),
            (_, Some(pixels)) => {
                bound(gl.BindBuffer, PIXEL_PACK_BUFFER, buffer, || self.read_pixels(gl, pixels, offset as usize));
            }
            _ => {}
        }
    }

    /// The same, with pixels going by way of a buffer of OpenGL's own.
    pub(super) fn read_by_detour(&self, gl: &Gl, buffer: u32, offset: u64) {
        if self.range.is_some() {
            return self.read(gl, buffer, offset);
        }
        // SAFETY: there is no data to read.
        unsafe {
            let between = answer(|to| (gl.GenBuffers)(1, to));
            let allocate = || (gl.BufferData)(PIXEL_PACK_BUFFER, self.bytes() as isize, std::ptr::null(), STREAM_COPY);
            bound(gl.BindBuffer, PIXEL_PACK_BUFFER, between, allocate);
            self.read(gl, between, 0);
            copy(gl, (between, 0), (buffer, offset as isize), self.bytes());
            (gl.DeleteBuffers)(1, &between);
        }
    }

    pub(super) fn write(&self, gl: &Gl, buffer: u32, offset: u64) {
        match (self.range, self.pixels) {
            (Some(range), _) => copy(gl, (buffer, offset as isize), (range.buffer, range.offset), self.bytes()),
            (_, Some(pixels)) => {
                bound(gl.BindBuffer, PIXEL_UNPACK_BUFFER, buffer, || self.write_pixels(gl, pixels, offset as usize));
            }
            _ => {}
        }
    }

    /// A texture is read through a framebuffer if it can be. NVIDIA's driver has lost what this context wrote to one
    /// that the application only later gave its first framebuffer. It also waits for the GPU at each read, so a texture
    /// of several slices is only attached, and then read in one piece.
    fn read_pixels(&self, gl: &Gl, pixels: Pixels, offset: usize) {
        let Format { channels, element, .. } = pixels.format;
        let is_line = [cl::CL_MEM_OBJECT_IMAGE1D, cl::CL_MEM_OBJECT_IMAGE1D_ARRAY].contains(&pixels.kind);
        // SAFETY: a buffer is bound, so offsets are no addresses.
        with_framebuffer(gl, READ_FRAMEBUFFER, || unsafe {
            if let (Name::Texture { name, target, level }, Some(desktop)) = (self.name, gl.desktop)
                && (is_line || !self.attach(gl, 0) || pixels.size[2] > 1)
            {
                let read = || (desktop.GetTexImage)(target, level, channels, element, offset);
                return bound(gl.BindTexture, bound_target(target), name, read);
            }
            for slice in 0..pixels.size[2] {
                // A read from an incomplete framebuffer fails by itself.
                self.attach(gl, slice);
                pixels.read(gl, offset + slice as usize * pixels.slice_bytes() as usize);
            }
        });
    }

    /// Attaches a slice to the framebuffer for reading. Returns whether that is then complete.
    fn attach(&self, gl: &Gl, slice: i32) -> bool {
        // SAFETY: see `Gl`.
        unsafe {
            match self.name {
                Name::Texture { name, target: TEXTURE_3D | TEXTURE_2D_ARRAY, level } => {
                    (gl.FramebufferTextureLayer)(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, name, level, slice);
                }
                Name::Texture { name, target, level } => {
                    (gl.FramebufferTexture2D)(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, target, name, level);
                }
                Name::Renderbuffer(name) => {
                    (gl.FramebufferRenderbuffer)(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, name);
                }
                Name::Buffer(_) => {}
            }
            (gl.CheckFramebufferStatus)(READ_FRAMEBUFFER) == FRAMEBUFFER_COMPLETE
        }
    }

    fn write_pixels(&self, gl: &Gl, pixels: Pixels, offset: usize) {
        let ([width, height, depth], Format { internal, channels, element, .. }) = (pixels.size, pixels.format);
        // SAFETY: a buffer is bound, so offsets are no addresses.
        unsafe {
            match self.name {
                Name::Texture { name, target, level } => {
                    bound(gl.BindTexture, bound_target(target), name, || match (target, gl.desktop) {
                        (TEXTURE_1D, Some(desktop)) => {
                            (desktop.TexSubImage1D)(target, level, 0, width, channels, element, offset);
                        }
                        (TEXTURE_3D | TEXTURE_2D_ARRAY, _) => {
                            (gl.TexSubImage3D)(target, level, 0, 0, 0, width, height, depth, channels, element, offset);
                        }
                        _ => (gl.TexSubImage2D)(target, level, 0, 0, width, height, channels, element, offset),
                    });
                }
                // Only a blit can write a renderbuffer.
                Name::Renderbuffer(name) => {
                    let texture = answer(|to| (gl.GenTextures)(1, to));
                    bound(gl.BindTexture, TEXTURE_2D, texture, || {
                        (gl.TexImage2D)(TEXTURE_2D, 0, internal, width, height, 0, channels, element, offset);
                    });
                    let blit = || {
                        (gl.FramebufferTexture2D)(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0);
                        (gl.FramebufferRenderbuffer)(DRAW_FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, name);
                        (gl.BlitFramebuffer)(0, 0, width, height, 0, 0, width, height, COLOR_BUFFER_BIT, NEAREST);
                    };
                    with_framebuffer(gl, READ_FRAMEBUFFER, || with_framebuffer(gl, DRAW_FRAMEBUFFER, blit));
                    (gl.DeleteTextures)(1, &texture);
                }
                Name::Buffer(_) => {}
            }
        }
    }
}

/// Between two buffers, each given with an offset.
fn copy(gl: &Gl, from: (u32, isize), to: (u32, isize), bytes: u64) {
    // SAFETY: see `Gl`.
    let copy = || unsafe { (gl.CopyBufferSubData)(COPY_READ_BUFFER, COPY_WRITE_BUFFER, from.1, to.1, bytes as isize) };
    bound(gl.BindBuffer, COPY_READ_BUFFER, from.0, || bound(gl.BindBuffer, COPY_WRITE_BUFFER, to.0, copy));
}

fn describe_buffer(gl: &Gl, buffer: u32) -> Result<Range> {
    // SAFETY: see `Gl`.
    unsafe {
        ensure((gl.IsBuffer)(buffer) != 0, BAD, "not a buffer")?;
        let ask = || answer(|to| (gl.GetBufferParameteri64v)(COPY_READ_BUFFER, BUFFER_SIZE, to));
        let bytes = bound(gl.BindBuffer, COPY_READ_BUFFER, buffer, ask);
        ensure(bytes > 0, BAD, "the buffer has no data store")?;
        Ok(Range { buffer, offset: 0, bytes: bytes as u64 })
    }
}

fn describe_renderbuffer(gl: &Gl, name: u32) -> Result<Pixels> {
    let names = [RENDERBUFFER_WIDTH, RENDERBUFFER_HEIGHT, RENDERBUFFER_INTERNAL_FORMAT, RENDERBUFFER_SAMPLES];
    // SAFETY: see `Gl`.
    let [width, height, internal, samples] = unsafe {
        ensure((gl.IsRenderbuffer)(name) != 0, BAD, "not a renderbuffer")?;
        let ask = |name| answer(|to| (gl.GetRenderbufferParameteriv)(RENDERBUFFER, name, to));
        bound(gl.BindRenderbuffer, RENDERBUFFER, name, || names.map(ask))
    };
    ensure(samples == 0, cl::CL_INVALID_OPERATION, "the renderbuffer is multisampled")?;
    Pixels::new(cl::CL_MEM_OBJECT_IMAGE2D, internal, [width, height, 1])
}

/// Of the texture that has just been bound.
fn describe_texture(
    gl: &Gl,
    kind: cl::cl_mem_object_type,
    target: u32,
    level: i32,
) -> Result<(Option<Pixels>, Option<Range>)> {
    gl.check(BAD, "the texture has another target")?;
    // SAFETY: see `Gl`.
    let ask = |level, name| answer(|to| unsafe { (gl.GetTexLevelParameteriv)(target, level, name, to) });
    let size_at = |level| [TEXTURE_WIDTH, TEXTURE_HEIGHT, TEXTURE_DEPTH].map(|name| ask(level, name));
    let mut levels = 0..=0;
    if target != TEXTURE_BUFFER && target != TEXTURE_RECTANGLE {
        // SAFETY: see `Gl`.
        let parameter = |name| answer(|to| unsafe { (gl.GetTexParameteriv)(bound_target(target), name, to) });
        let [base, last] = [TEXTURE_BASE_LEVEL, TEXTURE_MAX_LEVEL].map(parameter);
        let halved = if target == TEXTURE_3D { 3 } else { 2 - usize::from(target == TEXTURE_1D_ARRAY) };
        let longest = size_at(base)[..halved].iter().fold(1, |longest, &side| side.max(longest));
        levels = if gl.desktop.is_some() { base } else { 0 }..=last.min(base + longest.ilog2() as i32);
    }
    ensure(levels.contains(&level), cl::CL_INVALID_MIP_LEVEL, "the texture has no such level")?;
    let internal = ask(level, TEXTURE_INTERNAL_FORMAT);
    if target != TEXTURE_BUFFER {
        return Ok((Some(Pixels::new(kind, internal, size_at(level))?), None));
    }
    let whole = describe_buffer(gl, ask(0, TEXTURE_BUFFER_DATA_STORE_BINDING) as u32)?;
    let range = Range { offset: ask(0, TEXTURE_BUFFER_OFFSET) as isize, ..whole };
    Ok((Some(Pixels::new(kind, internal, [ask(0, TEXTURE_WIDTH), 1, 1])?), Some(range)))
}
