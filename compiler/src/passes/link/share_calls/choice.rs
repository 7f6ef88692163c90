//! Chooses the functions to share, one at a time, by the code that each saves.

use rustc_hash::FxHashMap;

use super::copies::constant_operands;
use super::is_cold;
use crate::analysis::calls::{callers_first, defined_callee};
use crate::intrinsic::Intrinsic;
use crate::llvm::{Function, Opcode, Space, Value};
use crate::marks::{CARRY_FLAG, HELD};

// Sizes count scalar instructions, simplified but not optimised. They can grow exponentially, so they are floats.
const MOST: f64 = 1e100;
/// What a call and its return add to a kernel.
const CALL: f64 = 30.0;
/// What a routine must do, and save, to be worth its calls.
const LEAST_WORK: f64 = 300.0;
const LEAST_SAVING: f64 = 1000.0;
/// A kernel that would stay above this shares even the functions that bear it badly.
pub const HUGE_KERNEL: f64 = 150_000.0;
/// A kernel may stay this much larger than it could be, unless it is slow to compile.
const NEAR_ENOUGH: f64 = 1.25;
const SLOW_TO_COMPILE: f64 = 50_000.0;

/// How well a function bears sharing. It is no better than any that it calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fitness {
    Good,
    /// It works with other work-items, which costs more fences and turns in a routine.
    Slower,
    /// Passes cannot follow a lock or a carry through a call.
    Poor,
    /// It has an operand that only inlining can make constant.
    None,
}

#[derive(Clone)]
struct Node {
    function: Function,
    own_size: f64,
    /// One for each call. They come later in the list of nodes.
    callees: Vec<usize>,
    fitness: Fitness,
    is_hinted: bool,
    is_shared: bool,
    /// With all that is inlined into it.
    size: f64,
    /// With all that it calls, which says more of how long it runs.
    work: f64,
    /// How many calls of it there are, once its callers are inlined.
    calls: f64,
}

pub fn inlined_size(root: Function) -> f64 {
    measure(&mut describe(root))
}

/// A kernel above `budget` shares functions, though no more than it takes to get down to `small_enough`.
pub fn choose(root: Function, budget: f64, small_enough: f64) -> Vec<Function> {
    let mut nodes = describe(root);
    measure(&mut nodes);
    for node in &mut nodes {
        node.work = node.size;
        node.is_shared = is_cold(node.function) && node.fitness <= Fitness::Slower;
    }
    if measure(&mut nodes) > budget {
        // The last few routines would cost more speed than they save time.
        let least = share(&mut nodes.clone(), 0.0);
        share(&mut nodes, (NEAR_ENOUGH * least).min(SLOW_TO_COMPILE).max(small_enough));
    }
    // Sharing a caller may have left a function with too few calls.
    for index in 0..nodes.len() {
        let node = &mut nodes[index];
        if node.is_shared && !node.is_worth_sharing() && (node.calls < 2.0 || !is_cold(node.function)) {
            node.is_shared = false;
            measure(&mut nodes);
        }
    }
    nodes.into_iter().filter(|node| node.is_shared).map(|node| node.function).collect()
}

/// Gives the size that the kernel then has.
fn share(nodes: &mut [Node], goal: f64) -> f64 {
    for worst in [Fitness::Good, Fitness::Slower, Fitness::Poor] {
        if worst != Fitness::Good && measure(nodes) <= HUGE_KERNEL {
            break;
        }
        while measure(nodes) > goal {
            let candidates =
                nodes.iter_mut().filter(|it| !it.is_shared && it.fitness <= worst && it.is_worth_sharing());
            let Some(best) = candidates.max_by(|a, b| a.merit().total_cmp(&b.merit())) else { break };
            best.is_shared = true;
        }
    }
    measure(nodes)
}

impl Node {
    fn saving(&self) -> f64 {
        (self.calls - 1.0) * self.size - self.calls * CALL
    }

