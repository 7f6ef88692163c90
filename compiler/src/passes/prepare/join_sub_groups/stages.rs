//! Puts barriers where only some work-items go, by leading all of them there.
//!
//! The blocks are put in one order, and cut into stages at the barriers. Each work-item keeps the number of its next
//! block, and passes by the stages that do not have it. A loop around a barrier turns until no work-item is left in it.

use std::ops::Range;

use crate::analysis::graph::Graph;
use crate::flow::ranks;
use crate::llvm::{Block, Builder, Function, Opcode, Predicate, Space, Type, Value};
use crate::memory_model::{GROUP_SCOPE, RELAXED};
use crate::rewrite::barriers::local_barrier;
use crate::rewrite::demote::demote;
use crate::rewrite::untangle::{dispatch, untangle};

/// The local memory in which a group decides whether its loops go on.
pub const VOTE_BYTES: u64 = 8;

pub fn meet_before(function: Function, meetings: &[Value], may_vote: bool) {
    // A split moves all that follows, so the last goes first.
    let starts: Vec<_> = meetings.iter().rev().map(|meeting| meeting.split_block()).collect();
    // The entry keeps the variables, and is in no stage.
    function.entry().terminator().split_block();
    demote(function);
    // Work-items that come into a loop by different ways must reach its own barriers in the same turn.
    untangle(function);
    let plan = Plan::new(Graph::of(function), &starts);
    if may_vote || plan.loops.is_empty() {
        rewire(function, &plan);
    }
    function.run_passes(&["mem2reg"]);
}

/// Blocks go by their places in the order. The kernel's end has the place after the last.
struct Plan {
    graph: Graph,
    /// By place, the graph's block; and the reverse.
    order: Vec<usize>,
    places: Vec<usize>,
    /// By place, whether a barrier comes before the block.
    meets: Vec<bool>,
    /// Those that hold a barrier, each before those inside it.
    loops: Vec<Range<usize>>,
    stages: Vec<Range<usize>>,
}

impl Plan {
    fn new(graph: Graph, starts: &[Block]) -> Self {
        let order = graph.loops.nested_order(&graph.successors);
        let places = ranks(&order, graph.blocks.len());
        let mut meets = vec![false; order.len()];
        for &start in starts {
            meets[places[graph.number(start)]] = true;
        }
        let reached = graph.loops.all.iter().filter(|it| places[it.header] < order.len());
        let spans = reached.map(|it| places[it.header]..places[it.header] + it.blocks.len());
        let loops: Vec<_> = spans.filter(|span| meets[span.clone()].contains(&true)).collect();

        let mut cuts: Vec<_> = (0..order.len()).filter(|&place| meets[place]).chain([1, order.len()]).collect();
        cuts.extend(loops.iter().flat_map(|span| [span.start, span.end]));
        cuts.sort_unstable();
        cuts.dedup();
        let stages = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        Self { graph, order, places, meets, loops, stages }
    }

    fn block(&self, place: usize) -> Block {
        self.graph.blocks[self.order[place]]
    }

    /// The blocks at which work-items come into a stage, with their places.
    fn entries(&self, stage: &Range<usize>) -> Vec<(Block, u32)> {
        let is_entry = |&place: &usize| {
            let ways_in = &self.graph.predecessors[self.order[place]];
            ways_in.iter().any(|&from| self.places[from] < self.order.len() && !stage.contains(&self.places[from]))
        };
        stage.clone().filter(is_entry).map(|place| (self.block(place), place as u32)).collect()
    }
}

