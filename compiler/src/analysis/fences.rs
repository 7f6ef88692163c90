//! Finds where fences must go, so that one lies on every way between two accesses that conflict.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use spirv::MemorySemantics;

use super::accesses::Access;
use super::graph::Graph;
use crate::flow::{self, Loop};
use crate::llvm::Value;

/// How many reads, and how many writes, are told apart. Further ones are taken to overlap everything.
const MOST_PENDING: usize = 256;
/// How many blocks past a branch are searched for accesses. Later branches search the rest.
const MOST_BRANCHED: usize = 16;

/// What a kind of fence is for.
pub trait Rule {
    /// Whether a fence goes before the branches that lead to its access. Without one there, a compiler may make two
    /// branches in a row the sides of one, and no fence within those orders them.
    const PRECEDES_BRANCHES: bool = false;

    /// The storage whose accesses an instruction already separates.
    fn ordered_by(instruction: Value) -> MemorySemantics;

    /// It is asked about accesses that may be to one object, and of which one writes. `turned` is the outermost loop
    /// that starts another turn between them.
    fn must_separate(&mut self, first: &Access, second: &Access, turned: Option<&Loop>) -> bool;
}

/// The instructions that need a fence before them, each with the storage that it must order. `accesses` are in the
/// function's order.
pub fn plan_fences(graph: &Graph, accesses: &[Access], rule: &mut impl Rule) -> Vec<(Value, MemorySemantics)> {
    let mut planner = Planner::new(graph, accesses, rule);
    planner.plan();
    let fenced = planner.steps.iter().flatten().filter(|step| !step.added.is_empty());
    fenced.map(|step| (step.instruction, step.added)).collect()
}

/// An instruction that accesses memory, orders it, or ends a block.
struct Step {
    instruction: Value,
    /// By their numbers.
    accesses: Vec<usize>,
    /// What the instruction itself orders.
    orders: MemorySemantics,
    /// What a new fence before it must order.
    added: MemorySemantics,
}

/// An access that nothing has ordered yet, and the header of the outermost loop that has turned since.
type Unordered = (usize, Option<usize>);

#[derive(Clone, Default, PartialEq)]
struct Pending {
    reads: BTreeSet<Unordered>,
    writes: BTreeSet<Unordered>,
}

struct Planner<'a, R> {
    graph: &'a Graph,
    rule: &'a mut R,
    accesses: &'a [Access],
    /// For each block.
    steps: Vec<Vec<Step>>,
    /// Pairs that were found to need no fence.
    harmless: FxHashSet<(Unordered, usize)>,
}

impl<'a, R: Rule> Planner<'a, R> {
    fn new(graph: &'a Graph, accesses: &'a [Access], rule: &'a mut R) -> Self {
        let mut left = (0..accesses.len()).peekable();
        let mut steps: Vec<Vec<Step>> = Vec::new();
        for block in &graph.blocks {
            let step_of = |instruction| {
                let next_own = || left.next_if(|&number| accesses[number].reach.instruction == instruction);
                let accesses = std::iter::from_fn(next_own).collect();
                Step { instruction, accesses, orders: R::ordered_by(instruction), added: MemorySemantics::empty() }
            };
            let matters = |step: &Step| {
                !step.accesses.is_empty() || !step.orders.is_empty() || step.instruction == block.terminator()
            };
            steps.push(block.instructions().map(step_of).filter(matters).collect());
        }
        Self { graph, rule, accesses, steps, harmless: FxHashSet::default() }
    }

    /// Follows what is pending through the graph until that no longer changes.
    fn plan(&mut self) {
        let graph = self.graph;
        let order = flow::reverse_post_order(&graph.successors);
        let mut at_end = vec![Pending::default(); graph.blocks.len()];
        let mut is_stale = vec![true; graph.blocks.len()];
        while order.iter().any(|&block| is_stale[block]) {
            for &block in &order {
                if !std::mem::take(&mut is_stale[block]) {
                    continue;
                }
                let mut pending = Pending::default();
                for &from in &graph.predecessors[block] {
                    self.carry(&at_end[from], from, block, &mut pending);
                }
                let pending = self.run_through(block, pending);
                // Only growing ensures an end. What a later fence has cut off is harmless here.
                let before = at_end[block].reads.len() + at_end[block].writes.len();
                at_end[block].add(&pending);
                if at_end[block].reads.len() + at_end[block].writes.len() > before {
                    graph.successors[block].iter().for_each(|&next| is_stale[next] = true);
                }
            }
        }
    }

    fn carry(&self, pending: &Pending, from: usize, to: usize, into: &mut Pending) {
        let loops = &self.graph.loops;
        if !loops.starts_a_turn(from, to) {
            return into.add(pending);
        }
        let turn = |&(access, turned): &Unordered| {
            let is_outer = turned.and_then(|header| loops.headed_by(header)).is_some_and(|it| it.holds(to));
            (access, if is_outer { turned } else { Some(to) })
        };
        into.add(&Pending {
            reads: pending.reads.iter().map(turn).collect(),
            writes: pending.writes.iter().map(turn).collect(),
        });
    }

