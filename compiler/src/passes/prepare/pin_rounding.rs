//! Makes floating-point results independent of how much is known while compiling, so that a variant gives the general
//! code's bits.
//!
//! A variant's facts turn values into constants by many paths, and then LLVM or the Vulkan driver works out operations
//! that the device would have done. That is harmless where IEEE 754 fixes the result. The other operations are settled
//! here, before any fact is known, in one of two ways:
//!
//! - *Exact*: a multiply-add is fused or not for good. A division or square root of values that unrolling is likely to
//!   make constant is correctly rounded, so it may be worked out anywhere.
//! - *Pinned*: the device does it, because its operands are hidden: from LLVM here, and from the driver by
//!   `hide_operands`.
//!
//! Kernels with fast maths are left alone.
//!
//! Needs: everything inlined, and nothing that depends on a variant's facts.
//! Leaves: no `llvm.fmuladd`; `scoria.opaque` on the operands of what is pinned; `scoria.rough` for pinned divisions
//! and square roots.

use scoria_interface::Capabilities;
use spirv::{GlslStd450Op, Op};

use crate::analysis::foresight::unforeseeable_values;
use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Value};
use crate::marks::EXACT_DIVIDE_MARK;
use crate::program::Program;
use crate::rewrite::arithmetic::{call_llvm, inputs, is_division_or_root, is_fused, make_operands_opaque};

/// LLVM's intrinsics that it works out with the host's maths library.
const TRANSCENDENTAL: &[&str] = &[
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log",
    "log2", "log10", "pow", "powi",
];

pub fn run(program: &mut Program) -> Result<()> {
    let divides_exactly = program.module.has_mark(EXACT_DIVIDE_MARK);
    for entry in &mut program.entries {
        let instructions = entry.function.instructions();
        entry.kernel.code.uses_fast_maths = instructions.iter().any(|it| it.may_contract() || it.may_approximate());
        if entry.kernel.code.uses_fast_maths || !instructions.iter().any(|it| it.ty().is_float()) {
            continue;
        }
        let unforeseeable = unforeseeable_values(entry.function, entry.kernel.required_group_size.is_some());
        // Replacing one instruction frees its handle for another.
        let instructions: Vec<_> = instructions.into_iter().map(|it| (it, unforeseeable.contains(&it))).collect();
        for (instruction, is_unforeseeable) in instructions {
            let name = instruction.llvm_intrinsic();
            if name == Some("fmuladd") {
                settle_fusing(program.device, instruction);
            } else if is_division_or_root(instruction) {
                let is_exact = match instruction.ty().bits() {
                    16 => false,
                    32 => divides_exactly || !is_unforeseeable,
                    _ => true,
                };
                if !is_exact && !is_scaling(instruction) {
                    make_operands_opaque(instruction);
                    let build = Builder::before(instruction);
                    instruction.replace(Intrinsic::Rough.call(&build, instruction.ty(), &inputs(instruction)));
                }
            } else if is_approximate_instruction(instruction)
                || name.is_some_and(|name| TRANSCENDENTAL.contains(&name))
                // Out of range, the device gives some number and LLVM gives none.
                || is_unforeseeable && matches!(instruction.opcode(), Some(LLVMFPToSI | LLVMFPToUI))
            {
                make_operands_opaque(instruction);
            }
        }
    }
    Ok(())
}

/// Whether this divides by a power of two, which LLVM makes a multiplication.
fn is_scaling(instruction: Value) -> bool {
    let fraction_bits = if instruction.ty().bits() == 16 { 10 } else { 23 };
    let is_power = |component: &Value| component.is_number() && component.word(0).trailing_zeros() >= fraction_bits;
    instruction.is(LLVMFDiv)
        && instruction.operand(1).is_constant()
        && Builder::before(instruction).components(instruction.operand(1)).iter().all(is_power)
}

fn is_approximate_instruction(call: Value) -> bool {
    let functions = GlslStd450Op::Sin as u64..=GlslStd450Op::InverseSqrt as u64;
    match Intrinsic::called_by(call) {
        Some(Intrinsic::Op) => call.operand(0).as_int() == Some(Op::FDiv as u64),
        Some(Intrinsic::Glsl) => call.operand(0).as_int().is_some_and(|number| functions.contains(&number)),
        _ => false,
    }
}

/// LLVM takes `fmuladd` as fused if all its operands are constant, and as unfused if only the factors are.
fn settle_fusing(device: &Capabilities, call: Value) {
    let (build, operands) = (Builder::before(call), call.arguments());
    call.replace(if is_fused(device, call.ty()) {
        call_llvm(&build, "fma", &operands)
    } else {
        build.binary(LLVMFAdd, build.binary(LLVMFMul, operands[0], operands[1]), operands[2])
    });
}
