//! A frame's way from another API to a kernel and back. That API fills one image, the kernel inverts it into another,
//! and the API reads the start of the result.

use super::{Bench, Rows};
use crate::cl::sys::*;
use crate::cl::{ImageShape, Range};
use crate::peer::INVERT;
use crate::peer::gl::{Flavour, Gl, RGBA8, TEXTURE_2D};
use crate::peer::vulkan::{Action, Vulkan};
use crate::{Result, compare, ensure_eq};

pub fn register(rows: &mut Rows) {
    rows.add("sharing/vulkan-frame", vulkan_frame);
    rows.add("sharing/gl-frame", gl_frame);
}

fn frame_size(b: &Bench) -> [usize; 2] {
    b.size([3840, 2160], [640, 360])
}

fn colour(b: &Bench) -> u32 {
    b.runs().wrapping_mul(0x9e37_79b9)
}

fn vulkan_frame(b: &Bench) -> Result {
    b.require("cl_khr_external_semaphore_opaque_fd")?;
    let (vulkan, kernel, [width, height]) = (Vulkan::open(b)?, b.kernel(INVERT, "")?, frame_size(b));
    let (source, mut target) = (vulkan.image(width, height)?, vulkan.image(width, height)?);
    let description = ImageShape::plane(width, height).description();
    let import = |shared| {
        b.context.import_image(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, vulkan.descriptor(shared)?, &description)
    };
    let (from, to, there, back) = (import(&source)?, import(&target)?, vulkan.semaphore()?, vulkan.semaphore()?);
    let import = |semaphore| {
        b.context.import_semaphore(CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, Some(vulkan.semaphore_descriptor(semaphore)?))
    };
    let (drawn, inverted) = (import(there)?, import(back)?);
    kernel.set_args(&[&from, &to])?;
    b.measure(|| {
        vulkan.submit(&[], &source, Action::Fill(colour(b)), &[there])?;
        b.queue.wait_for(&drawn)?;
        b.queue.acquire(&[&from, &to])?;
        b.queue.launch(&kernel, Range::new(&[width, height]))?;
        b.queue.release(&[&from, &to])?;
        b.queue.signal(&inverted)?;
        b.queue.flush()?;
        vulkan.submit(&[back], &target, Action::Download(1), &[])?;
        vulkan.finish()?;
        ensure_eq!(target.staged()[0], !colour(b));
        Ok(())
    })?;
    b.queue.finish()?;
    compare(&vulkan.read(&mut target)?, &vec![!colour(b); width * height])
}

fn gl_frame(b: &Bench) -> Result {
    let (gl, [width, height]) = (Gl::open(b, Flavour::Egl)?, frame_size(b));
    let (sharer, names) = (gl.sharer(b)?, [(); 2].map(|()| gl.texture(TEXTURE_2D, 1, RGBA8, [width, height, 1])));
    gl.framebuffer(TEXTURE_2D, names[1], 0, 0);
    // A device for computing takes longer to clear a frame than to share it.
    gl.painter()?;
    let share = |name| sharer.context.gl_texture(TEXTURE_2D, 0, name);
    let (from, to, kernel) = (share(names[0])?, share(names[1])?, sharer.context.build(INVERT, "")?.kernel("k")?);
    kernel.set_args(&[&from, &to])?;
    b.measure(|| {
        gl.paint(names[0], [width, height], colour(b));
        sharer.with(&[&from, &to], |queue| queue.launch(&kernel, Range::new(&[width, height])))?;
        sharer.queue.finish()?;
        compare(&gl.read_pixels(1, 1)?, &[!colour(b)])
    })?;
    compare(&gl.read_pixels(width, height)?, &vec![!colour(b); width * height])
}
