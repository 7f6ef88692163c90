//! Gives a kernel its own copies of the functions that it calls, so that each can be fitted to that kernel's calls.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_library::contract::FIRST_LITERAL;
use spirv::GroupOperation;

use crate::analysis::calls::{callers_first, defined_callee};
use crate::intrinsic::Intrinsic;
use crate::llvm::{Function, Value};

/// How many copies one function may have. The calls that are left get one more, which cannot be shared.
const MOST_COPIES: usize = 64;

/// Parameters by their indices, and their values.
type Fixed = Vec<(usize, Value)>;

/// A parameter that must be constant, as an image must, is replaced with its value. A function then has a copy for each
/// set of such values.
pub fn make_own(root: Function) {
    let demanded = demanded_parameters(root);
    let mut copies: FxHashMap<Function, Vec<(Fixed, Function)>> = FxHashMap::default();
    let mut waiting = vec![root];
    while let Some(caller) = waiting.pop() {
        for call in caller.instructions() {
            let Some(callee) = defined_callee(call) else { continue };
            let (known, arguments) = (copies.entry(callee).or_default(), call.arguments());
            let is_fixed =
                |(index, argument): &(usize, Value)| argument.is_constant() && demanded.contains(&(callee, *index));
            let mut fixed: Vec<_> = arguments.into_iter().enumerate().filter(is_fixed).collect();
            if known.len() >= MOST_COPIES && !known.iter().any(|(values, _)| *values == fixed) {
                fixed.clear();
            }
            let found = known.iter().find(|(values, _)| *values == fixed).map(|&(_, copy)| copy);
            call.set_callee(found.unwrap_or_else(|| {
                let copy = callee.copy();
                for &(index, value) in &fixed {
                    copy.parameters()[index].replace_uses(value);
                }
                known.push((fixed, copy));
                waiting.push(copy);
                copy
            }));
        }
    }
}

/// Those that lead, through any calls, straight to an operand that must be constant.
fn demanded_parameters(root: Function) -> FxHashSet<(Function, usize)> {
    let mut demanded = FxHashSet::default();
    for function in callers_first(root).into_iter().rev() {
        let mut values = FxHashSet::default();
        for call in function.instructions() {
            values.extend(constant_operands(call));
            if let Some(callee) = defined_callee(call) {
                let arguments = call.arguments().into_iter().enumerate();
                values.extend(arguments.filter(|&(index, _)| demanded.contains(&(callee, index))).map(|(_, it)| it));
            }
        }
        let parameters = function.parameters().into_iter().enumerate();
        demanded.extend(parameters.filter(|(_, it)| values.contains(it)).map(|(index, _)| (function, index)));
    }
    demanded
}

/// Whether an operand that must be constant is neither that nor a parameter, as when an image is kept in a struct.
pub fn hides_constant(function: Function) -> bool {
    let mut operands = function.instructions().into_iter().flat_map(constant_operands);
    operands.any(|operand| !operand.is_constant() && !operand.is_parameter())
}

/// The operands of an intrinsic that later passes must find constant.
pub fn constant_operands(call: Value) -> Vec<Value> {
    use Intrinsic::*;
    let Some(intrinsic) = Intrinsic::called_by(call) else { return Vec::new() };
    let arguments = call.arguments();
    let is_demanded = |index: usize| match intrinsic {
        Item | ImageProperty | ImageSample => index < 2,
        Barrier | Atomic | Scratch | ImageRead | ImageWrite => index == 0,
        Op | GroupOp | Glsl => {
            let is_literal = |selector| selector & u64::from(FIRST_LITERAL) << (index - 1) != 0;
            let is_cluster_size = index == 3 && arguments[1].as_int() == Some(GroupOperation::ClusteredReduce as u64);
            index == 0 || arguments[0].as_int().is_some_and(is_literal) || (intrinsic == GroupOp && is_cluster_size)
        }
        _ => false,
    };
    (0..arguments.len()).filter(|&index| is_demanded(index)).map(|index| arguments[index]).collect()
}
