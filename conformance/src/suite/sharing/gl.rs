//! `cl_khr_gl_sharing` and `cl_khr_gl_event`.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{ADD, added};
use crate::cl::sys::*;
use crate::cl::{Context, Range, query};
use crate::peer::gl::*;
use crate::peer::{INVERT, inverted};
use crate::suite::{Suite, inner};
use crate::{Result, Session, call, compare, ensure, ensure_eq, ensure_refused, gl, random, require};

pub fn register(suite: &mut Suite) {
    for (name, flavour) in [("egl", Flavour::Egl), ("es", Flavour::Embedded), ("glx", Flavour::Glx)] {
        add_for_each_way(suite, &format!("{name}/objects"), move |s| {
            let gl = Gl::open(s, flavour)?;
            let sharer = gl.sharer(s)?;
            [buffers, textures, renderbuffer].into_iter().try_for_each(|test| test(s, &gl, &sharer))
        });
        suite.add(format!("sharing/gl/{name}/contexts"), move |s| contexts(s, flavour));
        suite.add(format!("sharing/gl/{name}/exported_buffer"), move |s| exported_buffer(s, flavour));
    }
    add_for_each_way(suite, "state_stays", state_stays);
    add_for_each_way(suite, "programs_stay", programs_stay);
    add_for_each_way(suite, "unusual_textures", unusual_textures);
    add_for_each_way(suite, "from_another_thread", from_another_thread);
    add_for_each_way(suite, "refusals", refusals);
}

/// Adds a test, and the same with the quirks by which NVIDIA's images are copied. Lavapipe can do that too.
fn add_for_each_way(suite: &mut Suite, name: &str, test: impl Fn(&Session) -> Result + Copy + 'static) {
    suite.add(format!("sharing/gl/{name}"), test);
    let name = format!("sharing/gl/mirrored/{name}");
    suite.add(name.clone(), move |s| {
        if inner::is_this_process() {
            return test(s);
        }
        let is_possible = s.is_scoria() && !s.device.is_gpu() && Gl::open(s, Flavour::Egl)?.runs_on(s)?;
        require(is_possible, "lavapipe, and the OpenGL of the same Mesa")?;
        inner::run(s, &name, &[("SCORIA_QUIRKS", "gl_needs_no_semaphores,gl_moves_pixels_slowly".as_ref())]).map(drop)
    });
}

/// The words of a buffer that is large enough to be exported.
const MANY_WORDS: usize = 300_007;

/// No call waits, since each API follows the other on the same thread.
fn buffers(s: &Session, gl: &Gl, sharer: &Sharer) -> Result {
    let kernel = sharer.context.build(ADD, "")?.kernel("k")?;
    for count in [1003, MANY_WORDS] {
        let mut words = random::bits(&mut s.rng(), count);
        let name = gl.buffer(&words);
        let buffer = sharer.context.gl_buffer(CL_MEM_READ_WRITE, name)?;
        ensure_eq!(buffer.size()?, 4 * count);
        for round in 0..3 {
            let first = sharer.with(&[&buffer], |queue| {
                queue.run(&kernel, count, &[&buffer, &1u32])?;
                Ok(queue.read::<u32>(&buffer)?[0])
            })?;
            words = added(&words, 1);
            ensure_eq!(first, words[0]);
            compare(&gl.read_buffer(name, count)?, &words)?;
            words[0] = round;
            // SAFETY: that is the function's type, and there is such a word.
            unsafe { gl!(gl, glBufferSubData(ARRAY_BUFFER, 0usize, 4usize, words.as_ptr())) };
        }
    }
    Ok(())
}

