//! Keeps the accesses of a sub-group in program order, to local memory and to `volatile` global memory. Kernels that
//! were written for GPUs' own drivers exchange values there without a barrier.
//!
//! The work-items of a sub-group run in lock step, so only compilers break that order: they see one work-item, and move
//! or drop an access that it could not tell from another. A fence goes between two accesses that no barrier separates,
//! if one work-item may write what another reaches.
//!
//! Needs: everything inlined, address spaces inferred, and accesses as the program wrote them.
//! Leaves: `scoria.order` between such accesses, and [`Entry::exchanges`] set.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use scoria_interface::{ArgumentKind, Capabilities, Parameter};
use spirv::MemorySemantics;

use crate::address::BIAS;
use crate::analysis::graph::Graph;
use crate::analysis::origins::{Origin, Origins, may_share_object};
use crate::analysis::overlap::{Overlap, Overlaps, Reach};
use crate::error::Result;
use crate::flow;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Builder, Module, Opcode, Ordering, Space, Type, Value};
use crate::memory_model::semantics;
use crate::program::{Entry, Program};

/// How many reads, and how many writes, are told apart. Further ones are taken to overlap everything.
const MOST_PENDING: usize = 256;
/// How many values are searched for the load that a store depends on.
const MOST_SEARCHED: usize = 256;

pub fn run(program: &mut Program) -> Result<()> {
    let (module, facts) = (program.module, program.facts());
    let sub_group_sizes: Vec<_> =
        program.entries.iter().map(|entry| Capabilities::in_step(program.sub_group_size(entry))).collect();
    for (entry, sub_group_size) in program.entries.iter_mut().zip(sub_group_sizes) {
        let accesses = shared_accesses(module, entry);
        if !accesses.iter().any(|access| access.writes) {
            continue;
        }
        let graph = Graph::of(entry.function);
        let group_size = facts.map(|facts| facts.group_size).or(entry.kernel.required_group_size);
        let overlaps = Overlaps::new(module, &graph, group_size, sub_group_size);
        let mut planner = Planner::new(&graph, overlaps, &accesses);
        planner.plan();
        entry.exchanges = planner.exchanges;
        for step in planner.steps.iter().flatten().filter(|step| !step.added.is_empty()) {
            let build = Builder::before(step.instruction);
            // To LLVM, the fence reads and writes whatever this may point to.
            let any_local = build.cast(Opcode::LLVMIntToPtr, Value::u64(BIAS), Type::pointer(Space::Local));
            let semantics = semantics(Ordering::LLVMAtomicOrderingAcquireRelease, step.added);
            Intrinsic::Order.call(&build, Type::void(), &[any_local, Value::u32(semantics.bits())]);
        }
    }
    Ok(())
}

struct Access {
    reach: Reach,
    origins: Vec<Origin>,
    storage: MemorySemantics,
    writes: bool,
    is_atomic: bool,
}

/// Those whose order matters, in the function's order.
fn shared_accesses(module: Module, entry: &Entry) -> Vec<Access> {
    let instructions = entry.function.instructions();
    let is_volatile = |it: &Value| it.address().is_some() && it.is_volatile();
    let is_local = |pointer: Value| pointer.ty().space() == Some(Space::Local);
    let has_local = instructions.iter().any(|instruction| instruction.operands().any(is_local));
    let has_volatile = instructions.iter().any(is_volatile);
    if !has_local && !has_volatile {
        return Vec::new();
    }
    let may_be_local = |origin: &Origin| match *origin {
        Origin::Parameter(Parameter::Argument(index)) => {
            matches!(entry.kernel.arguments[index as usize].kind, ArgumentKind::Local { .. })
        }
        Origin::Global(global) => global.space() == Space::Local,
        Origin::Unknown => has_local,
        _ => false,
    };
    let traced = Origins::trace(entry.function);
    let mut accesses = Vec::new();
    for instruction in instructions {
        for (reach, writes) in reaches(module, instruction) {
            let (space, origins) = (reach.address.ty().space(), traced.of(reach.address));
            let is_generic = space == Some(Space::Generic);
            let is_atomic = instruction.address().is_some() && instruction.is_atomic();
            let is_private = origins.iter().all(|origin| matches!(origin, Origin::Alloca(_)));
            let mut storage = MemorySemantics::empty();
            if space == Some(Space::Local) || (is_generic && origins.iter().any(may_be_local)) {
                storage |= MemorySemantics::WORKGROUP_MEMORY;
            }
            let is_ordered = is_volatile(&instruction) || (is_atomic && has_volatile);
            if is_ordered && (space == Some(Space::Global) || (is_generic && !is_private)) {
                storage |= MemorySemantics::UNIFORM_MEMORY;
            }
            if !storage.is_empty() {
                accesses.push(Access { reach, origins, storage, writes, is_atomic });
            }
        }
    }
    accesses
}

