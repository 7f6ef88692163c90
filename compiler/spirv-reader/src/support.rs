//! The SPIR-V extensions and capabilities that a module may use.

use std::ffi::CStr;

use scoria_interface::Capabilities;
use spirv::{Capability, Op};

use crate::binary::Instruction;

pub const INSTRUCTION_SETS: [&CStr; 1] = [c"OpenCL.std"];

/// The OpenCL extension, or feature of OpenCL C, that a device must have.
type Need = Option<&'static str>;

const IMAGES: Need = Some("__opencl_c_images");
const CLOCK: Need = Some("cl_khr_kernel_clock");

const EXTENSIONS: &[(&CStr, Need)] = &[
    (c"SPV_EXT_shader_atomic_float_add", None),
    (c"SPV_EXT_shader_atomic_float_min_max", None),
    (c"SPV_INTEL_subgroups", None),
    (c"SPV_INTEL_usm_storage_classes", None),
    (c"SPV_KHR_bit_instructions", None),
    (c"SPV_KHR_integer_dot_product", None),
    (c"SPV_KHR_linkonce_odr", None),
    (c"SPV_KHR_shader_clock", CLOCK),
    (c"SPV_KHR_subgroup_rotate", None),
    (c"SPV_KHR_uniform_group_instructions", None),
    // Hints and permissions, which the reader passes over.
    (c"SPV_EXT_optnone", None),
    (c"SPV_INTEL_cache_controls", None),
    (c"SPV_INTEL_fp_fast_math_mode", None),
    (c"SPV_INTEL_memory_access_aliasing", None),
    (c"SPV_INTEL_optnone", None),
    (c"SPV_INTEL_subgroup_buffer_prefetch", None),
    (c"SPV_INTEL_unstructured_loop_controls", None),
    (c"SPV_KHR_expect_assume", None),
    (c"SPV_KHR_no_integer_wrap_decoration", None),
    (c"SPV_KHR_non_semantic_info", None),
];

const CAPABILITIES: &[(&[Capability], Need)] = {
    use Capability::*;
    &[
        (&[Addresses, Kernel, Linkage, GenericPointer, Pipes, UniformDecoration], None),
        (&[Int8, Int16, Int64, Float16Buffer, Vector16, BitInstructions], None),
        (&[Float16], Some("cl_khr_fp16")),
        (&[Float64], Some("cl_khr_fp64")),
        (&[Int64Atomics], Some("cl_khr_int64_base_atomics")),
        (&[AtomicFloat32AddEXT, AtomicFloat32MinMaxEXT], None),
        (&[AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT], Some("__opencl_c_ext_fp64_global_atomic_add")),
        (&[ImageBasic, LiteralSampler, Image1D, Sampled1D, ImageBuffer, SampledBuffer], IMAGES),
        (&[ImageReadWrite], Some("__opencl_c_read_write_images")),
        (&[DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked], None),
        (&[Groups, SubgroupDispatch, GroupUniformArithmeticKHR, GroupNonUniform, GroupNonUniformVote], None),
        (&[GroupNonUniformBallot, GroupNonUniformArithmetic, GroupNonUniformClustered], None),
        (&[GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformRotateKHR], None),
        (&[SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, USMStorageClassesALTERA], None),
        (&[SubgroupImageBlockIOINTEL], IMAGES),
        (&[ShaderClockKHR], CLOCK),
        (&[ExpectAssumeKHR, OptNoneEXT, CacheControlsINTEL, FPFastMathModeINTEL], None),
        (&[MemoryAccessAliasingINTEL, SubgroupBufferPrefetchINTEL, UnstructuredLoopControlsINTEL], None),
    ]
};

fn offered<T: Copy>(table: &[(T, Need)], device: &Capabilities) -> Vec<T> {
    let names = [device.extensions(), device.features()].concat();
    let is_met = |need: Need| need.is_none_or(|wanted| names.iter().any(|(name, _)| *name == wanted));
    table.iter().filter(|&&(_, need)| is_met(need)).map(|&(item, _)| item).collect()
}

pub fn spirv_extensions(device: &Capabilities) -> Vec<&'static CStr> {
    offered(EXTENSIONS, device)
}

/// By number.
pub fn spirv_capabilities(device: &Capabilities) -> Vec<u32> {
    offered(CAPABILITIES, device).concat().into_iter().map(|capability| capability as u32).collect()
}

/// The names of what a module declares, and no device offers. Declaring is no fault, but it may explain one.
pub fn unknown_declarations(instructions: &[Instruction]) -> Vec<String> {
    let unknown = |instruction: &Instruction| {
        instruction.read(|op, operands| {
            Ok(match op {
                Op::Extension => {
                    let name = operands.string()?;
                    EXTENSIONS.iter().all(|(known, _)| known.to_bytes() != name.as_bytes()).then_some(name)
                }
                Op::Capability => {
                    let number = operands.word()?;
                    match Capability::from_u32(number) {
                        Some(named) if CAPABILITIES.iter().any(|(known, _)| known.contains(&named)) => None,
                        Some(named) => Some(format!("the capability {named:?}")),
                        None => Some(format!("the capability {number}")),
                    }
                }
                _ => None,
            })
        })
    };
    instructions.iter().filter_map(|instruction| unknown(instruction).ok().flatten()).collect()
}