    fn is_worth_sharing(&self) -> bool {
        let scale = if self.is_hinted { 0.5 } else { 1.0 };
        self.work >= scale * LEAST_WORK && self.saving() >= scale * LEAST_SAVING
    }

    /// Of two that save alike, the larger spends less of its time on being called.
    fn merit(&self) -> f64 {
        let weight = if self.is_hinted { 2.0 } else { 1.0 };
        weight * self.saving() * self.work / (self.work + 20.0 * CALL)
    }
}

/// Brings sizes and counts up to date, and gives the size of the whole kernel.
fn measure(nodes: &mut [Node]) -> f64 {
    for index in (0..nodes.len()).rev() {
        let added = |&callee: &usize| if nodes[callee].is_shared { CALL } else { nodes[callee].size };
        let size = nodes[index].own_size + nodes[index].callees.iter().map(added).sum::<f64>();
        (nodes[index].size, nodes[index].calls) = (size.min(MOST), 0.0);
    }
    for index in 0..nodes.len() {
        let (earlier, later) = nodes.split_at_mut(index + 1);
        let node = &earlier[index];
        let copies = if index == 0 || node.is_shared { 1.0 } else { node.calls.min(MOST) };
        for &callee in &node.callees {
            later[callee - index - 1].calls += copies;
        }
    }
    nodes[0].size + nodes.iter().filter(|node| node.is_shared).map(|node| node.size).sum::<f64>()
}

fn describe(root: Function) -> Vec<Node> {
    let functions = callers_first(root);
    let numbers: FxHashMap<_, _> = functions.iter().copied().zip(0..).collect();
    let node = |&function: &Function| {
        let instructions = function.instructions().into_iter();
        Node {
            function,
            own_size: instructions.clone().map(size_of).sum::<u32>().into(),
            callees: instructions.clone().filter_map(defined_callee).map(|callee| numbers[&callee]).collect(),
            fitness: instructions.map(fitness_of).max().unwrap_or(Fitness::Good),
            is_hinted: function.has_attribute("noinline"),
            is_shared: false,
            size: 0.0,
            work: 0.0,
            calls: 0.0,
        }
    };
    let mut nodes: Vec<_> = functions.iter().map(node).collect();
    for index in (0..nodes.len()).rev() {
        let of_callees = nodes[index].callees.iter().map(|&callee| nodes[callee].fitness);
        nodes[index].fitness = of_callees.fold(nodes[index].fitness, Fitness::max);
    }
    nodes
}

fn size_of(instruction: Value) -> u32 {
    use Opcode::*;
    match instruction.opcode() {
        Some(LLVMAlloca | LLVMBitCast | LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector) => 0,
        _ if instruction.llvm_intrinsic() == Some("lifetime") => 0,
        // Between calls, it costs as much as one.
        _ if Intrinsic::called_by(instruction) == Some(Intrinsic::Barrier) => CALL as u32,
        _ => instruction.ty().components(),
    }
}

fn fitness_of(instruction: Value) -> Fitness {
    let (intrinsic, space) = (Intrinsic::called_by(instruction), instruction.address().and_then(|it| it.ty().space()));
    let is_watched = space.is_some_and(|space| space != Space::Private)
        && (instruction.is_atomic() || (instruction.is_volatile() && !instruction.has_metadata(HELD)));
    let uses_carry = instruction.address().is_some_and(|it| it.as_global().is_some() && it.name() == CARRY_FLAG);
    if !constant_operands(instruction).into_iter().all(Value::is_constant) {
        Fitness::None
    } else if is_watched || uses_carry || intrinsic == Some(Intrinsic::Atomic) {
        Fitness::Poor
    } else if intrinsic.is_some_and(Intrinsic::is_collective)
        || (space == Some(Space::Local) && instruction.is(Opcode::LLVMStore))
    {
        Fitness::Slower
    } else {
        Fitness::Good
    }
}