/// OpenGL reads a kernel's result before the release, which shows that there is no copy.
fn exported_buffer(s: &Session, flavour: Flavour) -> Result {
    s.require("scoria")?;
    s.require("cl_khr_external_memory_dma_buf")?;
    let (gl, words) = (Gl::open(s, flavour)?, random::bits(&mut s.rng(), MANY_WORDS));
    require(gl.exports(gl.buffer(&words)) && gl.runs_on(s)?, "an OpenGL on this device that exports its buffers")?;
    let (sharer, name) = (gl.sharer(s)?, gl.buffer(&words));
    let (buffer, kernel) = (sharer.context.gl_buffer(0, name)?, sharer.context.build(ADD, "")?.kernel("k")?);
    ensure_refused!(sharer.queue.acquire(&[&buffer]), CL_INVALID_MEM_OBJECT);
    sharer.with(&[&buffer], |queue| {
        queue.run(&kernel, MANY_WORDS, &[&buffer, &7u32])?;
        queue.finish()?;
        compare(&gl.read_buffer(name, MANY_WORDS)?, &added(&words, 7))
    })
}

/// The second level of each kind.
fn textures(s: &Session, gl: &Gl, sharer: &Sharer) -> Result {
    for (target, whole, size) in [
        (TEXTURE_2D, [75, 40, 1], [37, 20, 1]),
        (TEXTURE_2D_ARRAY, [18, 10, 3], [9, 5, 3]),
        (TEXTURE_3D, [18, 10, 8], [9, 5, 4]),
    ] {
        let (name, pixels) = (gl.texture(target, 2, RGBA8, whole), random::bits(&mut s.rng(), size.iter().product()));
        gl.write_texture(target, 1, size, &pixels);
        let (image, mut read) = (sharer.context.gl_texture(target, 1, name)?, vec![0u32; pixels.len()]);
        sharer.with(&[&image], |queue| {
            queue.read_image(&image, [0; 3], size, &mut read)?;
            queue.write_image(&image, [0; 3], size, &inverted(&pixels))
        })?;
        compare(&read, &pixels)?;
        for (slice, expected) in inverted(&pixels).chunks(size[0] * size[1]).enumerate() {
            gl.framebuffer(target, name, 1, slice);
            compare(&gl.read_pixels(size[0], size[1])?, expected)?;
        }
        let (mut kind, mut found) = (0, 0);
        // SAFETY: both answers have a place.
        unsafe { call!(clGetGLObjectInfo(image.raw(), &mut kind, &mut found)) }?;
        ensure_eq!((kind == CL_GL_OBJECT_TEXTURE3D, found), (target == TEXTURE_3D, name));
    }
    Ok(())
}

fn renderbuffer(_: &Session, gl: &Gl, sharer: &Sharer) -> Result {
    let (kernel, [width, height]) = (sharer.context.build(INVERT, "")?.kernel("k")?, [33, 17]);
    let names = [(); 2].map(|()| gl.renderbuffer(0, width, height));
    let [source, target] = names.map(|name| gl.framebuffer(RENDERBUFFER, name, 0, 0));
    let (from, to) = (sharer.context.gl_renderbuffer(names[0])?, sharer.context.gl_renderbuffer(names[1])?);
    for pixel in [0x1020_3040, 0xf0e0_d0c0] {
        gl.select(source);
        gl.clear(pixel);
        sharer.with(&[&from, &to], |queue| queue.run(&kernel, Range::new(&[width, height]), &[&from, &to]))?;
        gl.select(target);
        compare(&gl.read_pixels(width, height)?, &vec![!pixel; width * height])?;
    }
    Ok(())
}

