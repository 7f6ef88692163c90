//! Pieces of arithmetic that several passes write or look for.

use scoria_interface::Capabilities;
use spirv::Op;

use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::{LLVMCall, LLVMFDiv};
use crate::llvm::Predicate::LLVMIntSLT;
use crate::llvm::{Builder, Type, Value};

pub fn is_negative(build: &Builder, value: Value) -> Value {
    build.compare(LLVMIntSLT, value, value.ty().zero())
}

/// The low and high halves of the product of two 32- or 64-bit integers.
pub fn extended_product(build: &Builder, a: Value, b: Value, signed: bool) -> (Value, Value) {
    let op = Value::u32(if signed { Op::SMulExtended } else { Op::UMulExtended } as u32);
    let halves = Intrinsic::Op.call(build, a.ty().array(2), &[op, a, b]);
    (build.field(halves, 0), build.field(halves, 1))
}

/// Calls one of LLVM's floating-point intrinsics.
pub fn call_llvm(build: &Builder, name: &str, arguments: &[Value]) -> Value {
    let ty = arguments[0].ty();
    let components = if ty == ty.scalar() { String::new() } else { format!("v{}", ty.components()) };
    build.call_named(&format!("llvm.{name}.{components}f{}", ty.bits()), ty, arguments)
}

pub fn is_division_or_root(instruction: Value) -> bool {
    instruction.is(LLVMFDiv) || instruction.llvm_intrinsic() == Some("sqrt")
}

/// Whether the device's multiply-add of this type rounds once.
pub fn is_fused(device: &Capabilities, ty: Type) -> bool {
    match ty.bits() {
        16 => device.fused_fma16,
        32 => device.fused_fma32,
        _ => device.fused_fma64,
    }
}

pub fn inputs(instruction: Value) -> Vec<Value> {
    if instruction.is(LLVMCall) { instruction.arguments() } else { instruction.operands().collect() }
}

/// What is constant already is so in every variant, and stays in sight.
pub fn make_operands_opaque(instruction: Value) {
    let build = Builder::before(instruction);
    for (operand, index) in inputs(instruction).into_iter().zip(0..) {
        if operand.ty().is_float() && !operand.is_constant() {
            instruction.set_operand(index, Intrinsic::Opaque.call(&build, operand.ty(), &[operand]));
        }
    }
}