/// What an instruction reaches, and whether it writes there.
fn reaches(module: Module, instruction: Value) -> Vec<(Reach, bool)> {
    if let Some(address) = instruction.address() {
        let bytes = module.stored_size(instruction.accessed_type()) as i64;
        return vec![(Reach { instruction, address, bytes }, !instruction.is(Opcode::LLVMLoad))];
    }
    let Some(kind) = instruction.callee().and_then(|it| it.name().strip_prefix("llvm.mem")) else { return Vec::new() };
    let bytes = instruction.operand(2).as_int().unwrap_or(u64::MAX).min(u32::MAX.into()) as i64;
    let [to, from] = [0, 1].map(|index| Reach { instruction, address: instruction.operand(index), bytes });
    if kind.starts_with("set") { vec![(to, true)] } else { vec![(from, false), (to, true)] }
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

struct Planner<'a> {
    graph: &'a Graph,
    overlaps: Overlaps<'a>,
    accesses: &'a [Access],
    /// For each block.
    steps: Vec<Vec<Step>>,
    exchanges: bool,
    /// Pairs that were found to need no fence.
    harmless: FxHashSet<(Unordered, usize)>,
}

impl<'a> Planner<'a> {
    fn new(graph: &'a Graph, overlaps: Overlaps<'a>, accesses: &'a [Access]) -> Self {
        let mut left = (0..accesses.len()).peekable();
        let mut steps: Vec<Vec<Step>> = Vec::new();
        for block in &graph.blocks {
            let step_of = |instruction| {
                let next_own = || left.next_if(|&number| accesses[number].reach.instruction == instruction);
                let accesses = std::iter::from_fn(next_own).collect();
                Step { instruction, accesses, orders: ordered_by(instruction), added: MemorySemantics::empty() }
            };
            let matters = |step: &Step| {
                !step.accesses.is_empty() || !step.orders.is_empty() || step.instruction == block.terminator()
            };
            steps.push(block.instructions().map(step_of).filter(matters).collect());
        }
        Self { graph, overlaps, accesses, steps, exchanges: false, harmless: FxHashSet::default() }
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
            let ahead = if is_last { self.in_loop_entered_from(block) } else { Vec::new() };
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
            let needs_fence = !self.harmless.contains(&(earlier, later)) && self.may_be_reordered(earlier, later);
            if !needs_fence {
                self.harmless.insert((earlier, later));
            }
            needs_fence
        })
    }

    /// Whether two accesses may conflict between work-items, and nothing else holds them in order.
    fn may_be_reordered(&mut self, (earlier, turned): Unordered, later: usize) -> bool {
        let (first, second) = (&self.accesses[earlier], &self.accesses[later]);
        if !first.storage.intersects(second.storage) || !may_share_object(&first.origins, &second.origins) {
            return false;
        }
        let turned = turned.and_then(|header| self.graph.loops.headed_by(header));
        let is_same_place = self.overlaps.are_equal(first.reach.address, second.reach.address);
        match (first.is_atomic, second.is_atomic) {
            (true, true) => return false,
            (true, _) | (_, true) if is_same_place => return false,
            _ => {}
        }
        let overlap = self.overlaps.between(first.reach, second.reach, turned);
        let (a, b) = (first.reach.instruction, second.reach.instruction);
        if first.writes && second.writes && !first.is_atomic && !second.is_atomic {
            // Compilers only merge and sort the stores of a block, and most stores fill an array.
            return overlap == Overlap::Evident && a.block() == b.block();
        }
        self.exchanges |= overlap != Overlap::Never;
        match overlap {
            Overlap::Never | Overlap::ByData => false,
            _ if first.writes => true,
            _ if is_same_place && turned.is_none() => false,
            _ => !self.waits_for(b, a, turned.is_some()),
        }
    }

    /// Whether a store cannot start before a load has ended, because its operands or its guards come from that.
    fn waits_for(&self, store: Value, load: Value, has_turned: bool) -> bool {
        let guards = self.graph.guards(self.graph.block_of(store));
        let mut found: Vec<_> = store.operands().chain(guards.into_iter().map(|(condition, _)| condition)).collect();
        for next in 0..MOST_SEARCHED {
            let Some(&value) = found.get(next) else { break };
            if value == load {
                return true;
            }
            // A loop's variable holds what an earlier turn loaded.
            let is_carried =
                value.is(Opcode::LLVMPHI) && self.graph.loops.headed_by(self.graph.block_of(value)).is_some();
            if value.is_instruction() && (has_turned || !is_carried) {
                let new: Vec<_> = value.operands().filter(|it| it.is_instruction() && !found.contains(it)).collect();
                found.extend(new);
            }
        }
        false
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

/// The storage whose accesses cannot pass an instruction.
fn ordered_by(instruction: Value) -> MemorySemantics {
    let both = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::UNIFORM_MEMORY;
    let stated = |index| MemorySemantics::from_bits_truncate(instruction.operand(index).word(0) as u32);
    match Intrinsic::called_by(instruction) {
        Some(Intrinsic::ControlBarrier) => stated(2) & both,
        Some(Intrinsic::MemoryBarrier) if stated(1).contains(MemorySemantics::ACQUIRE_RELEASE) => stated(1) & both,
        _ => MemorySemantics::empty(),
    }
}
