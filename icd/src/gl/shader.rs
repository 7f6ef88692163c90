//! Copying a texture with a compute shader, in any context of the share group.
//!
//! The application's own context saves the device two changes of context. Its errors are the application's to read, so
//! everything that could cause one is ruled out first, and what is bound is put back.

use std::ffi::CString;
use std::sync::OnceLock;

use super::calls::*;
use super::library::functions;
use super::object::Pixels;

const COMPUTE_SHADER: u32 = 0x91B9;
/// Vertex, the two of tessellation, geometry, fragment and compute.
const STAGES: [u32; 6] = [0x8B31, 0x8E88, 0x8E87, 0x8DD9, 0x8B30, COMPUTE_SHADER];
const CURRENT_PROGRAM: u32 = 0x8B8D;
const PROGRAM_PIPELINE_BINDING: u32 = 0x825A;
const TRANSFORM_FEEDBACK_ACTIVE: u32 = 0x8E24;
const DELETE_STATUS: u32 = 0x8B80;
const LINK_STATUS: u32 = 0x8B82;
const ACTIVE_SUBROUTINE_UNIFORMS: u32 = 0x8DE6;
/// The name, level, whether it is layered, layer, access and format.
const IMAGE_BINDING: [u32; 6] = [0x8F3A, 0x8F3B, 0x8F3C, 0x8F3D, 0x8F3E, 0x906E];
const READ_ONLY: u32 = 0x88B8;
const WRITE_ONLY: u32 = 0x88B9;
const ALL_BARRIER_BITS: u32 = u32::MAX;
const TEXTURE_IMMUTABLE_FORMAT: u32 = 0x912F;
const LINEAR: u32 = 0x2601;
const NEAREST_MIPMAP_NEAREST: u32 = 0x2700;

/// The formats as which texels of 1, 2, 4, 8 and 16 bytes are copied.
const FORMATS: [(&str, u32); 5] =
    [("r8ui", 0x8232), ("r16ui", 0x8234), ("r32ui", 0x8236), ("rg32ui", 0x823C), ("rgba32ui", 0x8D70)];
const GROUP: [u32; 2] = [32, 8];

functions! {
    /// In OpenGL 4.5.
    Computing: "gl" {
        BindImageTexture(u32, u32, i32, u8, i32, u32, u32);
        CreateShaderProgramv(u32, i32, *const *const std::ffi::c_char) -> u32;
        DeleteProgram(u32);
        DispatchCompute(u32, u32, u32);
        GetIntegeri_v(u32, u32, *mut i32);
        GetIntegerv(u32, *mut i32);
        GetProgramStageiv(u32, u32, u32, *mut i32);
        GetProgramiv(u32, u32, *mut i32);
        GetTextureLevelParameteriv(u32, i32, u32, *mut i32);
        GetTextureParameteriv(u32, u32, *mut i32);
        IsTexture(u32) -> u8;
        MemoryBarrier(u32);
        UseProgram(u32);
    }
}

/// One for each of [`FORMATS`], made when it is first wanted.
#[derive(Default)]
pub struct Programs([OnceLock<Option<u32>>; FORMATS.len()]);

#[derive(Clone, Copy)]
pub struct Shader {
    gl: Computing,
    program: u32,
    format: u32,
}

/// What a copy changes in a context.
pub struct Bindings {
    gl: Computing,
    program: u32,
    images: [[u32; 6]; 2],
}

impl Programs {
    pub fn for_texels_of(&self, gl: &Gl, bytes: u64) -> Option<Shader> {
        let (gl, index) = (gl.computing?, bytes.ilog2() as usize);
        let (name, format) = FORMATS[index];
        Some(Shader { gl, program: (*self.0[index].get_or_init(|| compile(&gl, name)))?, format })
    }

    pub fn delete(&self, gl: &Gl) {
        for (gl, program) in self.0.iter().filter_map(|program| gl.computing.zip(*program.get()?)) {
            // SAFETY: see `Gl`.
            unsafe { (gl.DeleteProgram)(program) };
        }
    }
}

fn compile(gl: &Computing, format: &str) -> Option<u32> {
    let [width, height] = GROUP;
    // A store past the edge does nothing.
    let source = format!(
        "#version 430
        layout(local_size_x = {width}, local_size_y = {height}) in;
        layout({format}, binding = 0) uniform readonly uimage2D source;
        layout({format}, binding = 1) uniform writeonly uimage2D target;
        void main() {{
            ivec2 at = ivec2(gl_GlobalInvocationID.xy);
            imageStore(target, at, imageLoad(source, at));
        }}"
    );
    let source = CString::new(source).ok()?;
    // SAFETY: there is one string.
    unsafe {
        let program = (gl.CreateShaderProgramv)(COMPUTE_SHADER, 1, &source.as_ptr());
        if answer(|to| (gl.GetProgramiv)(program, LINK_STATUS, to)) == 0 {
            (gl.DeleteProgram)(program);
            return None;
        }
        Some(program)
    }
}