fn rewire(function: Function, plan: &Plan) {
    function.entry().terminator().erase();
    let mut group = Builder::at_end(function.entry());
    let next = Builder::before(function.entry().start()).alloca(Type::int(32));
    group.store(Value::u32(1), next);
    let votes = (!plan.loops.is_empty()).then(|| Votes::new(&group));

    // The loops that the stage is in, with their first blocks, and the last place that a work-item may be bound for.
    let (mut open, mut farthest) = (Vec::new(), 0);
    for stage in &plan.stages {
        if let Some(span) = plan.loops.iter().find(|span| span.start == stage.start) {
            let top = group.new_block();
            group.jump(top.block());
            open.push((span, top.block()));
            group = top;
        }
        if plan.meets[stage.start] {
            local_barrier(&group);
        }
        let end = group.new_block();
        if farthest >= stage.end || !open.is_empty() {
            let (inside, ahead) = (group.new_block(), group.sub(group.load(Type::int(32), next), number(stage.start)));
            group.branch(group.compare(Predicate::LLVMIntULT, ahead, number(stage.len())), inside.block(), end.block());
            group = inside;
        }
        dispatch(group, next, &plan.entries(stage));
        let header = open.last().map(|(span, _)| span.start);
        farthest = farthest.max(lead_out(plan, stage, header, next, &end));
        group = end;
        while let Some((span, top)) = open.pop_if(|(span, _)| span.end == stage.end) {
            let stays = group.equals(group.load(Type::int(32), next), span.start as i64);
            let (any_stays, voted) = votes.as_ref().expect("a loop has votes").any(group, stays);
            group = voted.new_block();
            voted.branch(any_stays, top, group.block());
        }
    }
    group.return_void();
}

/// Leads a stage's ways out, and back to the header of the loop that it is in, to its end. Gives the last place that
/// they were bound for.
fn lead_out(plan: &Plan, stage: &Range<usize>, header: Option<usize>, next: Value, end: &Builder) -> usize {
    let mut farthest = 0;
    let mut leave = |build: Builder, bound_for: usize| {
        farthest = farthest.max(bound_for);
        build.store(number(bound_for), next);
        build.jump(end.block());
        build.block()
    };
    for block in stage.clone().map(|place| plan.block(place)) {
        for (to, index) in block.successors().into_iter().zip(0..) {
            let place = plan.places[plan.graph.number(to)];
            if !stage.contains(&place) || header == Some(place) {
                block.set_successor(index, leave(end.new_block(), place));
            }
        }
        if block.terminator().is(Opcode::LLVMRet) {
            block.terminator().erase();
            leave(Builder::at_end(block), plan.order.len());
        }
    }
    farthest
}

fn number(place: usize) -> Value {
    Value::u32(place as u32)
}

/// A work-item says yes by writing the number of the vote. Two words take turns, so that a barrier lies between reading
/// one vote and writing over it.
struct Votes {
    words: Value,
    /// Each work-item's variable for the number of the last vote.
    count: Value,
}

impl Votes {
    /// A loop's own barrier comes between this and its first vote.
    fn new(start: &Builder) -> Self {
        let words = start.module().add_global("votes", Type::int(8).array(VOTE_BYTES), Space::Local).0.aligned(4);
        let count = Builder::before(start.block().start()).alloca(Type::int(32));
        let votes = Self { words, count };
        start.store(Value::u32(0), count);
        for vote in [0, 1] {
            start.store(Value::u32(0), votes.word(start, Value::u32(vote))).ordered(RELAXED).scoped(GROUP_SCOPE);
        }
        votes
    }

    fn word(&self, build: &Builder, vote: Value) -> Value {
        build.offset_scaled(self.words, build.and(vote, Value::u32(1)), 4)
    }

    /// Whether a condition holds for any work-item of the group, and the place to go on from.
    fn any(&self, build: Builder, condition: Value) -> (Value, Builder) {
        let vote = build.add(build.load(Type::int(32), self.count), Value::u32(1));
        build.store(vote, self.count);
        let (word, yes, after) = (self.word(&build, vote), build.new_block(), build.new_block());
        build.branch(condition, yes.block(), after.block());
        yes.store(vote, word).ordered(RELAXED).scoped(GROUP_SCOPE);
        yes.jump(after.block());
        local_barrier(&after);
        let written = after.load(Type::int(32), word).ordered(RELAXED).scoped(GROUP_SCOPE);
        (after.compare(Predicate::LLVMIntEQ, written, vote), after)
    }
}
