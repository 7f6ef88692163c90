//! Keeps what is written inside a loop in that loop, where it matters which work-items run it together.
//!
//! In `for (...) if (try_lock()) { ...; unlock(); break; }`, the unlock leads out of the loop, so to a compiler it
//! comes after the loop. Work-items in lock step would run it only once all have left, and the lock's owner would wait
//! for those that wait for it. A sub-group operation there would see the work-items of every turn at once.
//!
//! Needs: blocks in the order of the source, and built-ins not yet linked.
//! Leaves: such loops with one way out, at their end.

use rustc_hash::FxHashMap;
use scoria_library::base_name;

use crate::analysis::graph::Graph;
use crate::error::Result;
use crate::flow::Loop;
use crate::llvm::{Block, Function, Opcode, Space, Value};
use crate::program::Program;
use crate::rewrite::demote::demote;
use crate::rewrite::funnel::{Region, funnel};

/// The sub-group built-ins that are meant for only some of its work-items.
const PARTIAL: [&str; 5] = ["non_uniform", "clustered_reduce", "ballot", "elect", "broadcast_first"];

pub fn run(program: &mut Program) -> Result<()> {
    // A SPIR-V program has been through an optimiser, which leaves its blocks in any order.
    let is_from_source = program.module.has_mark("llvm.ident");
    let mut known = Known::default();
    for function in program.module.definitions() {
        let actions = known.of_function(function);
        if !(actions.is_partial || (actions.observes && actions.publishes)) {
            continue;
        }
        let graph = Graph::of(function);
        let mut regions = Vec::new();
        for found in &graph.loops.all {
            let blocks = if is_from_source { written_blocks(&graph, found, &mut known) } else { found.blocks.clone() };
            if needs_keeping(&graph, found, &blocks, &mut known) {
                regions.push(region(&graph, found, &blocks));
            }
        }
        if !regions.is_empty() {
            keep(function, regions);
        }
    }
    Ok(())
}

/// `regions` has each before those inside it.
fn keep(function: Function, mut regions: Vec<Region>) {
    for block in function.blocks().into_iter().filter(|block| block.successors().is_empty()) {
        block.terminator().split_block();
    }
    demote(function);
    while let Some(inner) = regions.pop() {
        let added = funnel(&inner);
        for outer in regions.iter_mut().filter(|outer| outer.blocks.contains(&inner.entry)) {
            outer.blocks.extend(&added);
        }
    }
}

fn region(graph: &Graph, found: &Loop, blocks: &[usize]) -> Region {
    let blocks = blocks.iter().map(|&block| graph.blocks[block]).collect();
    Region { entry: graph.blocks[found.header], blocks, resumes: vec![graph.blocks[found.header]] }
}

/// A loop's blocks, and those that leave it but stand between its braces. clang puts these after the header, and before
/// the last block that starts another turn or that the loop's test leads to.
fn written_blocks(graph: &Graph, found: &Loop, known: &mut Known) -> Vec<usize> {
    let is_test = |&&block: &&usize| graph.blocks[block].terminator().condition().is_some();
    let tested = found.blocks.iter().filter(is_test).flat_map(|&block| &graph.successors[block]);
    let after_cycle = found.blocks.last().expect("a loop has a block") + 1;
    let mut end = tested.copied().fold(after_cycle, usize::max);
    if ends_in_break(graph, found, end) && !known.of_block(graph.blocks[end]).meets {
        end += 1;
    }
    let mut blocks = found.blocks.clone();
    for block in found.header..end {
        let ways_in = &graph.predecessors[block];
        if !found.holds(block) && ways_in.iter().any(|from| blocks.contains(from)) {
            blocks.push(block);
        }
    }
    blocks
}

/// Whether a block may be the `...; break;` of `while (true) { if (x) continue; ...; break; }`. It has the place of the
/// code after `while (x) {}`, which seldom goes on to a block of its own, and does at the end of a `for`'s body.
fn ends_in_break(graph: &Graph, found: &Loop, block: usize) -> bool {
    let Some(&[test]) = graph.predecessors.get(block).map(|ways_in| &ways_in[..]) else { return false };
    let only_continues = |&arm: &usize| {
        graph.successors[arm] == [found.header] && graph.blocks[arm].start() == graph.blocks[arm].terminator()
    };
    let follows_test = found.holds(test) && graph.successors[test].iter().any(only_continues);
    follows_test && graph.successors[block] == [block + 1] && graph.predecessors[block + 1] == [block]
}

