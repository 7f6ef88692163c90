//! Finds whether a kernel's work-items can tell how they are grouped. If they cannot, the driver may regroup a launch.

use scoria_interface::{Code, Parameter};
use spirv::Scope;

use crate::intrinsic::{Builtin, Intrinsic};
use crate::llvm::{Function, Space, Value};
use crate::memory_model::GROUP_SCOPE;

pub fn uses_sub_groups(function: Function) -> bool {
    function.instructions().into_iter().any(involves_sub_group)
}

/// `code` has the slots of the parameters that the function reads.
pub fn sees_groups(function: Function, code: &Code) -> bool {
    let counts_groups = |axis| code.uses(Parameter::GroupCount(axis)) || code.uses(Parameter::EnqueuedGroupSize(axis));
    (0..3).any(counts_groups) || function.instructions().into_iter().any(involves_group)
}

fn involves_sub_group(instruction: Value) -> bool {
    match Intrinsic::called_by(instruction) {
        Some(Intrinsic::GroupOp | Intrinsic::Order) => true,
        Some(Intrinsic::ControlBarrier | Intrinsic::MemoryBarrier) => has_scope(instruction, Scope::Subgroup),
        _ => matches!(Builtin::read_by(instruction), Some((Builtin::SubGroupId | Builtin::SubGroupLocalId, _))),
    }
}

/// Whether a group's work-items must be one workgroup. Otherwise they need no more than the right ids.
pub fn cooperates(function: Function) -> bool {
    function.instructions().into_iter().any(involves_others)
}

fn involves_others(instruction: Value) -> bool {
    if let Some(address) = instruction.address() {
        return address.ty().space() == Some(Space::Local)
            || instruction.is_atomic() && instruction.has_scope(GROUP_SCOPE);
    }
    match Intrinsic::called_by(instruction) {
        Some(Intrinsic::ControlBarrier) => true,
        Some(Intrinsic::MemoryBarrier) => !has_scope(instruction, Scope::Device),
        _ => involves_sub_group(instruction),
    }
}

/// Who meets at a barrier, or for whom a fence orders memory.
pub fn has_scope(call: Value, scope: Scope) -> bool {
    call.operand(0).as_int() == Some(scope as u64)
}

fn involves_group(instruction: Value) -> bool {
    involves_others(instruction) || Builtin::read_by(instruction).is_some_and(|(it, _)| it != Builtin::GlobalId)
}
