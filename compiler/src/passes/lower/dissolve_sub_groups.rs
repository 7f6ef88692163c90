//! Where a device has no usable sub-groups, each work-item is one by itself, and needs no instruction to meet itself.
//!
//! Needs: routines merged.
//! Leaves: on such a device, no `__scoria_group_op`, `scoria.least` or sub-group scope.

use scoria_library::contract::FIRST_LITERAL;
use spirv::{GroupOperation, Op, Scope};

use crate::error::{Error, Result};
use crate::intrinsic::{Intrinsic, constant_operand};
use crate::llvm::{Builder, Opcode, Type, Value};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    if program.device.sub_group_size > 1 {
        return Ok(());
    }
    let module = program.module;
    for call in Intrinsic::GroupOp.calls(module) {
        call.replace(alone(call)?);
    }
    for call in Intrinsic::Least.calls(module) {
        call.replace(call.operand(0));
    }
    let is_narrow = |scope: Value| scope.as_int() == Some(Scope::Subgroup as u64);
    for barrier in Intrinsic::ControlBarrier.calls(module) {
        if is_narrow(barrier.operand(0)) {
            Intrinsic::MemoryBarrier.call(&Builder::before(barrier), Type::void(), &barrier.arguments()[1..]);
            barrier.erase();
        } else if is_narrow(barrier.operand(1)) {
            barrier.set_operand(1, Value::u32(Scope::Workgroup as u32));
        }
    }
    Intrinsic::MemoryBarrier.calls(module).into_iter().filter(|it| is_narrow(it.operand(0))).for_each(Value::erase);
    Ok(())
}

/// The result of an instruction in a sub-group of one.
fn alone(call: Value) -> Result<Value> {
    use Op::*;
    let (build, ty) = (Builder::before(call), call.ty());
    let op = Op::from_u32(constant_operand(call, 0)? % FIRST_LITERAL);
    let is_exclusive = || call.operand(1).as_int() == Some(GroupOperation::ExclusiveScan as u64);
    Ok(match op.ok_or_else(|| Error::internal(format!("no such instruction: {call}")))? {
        GroupNonUniformElect => ty.constant(1),
        GroupNonUniformBallot => {
            let none = Value::u32(0);
            build.join_components(ty, &[build.resize(call.operand(1), 32), none, none, none])
        }
        GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => ty.zero(),
        GroupNonUniformBallotBitCount if is_exclusive() => ty.zero(),
        GroupNonUniformBallotBitCount => build.and(build.components(call.operand(2))[0], Value::u32(1)),
        op if (GroupNonUniformIAdd as u32..=GroupNonUniformLogicalXor as u32).contains(&(op as u32)) => {
            if is_exclusive() { identity(&build, op, ty) } else { call.operand(2) }
        }
        _ => call.operand(1),
    })
}

fn identity(build: &Builder, fold: Op, ty: Type) -> Value {
    use Op::*;
    let highest = i64::MAX >> (64 - ty.bits());
    let float = |number| build.cast(Opcode::LLVMSIToFP, Type::int(32).constant(number), ty);
    match fold {
        GroupNonUniformIMul => ty.constant(1),
        GroupNonUniformUMin | GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => ty.constant(-1),
        GroupNonUniformSMin => ty.constant(highest),
        GroupNonUniformSMax => ty.constant(!highest),
        GroupNonUniformFMul => float(1),
        GroupNonUniformFMin => build.binary(Opcode::LLVMFDiv, float(1), float(0)),
        GroupNonUniformFMax => build.binary(Opcode::LLVMFDiv, float(-1), float(0)),
        _ => ty.zero(),
    }
}
