//! Brings in the built-in library, fitted to the device.

use scoria_interface::Capabilities;
use scoria_library::contract::DeviceFact;
use scoria_quirks::Quirks;

use crate::describe::sub_group_size;
use crate::error::Result;
use crate::intrinsic::{Intrinsic, named_operand};
use crate::llvm::{Module, Value};
use crate::program::Program;

/// Links what the module calls, and answers what that code asks about the device.
pub fn link(program: &mut Program) -> Result<()> {
    let (module, device) = (program.module, program.device);
    program.library.link_into(module)?;
    module.erase_opaque_types();
    for call in Intrinsic::Bits.calls(module) {
        call.replace(call.operand(0));
    }
    for call in Intrinsic::Device.calls(module) {
        call.replace(Value::u32(answer(module, device, named_operand(call, 0)?)));
    }
    Ok(())
}

fn answer(module: Module, device: &Capabilities, fact: DeviceFact) -> u32 {
    match fact {
        DeviceFact::MaxGroupSize => device.max_group_size,
        DeviceFact::SplitSize => {
            let [smallest, _] = device.sub_group_size_bounds;
            let mut required = module.definitions().into_iter().filter_map(sub_group_size);
            if required.any(|size| size < smallest) { smallest } else { 0 }
        }
        DeviceFact::FusedFma16 => device.fused_fma16.into(),
        DeviceFact::FusedFma32 => device.fused_fma32.into(),
        DeviceFact::FusedFma64 => device.fused_fma64.into(),
        DeviceFact::ExactFp64DivideSqrt => device.exact_fp64_divide_sqrt.into(),
        DeviceFact::AtomicAddF32 => device.float_atomics.add32.into(),
        DeviceFact::AtomicAddF64 => device.float_atomics.add64.into(),
        DeviceFact::IntegerDotProduct => device.integer_dot_product.into(),
        DeviceFact::Int64 => device.int64.into(),
        DeviceFact::Fp16 => device.fp16.into(),
        DeviceFact::Fp64 => device.fp64.into(),
        DeviceFact::AccurateExp2 => device.has(Quirks::ACCURATE_EXP2).into(),
        DeviceFact::RoundsFp16ToEven => device.fp16_rounding_mode.into(),
        DeviceFact::ConvertsFp16Denormals => {
            (device.fp16_denormal_mode || device.has(Quirks::CONVERTS_FP16_DENORMALS)).into()
        }
        DeviceFact::FlushesUnlessAsked => device.has(Quirks::FLUSHES_UNLESS_ASKED).into(),
        DeviceFact::FiltersImprecisely => device.has(Quirks::FILTERS_IMPRECISELY).into(),
        DeviceFact::RoundsFp64Wrongly => device.has(Quirks::ROUNDS_FP64_WRONGLY).into(),
        DeviceFact::ComparesDenormalsAsZero => device.has(Quirks::COMPARES_DENORMALS_AS_ZERO).into(),
        DeviceFact::OverlapsLoads => device.tuning.overlaps_loads.into(),
        DeviceFact::KeepsDenormals => device.keeps_fp32_denormals().into(),
        DeviceFact::MultiplyAddFlushes => device.flushes_only_multiply_adds().into(),
        DeviceFact::DividesDenormals => device.denormal_instructions.divide.into(),
        DeviceFact::RootsOfDenormals => device.denormal_instructions.roots.into(),
        DeviceFact::Exp2GivesDenormals => device.denormal_instructions.exp2.into(),
    }
}
