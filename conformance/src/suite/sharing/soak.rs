//! Many rounds of import, use and release, after which nothing may have piled up.

use super::ADD;
use crate::cl::ImageShape;
use crate::cl::sys::*;
use crate::peer::gl::{Flavour, Gl, RGBA8, TEXTURE_2D};
use crate::peer::linux::Fence;
use crate::peer::vulkan::{Action, Vulkan};
use crate::soak::{PHASES, stays_flat};
use crate::{Error, Result, Session, compare};

const OPAQUE: u32 = CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR;

/// Each round imports a buffer, an image and semaphores, and shares a texture of OpenGL if there is any.
pub fn run(s: &Session, rounds: usize) -> Result {
    s.require("cl_khr_external_semaphore_sync_fd")?;
    s.require("__opencl_c_images")?;
    let (vulkan, kernel, rounds) = (Vulkan::open(s)?, s.kernel(ADD, "")?, rounds.div_ceil(PHASES));
    let (mut words, pixels) = (vulkan.buffer(16)?, vulkan.image(4, 4)?);
    vulkan.run(&words, Action::Fill(0))?;
    let opaque = s.device.has("cl_khr_external_semaphore_opaque_fd").then(|| vulkan.semaphore()).transpose()?;
    let gl = match Gl::open(s, Flavour::Egl) {
        Ok(gl) => Some((gl.sharer(s)?, gl.texture(TEXTURE_2D, 1, RGBA8, [4, 4, 1]), gl)),
        Err(Error::Unsupported(_)) => None,
        Err(error) => return Err(error),
    };
    let round = || -> Result {
        let buffer = s.context.import_buffer(OPAQUE, vulkan.descriptor(&words)?, 64)?;
        let image =
            s.context.import_image(OPAQUE, vulkan.descriptor(&pixels)?, &ImageShape::plane(4, 4).description())?;
        let fence = Fence::new()?;
        s.queue.wait_for(&s.context.import_semaphore(CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, Some(fence.descriptor()?))?)?;
        s.queue.acquire(&[&buffer, &image])?;
        s.queue.run(&kernel, 16, &[&buffer, &1u32])?;
        s.queue.copy_buffer_to_image(&buffer, 0, &image, [0; 3], [4, 4, 1])?;
        s.queue.release(&[&buffer, &image])?;
        fence.signal()?;
        if let Some(semaphore) = opaque {
            let descriptor = vulkan.semaphore_descriptor(semaphore)?;
            let semaphore = s.context.import_semaphore(CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, Some(descriptor))?;
            s.queue.signal(&semaphore)?;
            s.queue.wait_for(&semaphore)?;
        }
        if let Some((sharer, name, _)) = &gl {
            let texture = sharer.context.gl_texture(TEXTURE_2D, 0, *name)?;
            sharer.with(&[&texture], |queue| queue.write_image(&texture, [0; 3], [4, 4, 1], &[7u32; 16]))?;
        }
        s.queue.finish()
    };
    stays_flat(|_| (0..rounds).try_for_each(|_| round()))?;
    compare(&vulkan.read(&mut words)?, &[(PHASES * rounds) as u32; 16])
}