impl Shader {
    /// Whether a level of a 2D texture has these pixels, and is sure to be valid as an image. Accesses to any other
    /// would do nothing, with no error.
    pub fn reaches(&self, name: u32, level: i32, pixels: Pixels) -> bool {
        let (gl, format, [width, height, _]) = (&self.gl, pixels.format, pixels.size);
        // SAFETY: see `Gl`.
        let ask = |what| answer(|to| unsafe { (gl.GetTextureParameteriv)(name, what, to) }) as u32;
        // SAFETY: see `Gl`.
        let ask_level = |what| answer(|to| unsafe { (gl.GetTextureLevelParameteriv)(name, level, what, to) });
        // SAFETY: see `Gl`.
        if unsafe { (gl.IsTexture)(name) } == 0 {
            return false;
        }
        let [base, last, reducing, enlarging] =
            [TEXTURE_BASE_LEVEL, TEXTURE_MAX_LEVEL, TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER].map(ask);
        let has_levels =
            ask(TEXTURE_IMMUTABLE_FORMAT) != 0 || level as u32 == base && [NEAREST, LINEAR].contains(&reducing);
        let blends = enlarging != NEAREST || ![NEAREST, NEAREST_MIPMAP_NEAREST].contains(&reducing);
        has_levels
            && (base..=last).contains(&(level as u32))
            && !(blends && format.is_integer())
            && [TEXTURE_WIDTH, TEXTURE_HEIGHT, TEXTURE_INTERNAL_FORMAT].map(ask_level)
                == [width, height, format.as_stored() as i32]
    }

    /// From the first texture to the second, each with its level. It leaves nothing bound.
    pub fn copy(&self, ends: [(u32, i32); 2], pixels: Pixels) {
        let (gl, [across, down]) = (&self.gl, [0, 1].map(|axis| (pixels.size[axis] as u32).div_ceil(GROUP[axis])));
        let bind = |ends: [(u32, i32); 2]| {
            for (unit, ((name, level), access)) in ends.into_iter().zip([READ_ONLY, WRITE_ONLY]).enumerate() {
                // SAFETY: see `Gl`.
                unsafe { (gl.BindImageTexture)(unit as u32, name, level, 0, 0, access, self.format) };
            }
        };
        bind(ends);
        // SAFETY: see `Gl`.
        unsafe {
            (gl.UseProgram)(self.program);
            (gl.MemoryBarrier)(ALL_BARRIER_BITS);
            (gl.DispatchCompute)(across, down, 1);
            (gl.MemoryBarrier)(ALL_BARRIER_BITS);
            (gl.UseProgram)(0);
        }
        bind([(0, 0); 2]);
    }
}

impl Bindings {
    /// Those of the current context, if they can be changed and then put back exactly.
    pub fn save(gl: Computing) -> Option<Self> {
        // SAFETY: see `Gl`.
        unsafe {
            let [program, pipeline, is_capturing] =
                [CURRENT_PROGRAM, PROGRAM_PIPELINE_BINDING, TRANSFORM_FEEDBACK_ACTIVE]
                    .map(|what| answer(|to| (gl.GetIntegerv)(what, to)) as u32);
            let images =
                [0, 1].map(|unit| IMAGE_BINDING.map(|what| answer(|to| (gl.GetIntegeri_v)(what, unit, to)) as u32));
            // A deleted program ends when it is not in use, and a new use forgets the choice of subroutines.
            let has = |what| answer(|to| (gl.GetProgramiv)(program, what, to)) != 0;
            let chooses =
                |stage| answer(|to| (gl.GetProgramStageiv)(program, stage, ACTIVE_SUBROUTINE_UNIFORMS, to)) != 0;
            let keeps_program =
                program == 0 || has(LINK_STATUS) && !has(DELETE_STATUS) && !STAGES.into_iter().any(chooses);
            let keeps_images = images.iter().all(|&[name, ..]| name == 0 || (gl.IsTexture)(name) != 0);
            (pipeline == 0 && is_capturing == 0 && keeps_program && keeps_images).then_some(Self {
                gl,
                program,
                images,
            })
        }
    }

    pub fn restore(self) {
        // SAFETY: see `Gl`.
        unsafe {
            (self.gl.UseProgram)(self.program);
            for (unit, [name, level, is_layered, layer, access, format]) in self.images.into_iter().enumerate() {
                (self.gl.BindImageTexture)(
                    unit as u32,
                    name,
                    level as i32,
                    is_layered as u8,
                    layer as i32,
                    access,
                    format,
                );
            }
        }
    }
}
