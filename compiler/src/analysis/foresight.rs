//! Guesses which values optimising will make constant: those that follow from constants, constant tables and the
//! counters of short loops. A wrong guess may cost time, and must never cost more.

use rustc_hash::FxHashSet;
use scoria_library::contract::ItemQuery;

use crate::analysis::calls::defined_callee;
use crate::analysis::origins::{Origin, Origins};
use crate::intrinsic::{Intrinsic, named_operand};
use crate::llvm::Opcode::*;
use crate::llvm::{Function, Space, Value};

/// A loop that counts further is not unrolled.
const LONGEST_SHORT_LOOP: u32 = 256;

/// The instructions that are not likely to become constant.
///
/// Needs: everything inlined, and loops not rotated yet, so that a `for` loop's test is beside its counter.
pub fn unforeseeable_values(function: Function, knows_group_size: bool) -> FxHashSet<Value> {
    let is_source = |instruction: &Value| match Intrinsic::called_by(*instruction) {
        Some(Intrinsic::Item) => !(knows_group_size && asks_for_group_size(*instruction)),
        Some(_) => true,
        None if defined_callee(*instruction).is_some() => true,
        None => instruction.operands().any(is_variable) || is_long_loop_test(*instruction),
    };
    let mut waiting: Vec<_> = function.instructions().into_iter().filter(is_source).collect();
    let (origins, mut found) = (Origins::trace(function), FxHashSet::default());
    while let Some(value) = waiting.pop() {
        if !found.insert(value) {
            continue;
        }
        waiting.extend(value.users());
        if value.is(LLVMBr) {
            waiting.extend(value.block().phis());
        }
        // What is loaded from a private variable is as unforeseeable as anything stored there.
        for target in written_addresses(value) {
            waiting.extend(origins.of(target).into_iter().filter_map(|origin| match origin {
                Origin::Alloca(variable) => Some(variable),
                _ => None,
            }));
        }
    }
    found
}

fn asks_for_group_size(call: Value) -> bool {
    matches!(named_operand(call, 0), Ok(ItemQuery::LocalSize | ItemQuery::EnqueuedLocalSize))
}

fn is_variable(operand: Value) -> bool {
    operand.is_parameter()
        || operand.as_global().is_some_and(|global| global.space() != Space::Constant || global.initialiser().is_none())
}

fn is_long_loop_test(branch: Value) -> bool {
    let is_large = |bound: Value| bound.as_int().is_some_and(|it| (it as i32).unsigned_abs() > LONGEST_SHORT_LOOP);
    let test = if branch.is(LLVMBr) { branch.condition() } else { None };
    test.is_some_and(|test| test.is(LLVMICmp) && test.operands().any(is_large))
}

fn written_addresses(instruction: Value) -> Vec<Value> {
    match instruction.callee() {
        None if instruction.is(LLVMStore) => vec![instruction.operand(1)],
        Some(callee) if callee.name().starts_with("llvm.mem") => vec![instruction.operand(0)],
        Some(callee) if callee.is_defined() => {
            instruction.arguments().into_iter().filter(|it| it.ty().space().is_some()).collect()
        }
        _ => Vec::new(),
    }
}