    fn run_through(&mut self, block: usize, mut pending: Pending) -> Pending {
        for index in 0..self.steps[block].len() {
            let own = self.steps[block][index].accesses.clone();
            let is_last = index + 1 == self.steps[block].len();
            let ahead = if is_last { self.ahead_of(block) } else { Vec::new() };
            for &access in own.iter().chain(&ahead) {
                pending.remove(self.steps[block][index].added, self.accesses);
                if self.needs_fence(&pending, access) {
                    self.steps[block][index].added |= self.accesses[access].storage;
                }
            }
            let step = &self.steps[block][index];
            pending.remove(step.added | step.orders, self.accesses);
            for access in own {
                let list = if self.accesses[access].writes { &mut pending.writes } else { &mut pending.reads };
                if list.len() < MOST_PENDING {
                    list.insert((access, None));
                }
            }
        }
        pending
    }

    /// The later accesses whose fence had better be at the end of this block.
    fn ahead_of(&self, block: usize) -> Vec<usize> {
        let is_branch = self.graph.successors[block].len() > 1;
        if is_branch && R::PRECEDES_BRANCHES { self.guarded_by(block) } else { self.in_loop_entered_from(block) }
    }

    /// The accesses that are reached only by this block's branch, in the same turn and before any barrier.
    fn guarded_by(&self, branch: usize) -> Vec<usize> {
        let graph = self.graph;
        let innermost_loop = |block| graph.loops.around(block).next().map(|it| it.header);
        let is_guarded =
            |&block: &usize| graph.predecessors[block].len() == 1 && innermost_loop(block) == innermost_loop(branch);
        let guarded_successors = |block: usize| graph.successors[block].iter().copied().filter(is_guarded);
        let (mut blocks, mut accesses) = (Vec::from_iter(guarded_successors(branch)), Vec::new());
        for next in 0..MOST_BRANCHED {
            let Some(&block) = blocks.get(next) else { break };
            let steps = &self.steps[block];
            let barrier = steps.iter().position(|step| !step.orders.is_empty());
            accesses.extend(steps[..barrier.unwrap_or(steps.len())].iter().flat_map(|step| &step.accesses));
            if barrier.is_none() {
                blocks.extend(guarded_successors(block));
            }
        }
        accesses
    }

    /// The accesses of a loop without barriers that starts after this block. One fence before it can serve them all.
    fn in_loop_entered_from(&self, block: usize) -> Vec<usize> {
        let &[next] = &self.graph.successors[block][..] else { return Vec::new() };
        let Some(entered) = self.graph.loops.headed_by(next).filter(|it| !it.holds(block)) else { return Vec::new() };
        let steps = || entered.blocks.iter().flat_map(|&block| &self.steps[block]);
        if steps().any(|step| !step.orders.is_empty()) {
            return Vec::new();
        }
        steps().flat_map(|step| step.accesses.iter().copied()).collect()
    }

    fn needs_fence(&mut self, pending: &Pending, later: usize) -> bool {
        let writes = self.accesses[later].writes;
        if (if writes { &pending.reads } else { &pending.writes }).len() >= MOST_PENDING {
            return true;
        }
        let no_reads = BTreeSet::new();
        let mut earlier = pending.writes.iter().chain(if writes { &pending.reads } else { &no_reads });
        earlier.any(|&earlier| {
            let needs_fence = !self.harmless.contains(&(earlier, later)) && self.must_be_separated(earlier, later);
            if !needs_fence {
                self.harmless.insert((earlier, later));
            }
            needs_fence
        })
    }

    fn must_be_separated(&mut self, (earlier, turned): Unordered, later: usize) -> bool {
        let (first, second) = (&self.accesses[earlier], &self.accesses[later]);
        let turned = turned.and_then(|header| self.graph.loops.headed_by(header));
        first.may_share_object(second) && self.rule.must_separate(first, second, turned)
    }
}

impl Pending {
    fn add(&mut self, other: &Self) {
        for (list, more) in [(&mut self.reads, &other.reads), (&mut self.writes, &other.writes)] {
            if list.is_empty() {
                list.clone_from(more);
            } else {
                let new: Vec<_> = more.difference(list).take(MOST_PENDING - list.len()).copied().collect();
                list.extend(new);
            }
        }
    }

    fn remove(&mut self, ordered: MemorySemantics, accesses: &[Access]) {
        if !ordered.is_empty() {
            for list in [&mut self.reads, &mut self.writes] {
                list.retain(|&(access, _)| !ordered.contains(accesses[access].storage));
            }
        }
    }
}
