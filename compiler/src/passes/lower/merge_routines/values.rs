//! Makes each stage do without the values of others. A value is stored once, and loaded in each stage that uses it.

use rustc_hash::FxHashMap;

use super::frames::{Frame, Linkage, Slot};
use super::stages::{Stages, sorted};
use crate::analysis::calls::defined_callee;
use crate::analysis::graph::Graph;
use crate::flow::Dominators;
use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Function, Kind, Value};

/// How many steps may lead from the launch to a value that is worked out again rather than stored.
const MOST_STEPS: u32 = 3;

/// Leaves calls and returns in place, though nothing passes through them any more.
pub fn pass_through_frame(function: Function, stages: &Stages, linkages: &FxHashMap<Function, Linkage>) -> Frame {
    let (linkage, mut own) = (&linkages[&function], Vec::new());
    for (phi, incoming) in &stages.phis {
        let slot = Slot::new(function, phi.ty());
        for &(value, from) in incoming {
            slot.store(&Builder::before(from.terminator()), value);
        }
        own.push(slot);
    }
    // The values that are in a slot already.
    let mut homes = FxHashMap::default();
    for (&(phi, _), &slot) in stages.phis.iter().zip(&own) {
        let loaded = slot.load(&Builder::before(phi.block().start()));
        phi.replace(loaded);
        homes.insert(loaded, slot);
    }
    for (parameter, slot) in function.parameters().into_iter().zip(&linkage.parameters) {
        let Some(slot) = *slot else { continue };
        let loaded = slot.load(&Builder::before(function.entry().start()));
        parameter.replace_uses(loaded);
        homes.insert(loaded, slot);
    }
    link_calls(function, linkages);

    let graph = Graph::of(function);
    let finder = Finder { graph: &graph, dominators: Dominators::find(&graph.successors), stages };
    let order = sorted(&graph, false);
    // From the end, since working a value out again gives its operands new uses.
    for block in order.iter().rev().map(|&block| graph.blocks[block]) {
        let instructions: Vec<_> = block.instructions().collect();
        for (&value, &following) in instructions.iter().zip(&instructions[1..]).rev() {
            let groups = if value.is(LLVMAlloca) { Vec::new() } else { finder.uses_elsewhere(value) };
            if groups.is_empty() {
                continue;
            }
            let slot = (!is_cheap(value)).then(|| {
                *homes.entry(value).or_insert_with(|| {
                    let slot = Slot::new(function, value.ty());
                    slot.store(&Builder::before(if following.is(LLVMPHI) { block.start() } else { following }), value);
                    own.push(slot);
                    slot
                })
            });
            for (place, uses) in groups {
                let build = Builder::before(graph.blocks[place].start());
                let again = slot.map_or_else(|| build.copy(value), |slot| slot.load(&build));
                for (user, index) in uses {
                    user.set_operand(index, again);
                }
            }
        }
    }
    Frame::lay_out(&graph, &order, linkage, &own)
}

/// Passes the function's result, and the arguments and results of its calls.
fn link_calls(function: Function, linkages: &FxHashMap<Function, Linkage>) {
    for instruction in function.instructions() {
        if let (true, Some(slot)) = (instruction.is(LLVMRet), linkages[&function].result) {
            slot.store(&Builder::before(instruction), instruction.operand(0));
            instruction.set_operand(0, function.result_type().poison());
        }
        let Some(callee) = defined_callee(instruction).map(|callee| &linkages[&callee]) else { continue };
        for ((argument, slot), index) in instruction.arguments().into_iter().zip(&callee.parameters).zip(0..) {
            if let Some(slot) = slot {
                slot.store(&Builder::before(instruction), argument);
            }
            instruction.set_operand(index, argument.ty().poison());
        }
        if let Some(slot) = callee.result.filter(|_| instruction.is_used()) {
            instruction.replace_uses(slot.load(&Builder::before(instruction.block().successors()[0].start())));
        }
    }
}

fn is_cheap(value: Value) -> bool {
    let is_offset = value.is(LLVMGetElementPtr) && value.operands().skip(1).all(Value::is_constant);
    is_offset || follows_from_launch(value, MOST_STEPS)
}

fn follows_from_launch(value: Value, steps: u32) -> bool {
    let is_read = matches!(Intrinsic::called_by(value), Some(Intrinsic::Parameter | Intrinsic::Builtin));
    if value.is_constant() || value.is(LLVMAlloca) || is_read {
        return true;
    }
    let is_simple = matches!(
        value.opcode(),
        Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMBitCast | LLVMTrunc | LLVMZExt | LLVMSExt)
            | Some(LLVMAdd | LLVMShl | LLVMAnd | LLVMICmp)
    );
    is_simple
        && steps > 0
        && !matches!(value.ty().kind(), Kind::Vector(..))
        && value.operands().all(|operand| follows_from_launch(operand, steps - 1))
}

/// An instruction, and which of its operands.
type Use = (Value, u32);

struct Finder<'a> {
    graph: &'a Graph,
    dominators: Dominators,
    stages: &'a Stages,
}

impl Finder<'_> {
    /// A value's uses in other stages, in groups that one load can serve, each with the block for that load.
    fn uses_elsewhere(&self, value: Value) -> Vec<(usize, Vec<Use>)> {
        let place_of = |block: usize| self.stages.places[&self.graph.blocks[block]];
        let home = self.stages.places[&value.block()];
        let mut groups: Vec<(usize, Vec<Use>)> = Vec::new();
        let mut latest = FxHashMap::default();
        for user in value.users() {
            let incoming = if user.is(LLVMPHI) { user.incoming() } else { Vec::new() };
            for (_, index) in user.operands().zip(0..).filter(|&(operand, _)| operand == value) {
                let block = self.graph.number(incoming.get(index as usize).map_or(user.block(), |&(_, from)| from));
                let place = place_of(block);
                if place == home {
                    continue;
                }
                let common = |&group: &usize| (group, self.dominators.common(groups[group].0, block));
                match latest.get(&place).map(common).filter(|&(_, common)| place_of(common) == place) {
                    Some((group, common)) => {
                        groups[group].0 = common;
                        groups[group].1.push((user, index));
                    }
                    None => {
                        latest.insert(place, groups.len());
                        groups.push((block, vec![(user, index)]));
                    }
                }
            }
        }
        for (block, _) in &mut groups {
            let before_loops = self.graph.loops.around(*block).filter_map(|it| self.dominators.immediate(it.header));
            *block = before_loops.take_while(|&it| place_of(it) == place_of(*block)).last().unwrap_or(*block);
        }
        groups
    }
}