fn needs_keeping(graph: &Graph, found: &Loop, blocks: &[usize], known: &mut Known) -> bool {
    // Walking back from the header finds the blocks that can start another turn.
    let mut staying = vec![found.header];
    let mut is_staying = vec![false; graph.blocks.len()];
    is_staying[found.header] = true;
    while let Some(block) = staying.pop() {
        for &from in &graph.predecessors[block] {
            if found.holds(from) && !jumps_through_clean_up(graph.blocks[from]) && !is_staying[from] {
                is_staying[from] = true;
                staying.push(from);
            }
        }
    }
    let (mut inside, mut leaving) = (Actions::default(), Actions::default());
    for &block in blocks {
        let part = if is_staying[block] { &mut inside } else { &mut leaving };
        *part = part.and(known.of_block(graph.blocks[block]));
    }
    inside.is_partial
        || leaving.is_partial
        || (inside.observes && leaving.publishes)
        || (inside.publishes && leaving.observes)
}

/// A jump out of a variable's scope shares the code that ends it with the plain way on. clang stores where the jump is
/// bound, as a number above zero, and switches on that afterwards.
fn jumps_through_clean_up(block: Block) -> bool {
    let Some(store) = block.instructions().take_while(|&it| it != block.terminator()).last() else { return false };
    let is_switched_on =
        |user: &Value| user.is(Opcode::LLVMLoad) && user.users().iter().any(|it| it.is(Opcode::LLVMSwitch));
    store.is(Opcode::LLVMStore)
        && store.operand(0).as_int().is_some_and(|number| number > 0)
        && store.operand(1).is(Opcode::LLVMAlloca)
        && store.operand(1).users().iter().any(is_switched_on)
}

#[derive(Clone, Copy, Default)]
struct Actions {
    /// It reads what another work-item may have just written: local or `volatile` memory, or by an atomic.
    observes: bool,
    /// It writes in one of those ways.
    publishes: bool,
    is_partial: bool,
    /// All of a group or sub-group must be there together, as at a barrier.
    meets: bool,
}

impl Actions {
    fn and(self, other: Self) -> Self {
        Self {
            observes: self.observes || other.observes,
            publishes: self.publishes || other.publishes,
            is_partial: self.is_partial || other.is_partial,
            meets: self.meets || other.meets,
        }
    }

    fn of_built_in(call: Value, name: &str) -> Self {
        // Inline PTX counts as the built-ins that it stands for.
        let name = match name.strip_prefix("__ptx_") {
            Some(instruction) if ["vote", "activemask", "shfl"].iter().any(|it| instruction.starts_with(it)) => {
                "sub_group_non_uniform"
            }
            Some(instruction) => instruction,
            None => name,
        };
        let atomic = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")).filter(|it| !it.ends_with("fence"));
        let is_partial =
            name.strip_prefix("sub_group_").is_some_and(|name| PARTIAL.iter().any(|it| name.starts_with(it)));
        let is_collective = name.starts_with("bar") || (name.contains("group_") && !name.starts_with("get_"));
        Self {
            observes: atomic.is_some() && call.is_used(),
            publishes: atomic.is_some_and(|name| !name.starts_with("load")),
            is_partial,
            meets: is_collective && !is_partial,
        }
    }

    fn of_access(access: Value, address: Value) -> Self {
        let space = address.ty().space();
        let is_shared = space == Some(Space::Local) || (access.is_volatile() && space != Some(Space::Private));
        let is_load = access.is(Opcode::LLVMLoad);
        Self { observes: is_shared && is_load, publishes: is_shared && !is_load, ..Self::default() }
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
        let actions =
            function.blocks().into_iter().fold(Actions::default(), |all, block| all.and(self.of_block(block)));
        self.0.insert(function, actions);
        actions
    }

    fn of_block(&mut self, block: Block) -> Actions {
        block.instructions().fold(Actions::default(), |all, instruction| all.and(self.of_instruction(instruction)))
    }

    fn of_instruction(&mut self, instruction: Value) -> Actions {
        match (instruction.address(), instruction.callee()) {
            (Some(address), _) => Actions::of_access(instruction, address),
            (_, Some(callee)) if callee.is_defined() => self.of_function(callee),
            (_, Some(callee)) => Actions::of_built_in(instruction, base_name(callee.name())),
            _ => Actions::default(),
        }
    }
}
