//! Keeps a conditional part of a loop inside that loop, where it matters which work-items run it together.
//!
//! In `while (!done) if (try_lock()) { ...; unlock(); done = true; }`, LLVM would jump from the unlock straight out of
//! the loop. Work-items in lock step run such code after the loop, so the lock's owner would wait for those that wait
//! for it. A sub-group operation there would see the work-items of every iteration at once.
//!
//! Needs: built-ins not yet linked. Leaves: `scoria.join`, which LLVM cannot jump past, where such a loop's ways meet.

use rustc_hash::FxHashMap;
use scoria_library::base_name;

use crate::error::Result;
use crate::flow;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Block, Builder, Function, Opcode, Type, Value};
use crate::program::Program;

/// The sub-group built-ins that are meant for only some of its work-items.
const PARTIAL: [&str; 5] = ["non_uniform", "clustered_reduce", "ballot", "elect", "broadcast_first"];

pub fn run(program: &mut Program) -> Result<()> {
    let mut known = Known::default();
    for function in program.module.definitions() {
        if known.of_function(function) == Actions::default() {
            continue;
        }
        let (blocks, successors) = function.graph();
        for cycle in flow::cycles(&successors) {
            let actions: Vec<_> = cycle.iter().map(|&block| known.of_block(blocks[block])).collect();
            let is_lock = actions.iter().any(|it| it.claims) && actions.iter().filter(|it| it.publishes).count() > 1;
            if is_lock || actions.iter().any(|it| it.is_partial) {
                for join in cycle.iter().map(|&block| blocks[block]).filter(|block| !block.has_one_way_in()) {
                    Intrinsic::Join.call(&Builder::before(join.start()), Type::void(), &[]);
                }
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Actions {
    /// It makes an atomic exchange, and uses the result.
    claims: bool,
    /// It makes an atomic or volatile write.
    publishes: bool,
    is_partial: bool,
}

impl Actions {
    fn and(self, other: Self) -> Self {
        Self {
            claims: self.claims || other.claims,
            publishes: self.publishes || other.publishes,
            is_partial: self.is_partial || other.is_partial,
        }
    }

    fn of_built_in(name: &str) -> Self {
        let atomic = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"));
        Self {
            claims: atomic.is_some_and(|name| name.contains("xchg") || name.contains("exchange")),
            publishes: atomic.is_some_and(|name| !name.starts_with("load") && !name.ends_with("fence")),
            is_partial: name
                .strip_prefix("sub_group_")
                .is_some_and(|name| PARTIAL.iter().any(|it| name.starts_with(it))),
        }
    }
}

#[derive(Default)]
struct Known(FxHashMap<Function, Actions>);

impl Known {
    fn of_function(&mut self, function: Function) -> Actions {
        if let Some(&actions) = self.0.get(&function) {
            return actions;
        }
        // This ends a recursion, which a later pass refuses.
        self.0.insert(function, Actions::default());
        let actions = match function.is_defined() {
            true => function.blocks().into_iter().fold(Actions::default(), |all, block| all.and(self.of_block(block))),
            false => Actions::of_built_in(base_name(function.name())),
        };
        self.0.insert(function, actions);
        actions
    }

    fn of_block(&mut self, block: Block) -> Actions {
        block.instructions().fold(Actions::default(), |all, instruction| all.and(self.of_instruction(instruction)))
    }

    fn of_instruction(&mut self, instruction: Value) -> Actions {
        let Some(callee) = instruction.callee() else {
            return Actions {
                publishes: instruction.is(Opcode::LLVMStore) && instruction.is_volatile(),
                ..Actions::default()
            };
        };
        let actions = self.of_function(callee);
        Actions { claims: actions.claims && instruction.is_used(), ..actions }
    }
}
