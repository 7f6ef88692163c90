//! Cuts a function into stages: pieces that have one way in, their *head*, and end at a call or a barrier.
//!
//! Work-items wait for each other only between stages. So a stage also ends where ways from several meet, and at the top
//! and the exits of a loop that holds a call.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Scope;

use crate::analysis::calls::defined_callee;
use crate::analysis::graph::Graph;
use crate::flow::reverse_post_order;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Block, Builder, Function, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// The kernel's code that comes after no call.
    Before,
    /// In the stage with this head.
    Stage(Block),
    /// The kernel's code that leads to no call.
    After,
}

pub struct Stages {
    pub places: FxHashMap<Block, Place>,
    /// In the order in which work-items are to take them: a loop's top comes after its body, and before its exits.
    pub heads: Vec<Block>,
    /// The blocks that come after the stages, and that they lead to.
    pub exits: Vec<Block>,
    /// The blocks that end by naming their successor as the next stage.
    pub handovers: FxHashSet<Block>,
    /// Each phi of a head or an exit, with its values and the blocks at whose ends it gets them.
    pub phis: Vec<(Value, Vec<(Value, Block)>)>,
}

pub fn is_barrier(instruction: Value) -> bool {
    Intrinsic::called_by(instruction) == Some(Intrinsic::ControlBarrier)
        && instruction.operand(0).as_int() == Some(Scope::Workgroup as u64)
}

