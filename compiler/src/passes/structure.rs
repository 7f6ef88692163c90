//! Rewires each kernel's blocks into structured control flow, as [`crate::flow`] plans it.
//!
//! Values that cross blocks pass through memory meanwhile, and LLVM puts them back into registers.
//!
//! Leaves: each entry's blocks listed in order with their merges. No later pass may change a branch.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::optimise::run_on_functions;
use crate::error::Result;
use crate::flow::{self, Exit, Node, Test};
use crate::intrinsic::Intrinsic;
use crate::llvm::{Block, Builder, Function, Opcode, Type, Value};
use crate::program::Program;

#[derive(Clone, Copy)]
pub enum Merge {
    Selection(Block),
    Loop { merge: Block, latch: Block },
}

pub fn run(program: &mut Program) -> Result<()> {
    run_on_functions(program.module, &["lower-switch,unreachableblockelim"]);
    for entry in &mut program.entries {
        separate_returns(entry.function);
        demote(entry.function);
        untangle(entry.function);
        entry.blocks = rewire(entry.function);
    }
    run_on_functions(program.module, &["mem2reg,dce"]);
    let blocks = program.entries.iter().flat_map(|entry| &entry.blocks);
    blocks.filter(|(_, merge)| matches!(merge, Some(Merge::Loop { .. }))).for_each(|&(top, _)| widen_flags(top));
    Ok(())
}

/// Gives each way to the kernel's end its own return, so that none has to be carried past other code.
fn separate_returns(function: Function) {
    let is_bare = |block: Block| block.successors().is_empty() && block.instructions().nth(1).is_none();
    let mut taken = FxHashSet::default();
    for block in function.blocks() {
        for (successor, index) in block.successors().into_iter().zip(0..) {
            if is_bare(successor) && !taken.insert(successor) {
                let own = Builder::at_end(function.append_block());
                own.return_void();
                block.set_successor(index, own.block());
            }
        }
    }
}

/// Moves phis, and values that are used outside their block, into variables.
fn demote(function: Function) {
    let variables = Builder::before(function.entry().start());
    for block in function.blocks() {
        for phi in block.phis() {
            let variable = variables.alloca(phi.ty());
            for (value, from) in phi.incoming() {
                Builder::before(from.terminator()).store(value, variable);
            }
            phi.replace(Builder::before(block.start()).load(phi.ty(), variable));
        }
    }
    // The entry block dominates all others in any arrangement.
    for block in function.blocks().into_iter().skip(1) {
        for value in block.instructions().collect::<Vec<_>>() {
            if value.users().iter().any(|user| user.block() != block) {
                pass_through(value, variables.alloca(value.ty()));
            }
        }
    }
}

/// Stores a value in a variable, from which its users in other blocks then load it.
fn pass_through(value: Value, variable: Value) {
    let (home, users) = (value.block(), value.users());
    Builder::before(home.terminator()).store(value, variable);
    for user in users {
        let incoming = if user.is(Opcode::LLVMPHI) { user.incoming() } else { Vec::new() };
        for (_, index) in user.operands().zip(0..).filter(|&(operand, _)| operand == value) {
            let place = incoming.get(index as usize).map_or(user, |(_, from)| from.terminator());
            if place.block() != home {
                user.set_operand(index, Builder::before(place).load(value.ty(), variable));
            }
        }
    }
}

/// Gives each cycle one way in: a block that dispatches to the entry that was meant. LLVM 22's `fix-irreducible`
/// loses values where such cycles nest.
fn untangle(function: Function) {
    let (blocks, successors) = function.graph();
    let mut detours = FxHashMap::default();
    for entries in flow::tangles(&successors) {
        let meant = Builder::before(function.entry().start()).alloca(Type::int(32));
        let mut dispatch = Builder::at_end(function.append_block());
        let hub = dispatch.block();
        for (&entry, number) in entries.iter().zip(0..) {
            detours.insert(blocks[entry], (meant, number, hub));
            if number + 1 == entries.len() as u32 {
                dispatch.jump(blocks[entry]);
            } else {
                let (is_meant, others) =
                    (dispatch.equals(dispatch.load(Type::int(32), meant), number.into()), dispatch.new_block());
                dispatch.branch(is_meant, blocks[entry], others.block());
                dispatch = others;
            }
        }
    }
    for block in blocks {
        for (successor, index) in block.successors().into_iter().zip(0..) {
            if let Some(&(meant, number, hub)) = detours.get(&successor) {
                let detour = Builder::at_end(function.append_block());
                detour.store(Value::u32(number), meant);
                detour.jump(hub);
                block.set_successor(index, detour.block());
            }
        }
    }
}

fn rewire(function: Function) -> Vec<(Block, Option<Merge>)> {
    let (originals, successors) = function.graph();
    let plan = flow::plan(&successors);

    let choice = Builder::before(function.entry().start()).alloca(Type::int(32));
    let block_of = |node: &Node| node.block.map_or_else(|| function.append_block(), |number| originals[number]);
    let blocks: Vec<_> = plan.nodes.iter().map(block_of).collect();
    for (node, &block) in plan.nodes.iter().zip(&blocks) {
        let build = Builder::at_end(block);
        let condition = node.block.and_then(|number| {
            let condition = block.terminator().condition();
            block.terminator().erase();
            record_choice(&build, choice, condition, &successors[number], &node.records);
            condition
        });
        match node.exit {
            Exit::End if node.block.is_some() => build.return_void(),
            Exit::End => build.unreachable(),
            Exit::Jump(to) => build.jump(blocks[to]),
            Exit::Branch(test, then, otherwise) => {
                let condition = match test {
                    Test::Original => condition.expect("a block with two successors has a condition"),
                    Test::Chose(number) => build.equals(build.load(Type::int(32), choice), number as i64),
                };
                build.branch(condition, blocks[then], blocks[otherwise])
            }
        };
    }
    let merge = |merge| match merge {
        flow::Merge::Selection(merge) => Merge::Selection(blocks[merge]),
        flow::Merge::Loop { merge, latch } => Merge::Loop { merge: blocks[merge], latch: blocks[latch] },
    };
    plan.order.iter().map(|&node| (blocks[node], plan.nodes[node].merge.map(merge))).collect()
}

fn record_choice(build: &Builder, choice: Value, condition: Option<Value>, successors: &[usize], records: &[bool]) {
    let recorded = successors.iter().zip(records).filter(|&(_, &records)| records);
    match (&recorded.map(|(&number, _)| Value::u32(number as u32)).collect::<Vec<_>>()[..], condition) {
        (&[then, otherwise], Some(condition)) => build.store(build.select(condition, then, otherwise), choice),
        (&[only], _) => build.store(only, choice),
        _ => return,
    };
}

/// NVIDIA's compiler crashes when loops hand a Boolean from one phi to another, so a loop's Boolean phis become integers.
/// Each passes through a bit-field instruction, or that compiler would turn them back.
fn widen_flags(top: Block) {
    for flag in top.phis().into_iter().filter(|phi| phi.ty() == Type::int(1)) {
        let widen = |(value, from): (Value, Block)| {
            let build = Builder::before(from.terminator());
            let operands =
                [Value::u32(Op::BitFieldUExtract as u32), build.resize(value, 32), Value::u32(0), Value::u32(1)];
            (Intrinsic::Op.call(&build, Type::int(32), &operands), from)
        };
        let number =
            Builder::before(flag).phi(Type::int(32), &flag.incoming().into_iter().map(widen).collect::<Vec<_>>());
        flag.replace(Builder::before(top.start()).equals(number, 1));
    }
}
