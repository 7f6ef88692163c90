//! Adds the barrier that kernels often lack between one reduction and the next: all work-items read the result from the
//! first element of a local array, and each then overwrites its own.
//!
//! A GPU's sub-groups keep so close together that the race seldom shows. Where they run one after another, the first
//! always overwrites the result before the others have read it.
//!
//! Needs: everything inlined, and address spaces inferred.
//! Leaves: a barrier before such a store, if another follows it with no branch between. Every work-item then reaches both.

use spirv::{MemorySemantics, Scope};

use crate::analysis::accesses::{Access, shared_accesses};
use crate::analysis::fences::{Rule, plan_fences};
use crate::analysis::graph::Graph;
use crate::analysis::grouping::has_scope;
use crate::analysis::overlap::Overlaps;
use crate::analysis::warps::{WARP, ordered_by_barrier};
use crate::error::Result;
use crate::flow::Loop;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Builder, Value};
use crate::program::Program;
use crate::rewrite::barriers::local_barrier;

/// How many instructions after a store are searched for a barrier.
const MOST_SEARCHED: usize = 256;

pub fn run(program: &mut Program) -> Result<()> {
    let module = program.module;
    if Intrinsic::ControlBarrier.calls(module).is_empty() {
        return Ok(());
    }
    for entry in &program.entries {
        let mut accesses = shared_accesses(module, entry.function, &entry.kernel);
        accesses.retain(|access| access.storage == MemorySemantics::WORKGROUP_MEMORY && !access.is_atomic);
        let graph = Graph::of(entry.function);
        let overlaps = Overlaps::new(module, &graph, entry.kernel.required_group_size, WARP);
        let mut rule = Broadcasts { graph: &graph, overlaps, overwrites: Vec::new() };
        plan_fences(&graph, &accesses, &mut rule);
        for store in rule.overwrites {
            local_barrier(&Builder::before(store));
        }
    }
    Ok(())
}

struct Broadcasts<'a> {
    graph: &'a Graph,
    overlaps: Overlaps<'a>,
    /// The planner also fences where it has lost count of accesses, and a barrier may not go just anywhere.
    overwrites: Vec<Value>,
}

impl Rule for Broadcasts<'_> {
    fn ordered_by(instruction: Value) -> MemorySemantics {
        ordered_by_barrier(instruction)
    }

    fn must_separate(&mut self, first: &Access, second: &Access, turned: Option<&Loop>) -> bool {
        let store = second.reach.instruction;
        let overwrites = !first.writes
            && self.overlaps.is_first_element(first.reach.address, second.reach.address, turned)
            && leads_to_barrier(self.graph, store);
        if overwrites {
            self.overwrites.push(store);
        }
        overwrites
    }
}

/// Whether the work-items that run an instruction are just those that go on to a barrier of the group.
fn leads_to_barrier(graph: &Graph, instruction: Value) -> bool {
    let sole_successor = |&block: &usize| match graph.successors[block][..] {
        [next] if graph.predecessors[next].len() == 1 => Some(next),
        _ => None,
    };
    let blocks = std::iter::successors(Some(graph.block_of(instruction)), sole_successor);
    let later = blocks.flat_map(|block| graph.blocks[block].instructions()).skip_while(|&it| it != instruction);
    let is_barrier =
        |it| Intrinsic::called_by(it) == Some(Intrinsic::ControlBarrier) && has_scope(it, Scope::Workgroup);
    later.take(MOST_SEARCHED).any(is_barrier)
}
