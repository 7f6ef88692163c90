//! Finds whether a kernel's work-items can tell how they are grouped. If they cannot, the driver may regroup a launch.

use scoria_interface::{Code, Parameter};
use spirv::Scope;

use crate::intrinsic::{Builtin, Intrinsic};
use crate::llvm::{Function, Space, Value};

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
        Some(Intrinsic::ControlBarrier) => instruction.operand(0).as_int() == Some(Scope::Subgroup as u64),
        _ => matches!(Builtin::read_by(instruction), Some((Builtin::SubGroupId | Builtin::SubGroupLocalId, _))),
    }
}

/// Whether a group's work-items must be one workgroup. Otherwise they need no more than the right ids.
pub fn cooperates(function: Function) -> bool {
    function.instructions().into_iter().any(involves_others)
}

fn involves_others(instruction: Value) -> bool {
    involves_sub_group(instruction)
        || Intrinsic::called_by(instruction) == Some(Intrinsic::ControlBarrier)
        || instruction.address().is_some_and(|address| address.ty().space() == Some(Space::Local))
}

fn involves_group(instruction: Value) -> bool {
    involves_others(instruction) || Builtin::read_by(instruction).is_some_and(|(it, _)| it != Builtin::GlobalId)
}
