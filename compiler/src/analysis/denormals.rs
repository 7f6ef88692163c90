//! Tells where an fp32 value cannot be a denormal, so that the library need not scale it past an instruction.

use scoria_interface::Capabilities;

use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::*;
use crate::llvm::Value;

/// What is left when something cancels a number this large is zero, or too large to be a denormal.
const SAFE_ADDEND: f32 = 1e-30;

pub fn may_be_denormal(value: Value, device: &Capabilities) -> bool {
    let is_safe_addend = |it: Value| it.is_number() && f32::from_bits(it.word(0) as u32).abs() >= SAFE_ADDEND;
    match value.opcode() {
        Some(LLVMFAdd | LLVMFSub) => !value.operands().any(is_safe_addend),
        Some(LLVMSIToFP | LLVMUIToFP | LLVMFPExt) => false,
        Some(LLVMFNeg | LLVMFreeze | LLVMExtractElement) => may_be_denormal(value.operand(0), device),
        Some(LLVMCall) if Intrinsic::called_by(value) == Some(Intrinsic::Opaque) => {
            may_be_denormal(value.operand(0), device)
        }
        Some(LLVMCall) => match value.llvm_intrinsic() {
            Some("fabs") => may_be_denormal(value.operand(0), device),
            Some("fma" | "fmuladd") => !device.flushes_only_multiply_adds(),
            _ => true,
        },
        _ => true,
    }
}