impl Stages {
    /// A call of a routine that is among `exclusive` starts a stage, so that work-items from other calls do not join it.
    pub fn cut(function: Function, is_kernel: bool, exclusive: &[Function]) -> Self {
        let (mut calls, mut barriers, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        // From the end, so that each split moves few instructions.
        let instructions = function.instructions();
        for (&instruction, &following) in instructions.iter().zip(&instructions[1..]).rev() {
            let callee = defined_callee(instruction);
            if callee.is_none() && !is_barrier(instruction) {
                continue;
            }
            following.split_block();
            if callee.is_some_and(|callee| exclusive.contains(&callee)) {
                starts.push(instruction.split_block());
            }
            (if callee.is_some() { &mut calls } else { &mut barriers }).push(instruction);
        }
        let graph = Graph::of(function);
        let count = graph.blocks.len();
        let mut pauses: Vec<_> = calls.iter().map(|&call| graph.block_of(call)).collect();
        let mut heads: Vec<_> = starts.iter().map(|&block| graph.number(block)).collect();

        let mut places = vec![None; count];
        if is_kernel {
            let resumed = pauses.iter().map(|&block| graph.successors[block][0]).chain(heads.iter().copied());
            let follows = spread(resumed.collect(), &graph.successors);
            let leads = spread(pauses.clone(), &graph.predecessors);
            for block in (0..count).filter(|&block| !follows[block] || !leads[block]) {
                places[block] = Some(if leads[block] { Place::Before } else { Place::After });
            }
        } else {
            heads.push(0);
        }
        let is_inside: Vec<_> = places.iter().map(Option::is_none).collect();
        pauses.extend(barriers.iter().map(|&barrier| graph.block_of(barrier)).filter(|&block| is_inside[block]));

        let mut is_pause = vec![false; count];
        let mut paused_loops = FxHashSet::default();
        for &block in &pauses {
            is_pause[block] = true;
            heads.push(graph.successors[block][0]);
            for around in graph.loops.around(block).take_while(|it| paused_loops.insert(it.header)) {
                let ways_on = around.blocks.iter().flat_map(|&block| &graph.successors[block]);
                heads.extend(ways_on.filter(|&&to| to == around.header || !around.holds(to)));
            }
        }
        for from in 0..count {
            heads.extend(graph.successors[from].iter().filter(|&&to| is_inside[to] != is_inside[from]));
        }
        let mut is_head = vec![false; count];
        for block in heads {
            is_head[block] = true;
        }
        let order = sorted(&graph, false);
        assign(&graph, &order, &is_inside, &mut is_head, &mut places);

        let listed = |inside: bool| {
            let heads = sorted(&graph, true).into_iter().filter(|&block| is_head[block] && is_inside[block] == inside);
            heads.map(|block| graph.blocks[block]).collect()
        };
        let mut stages = Self {
            places: graph.blocks.iter().zip(places).map(|(&block, it)| (block, it.expect("within reach"))).collect(),
            heads: listed(true),
            exits: listed(false),
            handovers: FxHashSet::default(),
            phis: Vec::new(),
        };
        for head in order.into_iter().filter(|&block| is_head[block]) {
            let ways_in = graph.predecessors[head].iter().filter(|&&from| !is_pause[from]);
            stages.hand_over(graph.blocks[head], ways_in.map(|&from| graph.blocks[from]));
        }
        stages
    }

    /// The heads of the stages that only name another, each with the first one after it that does more.
    pub fn empty_ones(&self) -> FxHashMap<Block, Block> {
        let only_successor = |block: Block| match block.successors()[..] {
            [next] if block.instructions().nth(1).is_none() => Some(next),
            _ => None,
        };
        let (mut found, mut kept) = (FxHashMap::default(), FxHashSet::default());
        for &head in self.heads.iter().rev() {
            let edge = only_successor(head).filter(|edge| self.handovers.contains(edge));
            let next = edge.and_then(only_successor).map(|next| found.get(&next).copied().unwrap_or(next));
            match next.filter(|next| kept.contains(next)) {
                Some(next) => _ = found.insert(head, next),
                None => _ = kept.insert(head),
            }
        }
        found
    }

    /// Gives each of these ways to a head a block of its own.
    fn hand_over(&mut self, head: Block, ways_in: impl Iterator<Item = Block>) {
        let mut edges = FxHashMap::default();
        for from in ways_in {
            let edge = Builder::at_end(head.function().append_block());
            edge.jump(head);
            from.redirect(head, edge.block());
            self.places.insert(edge.block(), self.places[&from]);
            if [from, head].iter().any(|block| matches!(self.places[block], Place::Stage(_))) {
                self.handovers.insert(edge.block());
            }
            edges.insert(from, edge.block());
        }
        for phi in head.phis() {
            self.phis.push((phi, phi.incoming().into_iter().map(|(value, from)| (value, edges[&from])).collect()));
        }
    }
}

/// Puts each block that is inside into the stage of its predecessors, or makes it a head if they are in several.
fn assign(graph: &Graph, order: &[usize], is_inside: &[bool], is_head: &mut [bool], places: &mut [Option<Place>]) {
    // Only a cycle with several ways in needs a second round.
    loop {
        let inside = || order.iter().copied().filter(|&block| is_inside[block]);
        for block in inside() {
            places[block] = None;
        }
        for block in inside() {
            let mut earlier = graph.predecessors[block].iter().filter_map(|&from| places[from]);
            let first = earlier.next();
            is_head[block] |= earlier.any(|other| Some(other) != first);
            places[block] = if is_head[block] { Some(Place::Stage(graph.blocks[block])) } else { first };
        }
        let is_split = |&block: &usize| {
            !is_head[block] && graph.predecessors[block].iter().any(|&from| places[from] != places[block])
        };
        let split: Vec<_> = inside().filter(is_split).collect();
        if split.is_empty() {
            return;
        }
        for block in split {
            is_head[block] = true;
        }
    }
}

/// The blocks, with those of each loop together, and each after those that lead to it within a turn. A loop's header is
/// the first of them, or the last.
pub fn sorted(graph: &Graph, has_headers_last: bool) -> Vec<usize> {
    let mut order = reverse_post_order(&graph.successors);
    let mut rank = vec![0; graph.blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        rank[block] = position;
    }
    order.sort_by_cached_key(|&block| {
        let is_last = has_headers_last && graph.loops.headed_by(block).is_some();
        let mut path = vec![if is_last { usize::MAX } else { rank[block] }];
        path.extend(graph.loops.around(block).map(|it| rank[it.header]));
        path.reverse();
        path
    });
    order
}

/// Which blocks are among these, or can be reached from them.
fn spread(mut waiting: Vec<usize>, edges: &[Vec<usize>]) -> Vec<bool> {
    let mut found = vec![false; edges.len()];
    while let Some(block) = waiting.pop() {
        if !std::mem::replace(&mut found[block], true) {
            waiting.extend(&edges[block]);
        }
    }
    found
}
