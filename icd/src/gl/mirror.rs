//! A texture of OpenGL over an image of the device, so that one copy takes an application's object there or back.

use std::sync::Arc;

use scoria_vulkan::external::{Exported, Handover};

use super::FAILED;
use super::calls::*;
use super::import::Import;
use super::object::{Name, Object, Pixels, bound};
use super::shader::{Programs, Shader};
use super::thread::Thread;
use crate::base::error::{OrFail, Result};

pub struct Mirror {
    thread: Arc<Thread>,
    pub(super) pair: Pair,
    _import: Import,
}

/// An application's object and its mirror.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    object: Name,
    pixels: Pixels,
    texture: u32,
    shader: Option<Shader>,
}

impl Mirror {
    /// Fails for an object that OpenGL does not copy as it is, such as an incomplete texture.
    pub(super) fn new(
        thread: &Arc<Thread>,
        object: Object,
        memory: Exported,
        programs: Option<Arc<Programs>>,
    ) -> Result<Self> {
        let pixels = object.pixels.or_fail(FAILED, "a buffer has no mirror")?;
        let import = Import::new(thread, memory)?;
        let (calls, memory) = (import.calls, import.name);
        let pair = thread.run(move |gl| {
            let shader = programs.and_then(|programs| programs.for_texels_of(gl, pixels.format.bytes));
            // SAFETY: see `Gl`.
            let texture = answer(|to| unsafe { (gl.GenTextures)(1, to) });
            Ok(Pair { object: object.name, pixels, texture, shader })
        })?;
        let mirror = Self { thread: thread.clone(), pair, _import: import };
        let ([width, height, _], internal) = (pixels.size, pixels.format.as_stored());
        // SAFETY: the image has this size and format, and starts its memory.
        thread.run(move |gl| unsafe {
            bound(gl.BindTexture, TEXTURE_2D, pair.texture, || {
                (calls.TexStorageMem2DEXT)(TEXTURE_2D, 1, internal, width, height, memory, 0);
                // With any other filter, a texture of integers is incomplete.
                for filter in [TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER] {
                    (gl.TexParameteri)(TEXTURE_2D, filter, NEAREST);
                }
            });
            pair.copy_plainly(gl, Handover::Acquire);
            gl.finish_copies()
        })?;
        Ok(mirror)
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let texture = self.pair.texture;
        // SAFETY: see `Gl`.
        self.thread.post(move |gl| unsafe { (gl.DeleteTextures)(1, &texture) });
    }
}

impl Pair {
    /// The shader, if it can copy the object as that is now, with the object's name and level.
    pub fn by_shader(&self) -> Option<(Shader, (u32, i32))> {
        let Name::Texture { name, target: TEXTURE_2D, level } = self.object else { return None };
        Some((self.shader.filter(|shader| shader.reaches(name, level, self.pixels))?, (name, level)))
    }

    pub fn copy(&self, gl: &Gl, handover: Handover) {
        let Some((shader, object)) = self.by_shader() else { return self.copy_plainly(gl, handover) };
        shader.copy(in_order(handover, [object, (self.texture, 0)]), self.pixels);
    }

    fn copy_plainly(&self, gl: &Gl, handover: Handover) {
        let object = match self.object {
            Name::Texture { name, target: face @ TEXTURE_CUBE_MAP_POSITIVE_X..=TEXTURE_CUBE_MAP_NEGATIVE_Z, level } => {
                (name, TEXTURE_CUBE_MAP, level, (face - TEXTURE_CUBE_MAP_POSITIVE_X) as i32)
            }
            Name::Texture { name, target, level } => (name, target, level, 0),
            Name::Renderbuffer(name) => (name, RENDERBUFFER, 0, 0),
            Name::Buffer(_) => return,
        };
        let ([from, to], [width, height, _]) =
            (in_order(handover, [object, (self.texture, TEXTURE_2D, 0, 0)]), self.pixels.size);
        let Some(Copying { CopyImageSubData: copy }) = gl.copying else { return };
        // SAFETY: see `Gl`.
        unsafe { copy(from.0, from.1, from.2, 0, 0, from.3, to.0, to.1, to.2, 0, 0, to.3, width, height, 1) };
    }
}

/// The source and then the destination.
fn in_order<T>(handover: Handover, [object, mirror]: [T; 2]) -> [T; 2] {
    if handover == Handover::Acquire { [object, mirror] } else { [mirror, object] }
}
