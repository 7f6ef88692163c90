//! Rewires each kernel's blocks into structured control flow, as [`crate::flow`] plans it.
//!
//! Values that cross blocks pass through memory meanwhile, and LLVM puts them back into registers.
//!
//! Needs: no later pass that changes a branch.
//! Leaves: no `switch`, and each entry's blocks listed in order with their merges.

use rustc_hash::FxHashSet;
use scoria_quirks::Quirks;

use crate::error::{Error, Result};
use crate::flow::{self, Exit, Node, Test};
use crate::intrinsic::{Intrinsic, opaque_word};
use crate::llvm::{Block, Builder, Function, Type, Value};
use crate::program::{Merge, Program};
use crate::rewrite::demote::demote;
use crate::rewrite::untangle::untangle;

pub fn run(program: &mut Program) -> Result<()> {
    program.module.run_on_functions(&["lower-switch,unreachableblockelim"]);
    let limits = program.device.limits;
    for entry in &mut program.entries {
        let barriers = Intrinsic::ControlBarrier.calls(program.module);
        let has_barrier = barriers.iter().any(|barrier| barrier.block().function() == entry.function);
        let most_nested = limits.nesting.min(if has_barrier { limits.nesting_with_barrier } else { usize::MAX });
        separate_returns(entry.function);
        limit_returns(entry.function, limits.returns);
        demote(entry.function);
        untangle(entry.function);
        entry.blocks = rewire(entry.function, most_nested).ok_or_else(|| {
            let name = &entry.kernel.name;
            Error::program(format!(
                "kernel '{name}' is past this device's limit of {most_nested} nested loops and branches"
            ))
        })?;
    }
    program.module.run_on_functions(&["mem2reg,dce"]);
    if program.device.has(Quirks::CRASHES_ON_LOOP_FLAGS) {
        for &(block, merge) in program.entries.iter().flat_map(|entry| &entry.blocks) {
            if let Some(Merge::Loop { .. }) = merge {
                widen_flags(block);
            }
        }
    }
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

/// Leads the returns past the first few to one.
fn limit_returns(function: Function, most_returns: usize) {
    let ends = function.blocks().into_iter().filter(|block| block.successors().is_empty());
    let mut common = None;
    for end in ends.skip(most_returns) {
        let common = *common.get_or_insert_with(|| Builder::at_end(function.append_block()).return_void().block());
        end.terminator().erase();
        Builder::at_end(end).jump(common);
    }
}

fn rewire(function: Function, most_nested: usize) -> Option<Vec<(Block, Option<Merge>)>> {
    let (originals, successors) = function.graph();
    let plan = flow::plan(&successors, most_nested)?;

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
    Some(plan.order.iter().map(|&node| (blocks[node], plan.nodes[node].merge.map(merge))).collect())
}

fn record_choice(build: &Builder, choice: Value, condition: Option<Value>, successors: &[usize], records: &[bool]) {
    let recorded = successors.iter().zip(records).filter(|&(_, &records)| records);
    match (&recorded.map(|(&number, _)| Value::u32(number as u32)).collect::<Vec<_>>()[..], condition) {
        (&[then, otherwise], Some(condition)) => build.store(build.select(condition, then, otherwise), choice),
        (&[only], _) => build.store(only, choice),
        _ => return,
    };
}

/// Makes integers of a loop's Boolean phis. Each passes through a bit-field instruction, or the driver would turn them
/// back.
fn widen_flags(top: Block) {
    for flag in top.phis().into_iter().filter(|phi| phi.ty() == Type::int(1)) {
        let widen = |(value, from): (Value, Block)| {
            let build = Builder::before(from.terminator());
            (opaque_word(&build, build.resize(value, 32), 1), from)
        };
        let number =
            Builder::before(flag).phi(Type::int(32), &flag.incoming().into_iter().map(widen).collect::<Vec<_>>());
        flag.replace(Builder::before(top.start()).equals(number, 1));
    }
}