fn contexts(s: &Session, flavour: Flavour) -> Result {
    type Get = unsafe extern "C" fn(*const isize, u32, usize, *mut c_void, *mut usize) -> i32;
    let gl = Gl::open(s, flavour)?;
    let [platform, display, context] = gl.properties(s)?;
    let list = [&platform[..], &display, &context, &[0]].concat();
    // SAFETY: that is the function's type, and the list is terminated.
    let devices: Vec<usize> = unsafe {
        let get: Get = s.device.platform()?.function("clGetGLContextInfoKHR")?;
        query("clGetGLContextInfoKHR", |room, value, size| {
            get(list.as_ptr(), CL_DEVICES_FOR_GL_CONTEXT_KHR, room, value, size)
        })
    }?;
    ensure!(devices.contains(&(s.device.raw() as usize)));

    s.require("scoria")?;
    // SAFETY: the display is valid, and the window system judges contexts.
    let make = |properties: &[[isize; 2]]| unsafe { Context::with_properties(&[s.device], properties, null_mut()) };
    let nothing = [CL_GL_CONTEXT_KHR, list.as_ptr() as isize];
    ensure_refused!(make(&[platform, display, nothing]), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    ensure_refused!(make(&[platform, context]), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    ensure_refused!(make(&[platform, display, context, [CL_WGL_HDC_KHR, 1]]), CL_INVALID_OPERATION);
    ensure_refused!(make(&[platform, display, context, [CL_CONTEXT_INTEROP_USER_SYNC, 1]]), CL_INVALID_PROPERTY);

    // OpenCL's objects may outlive OpenGL's context and display.
    let sharer = gl.sharer(s)?;
    let buffer = sharer.context.gl_buffer(CL_MEM_READ_ONLY, gl.buffer(&[5]))?;
    let read = sharer.with(&[&buffer], |queue| queue.read::<u32>(&buffer))?;
    drop(gl);
    compare(&read, &[5])
}

fn state_stays(s: &Session) -> Result {
    /// The bindings of 2D textures, array buffers, pixel buffers and framebuffers, and the rows' alignment.
    const NAMES: [u32; 7] = [0x8069, 0x8894, 0x88ED, 0x88EF, 0x8CA6, 0x8CAA, 0x0CF5];
    const UNPACK_ROW_LENGTH: u32 = 0x0CF2;
    let gl = Gl::open(s, Flavour::Egl)?;
    let (sharer, name) = (gl.sharer(s)?, gl.texture(TEXTURE_2D, 1, RGBA8, [3, 2, 1]));
    gl.texture(TEXTURE_2D, 1, RGBA8, [1; 3]);
    gl.framebuffer(TEXTURE_2D, name, 0, 0);
    // SAFETY: those are the functions' types.
    let state = || unsafe {
        gl!(gl, glPixelStorei(UNPACK_ROW_LENGTH, 100i32));
        NAMES.map(|name| {
            let mut value = -1i32;
            gl!(gl, glGetIntegerv(name, &raw mut value));
            value
        })
    };
    let (before, image) = (state(), sharer.context.gl_texture(TEXTURE_2D, 0, name)?);
    sharer.with(&[&image], |queue| queue.write_image(&image, [0; 3], [3, 2, 1], &[1u32, 2, 3, 4, 5, 6]))?;
    ensure_eq!(state(), before);
    compare(&gl.read_pixels(3, 2)?, &[1, 2, 3, 4, 5, 6])
}

/// The program in use and the image units stay, and so does an error that the application has not read.
fn programs_stay(s: &Session) -> Result {
    const CURRENT_PROGRAM: u32 = 0x8B8D;
    /// The name, level, access and format.
    const IMAGE_BINDING: [u32; 4] = [0x8F3A, 0x8F3B, 0x8F3E, 0x906E];
    let (gl, size) = (Gl::open(s, Flavour::Egl)?, [70, 9, 1]);
    let (sharer, name, painter) = (gl.sharer(s)?, gl.texture(TEXTURE_2D, 1, RGBA8, size), gl.painter()?);
    let (image, mut read) = (sharer.context.gl_texture(TEXTURE_2D, 0, name)?, vec![0u32; size[0] * size[1]]);
    gl.framebuffer(TEXTURE_2D, name, 0, 0);
    // SAFETY: those are the functions' types.
    let state = || unsafe {
        let (mut program, mut units) = (0i32, [[0i32; 4]; 2]);
        gl!(gl, glGetIntegerv(CURRENT_PROGRAM, &raw mut program));
        for (unit, values) in (0u32..).zip(&mut units) {
            IMAGE_BINDING.into_iter().zip(values).for_each(|(name, to)| gl!(gl, glGetIntegeri_v(name, unit, to)));
        }
        (program, units)
    };
    for pixel in [0x0a0b_0c0d, 0x1a1b_1c1d, 0x2a2b_2c2d] {
        gl.paint(name, [size[0], size[1]], pixel);
        let before = state();
        // SAFETY: that is the function's type.
        unsafe { gl!(gl, glEnable(0u32)) };
        sharer.with(&[&image], |queue| {
            queue.read_image(&image, [0; 3], size, &mut read)?;
            queue.write_image(&image, [0; 3], size, &inverted(&read))
        })?;
        ensure!(gl.check().is_err(), "the application's error was taken");
        ensure_eq!(state(), before);
        compare(&gl.read_pixels(size[0], size[1])?, &vec![!pixel; read.len()])?;
        if pixel == 0x0a0b_0c0d {
            // SAFETY: that is the function's type. The program lasts for as long as it is in use.
            unsafe { gl!(gl, glDeleteProgram(painter)) };
        }
    }
    Ok(())
}

/// Those that a shader, or any copy between images, would pass over.
fn unusual_textures(s: &Session) -> Result {
    const MIN_FILTER: u32 = 0x2801;
    const LINEAR: u32 = 0x2601;
    const WITH_MIPMAPS: u32 = 0x2702;
    const SRGB8_ALPHA8: u32 = 0x8C43;
    let (gl, size) = (Gl::open(s, Flavour::Egl)?, [21, 13, 1]);
    let sharer = gl.sharer(s)?;
    for (internal, filter) in [(RGBA8, LINEAR), (RGBA8, WITH_MIPMAPS), (RGBA, LINEAR), (SRGB8_ALPHA8, LINEAR)] {
        let (name, pixels) = (gl.generate("glGenTextures"), random::bits(&mut s.rng(), size[0] * size[1]));
        let [width, height, _] = size.map(|count| count as i32);
        // SAFETY: those are the functions' types, and there are so many pixels.
        unsafe {
            gl!(gl, glBindTexture(TEXTURE_2D, name));
            gl!(gl, glTexImage2D(TEXTURE_2D, 0, internal, width, height, 0, RGBA, UNSIGNED_BYTE, pixels.as_ptr()));
            gl!(gl, glTexParameteri(TEXTURE_2D, MIN_FILTER, filter));
        }
        let image = sharer.context.gl_texture_for(CL_MEM_READ_ONLY, TEXTURE_2D, 0, name)?;
        let mut read = vec![0u32; pixels.len()];
        sharer.with(&[&image], |queue| {
            queue.read_image(&image, [0; 3], size, &mut read)?;
            queue.write_image(&image, [0; 3], size, &inverted(&pixels))
        })?;
        gl.framebuffer(TEXTURE_2D, name, 0, 0);
        let results = [read, gl.read_pixels(size[0], size[1])?].concat();
        compare(&results, &[&pixels[..], &inverted(&pixels)].concat())
            .map_err(|error| error.during(format!("format {internal:#x}, filter {filter:#x}")))?;
    }
    Ok(())
}

/// A thread with no context of OpenGL follows it by an event, and is held by a user event without blocking.
fn from_another_thread(s: &Session) -> Result {
    const GPU_COMMANDS_COMPLETE: u32 = 0x9117;
    s.require("cl_khr_gl_event")?;
    let gl = Gl::open(s, Flavour::Egl)?;
    let (sharer, name) = (gl.sharer(s)?, gl.texture(TEXTURE_2D, 1, RGBA8, [512, 512, 1]));
    let (image, gate) = (sharer.context.gl_texture(TEXTURE_2D, 0, name)?, sharer.context.user_event()?);
    gl.framebuffer(TEXTURE_2D, name, 0, 0);
    gl.clear(0x0102_0304);
    // SAFETY: those are the functions' types.
    let drawn = unsafe {
        let sync = gl!(gl, glFenceSync(GPU_COMMANDS_COMPLETE, 0u32) -> usize);
        let drawn = sharer.context.gl_event(sync)?;
        gl!(gl, glDeleteSync(sync));
        drawn
    };
    ensure_eq!(drawn.info::<u32>(CL_EVENT_COMMAND_TYPE)?, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR);
    ensure_refused!(drawn.set_status(CL_COMPLETE), CL_INVALID_EVENT);
    let work = || {
        sharer.queue.after(&[&drawn, &gate], |q| q.acquire_gl(&[&image]))?;
        sharer.queue.fill_image(&image, [1.0f32; 4], [0; 3], [1; 3])?;
        sharer.queue.release_gl(&[&image])?;
        gate.set_status(CL_COMPLETE)?;
        sharer.queue.finish()
    };
    std::thread::scope(|scope| scope.spawn(work).join().expect("the thread does not panic"))?;
    compare(&gl.read_pixels(2, 1)?, &[u32::MAX, 0x0102_0304])
}

fn refusals(s: &Session) -> Result {
    const RGB5_A1: u32 = 0x8057;
    s.require("scoria")?;
    let gl = Gl::open(s, Flavour::Egl)?;
    let Sharer { context, queue } = &gl.sharer(s)?;
    let (buffer, texture) = (gl.buffer(&[1, 2]), gl.texture(TEXTURE_2D, 2, RGBA8, [8, 8, 1]));
    ensure_refused!(s.context.gl_buffer(0, buffer), CL_INVALID_CONTEXT);
    ensure_refused!(context.gl_buffer(CL_MEM_ALLOC_HOST_PTR, buffer), CL_INVALID_VALUE);
    ensure_refused!(context.gl_buffer(0, 999), CL_INVALID_GL_OBJECT);
    ensure_refused!(context.gl_buffer(0, gl.buffer(&[])), CL_INVALID_GL_OBJECT);
    ensure_refused!(context.gl_texture(ARRAY_BUFFER, 0, texture), CL_INVALID_VALUE);
    ensure_refused!(context.gl_texture(TEXTURE_1D, 0, texture), CL_INVALID_GL_OBJECT);
    ensure_refused!(context.gl_texture(TEXTURE_2D, 0, 999), CL_INVALID_GL_OBJECT);
    ensure_refused!(context.gl_texture(TEXTURE_2D, -1, texture), CL_INVALID_MIP_LEVEL);
    ensure_refused!(context.gl_texture(TEXTURE_2D, 4, texture), CL_INVALID_MIP_LEVEL);
    let packed = gl.texture(TEXTURE_2D, 1, RGB5_A1, [8, 8, 1]);
    ensure_refused!(context.gl_texture(TEXTURE_2D, 0, packed), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    ensure_refused!(context.gl_renderbuffer(999), CL_INVALID_GL_OBJECT);
    ensure_refused!(context.gl_renderbuffer(gl.renderbuffer(4, 8, 8)), CL_INVALID_OPERATION);
    ensure_refused!(context.gl_event(8), CL_INVALID_GL_OBJECT);
    ensure_refused!(queue.acquire_gl(&[&context.buffer(0, 4)?]), CL_INVALID_GL_OBJECT);

    let shared = context.gl_buffer(0, buffer)?;
    ensure_refused!(s.queue.acquire_gl(&[&shared]), CL_INVALID_CONTEXT);
    // SAFETY: that is the function's type.
    unsafe { gl!(gl, glDeleteBuffers(1i32, &raw const buffer)) };
    ensure_refused!(queue.acquire_gl(&[&shared]), CL_OUT_OF_RESOURCES);
    let shared = context.gl_texture(TEXTURE_2D, 0, texture)?;
    queue.acquire_gl(&[&shared])?;
    queue.release_gl(&[&shared])?;
    // SAFETY: that is the function's type.
    unsafe { gl!(gl, glDeleteTextures(1i32, &raw const texture)) };
    ensure_refused!(queue.acquire_gl(&[&shared]), CL_OUT_OF_RESOURCES);
    gl.check()
}
