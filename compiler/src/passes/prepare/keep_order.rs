//! Keeps the accesses of a sub-group in program order, to local memory and to `volatile` global memory. Kernels that
//! were written for GPUs' own drivers exchange values there without a barrier.
//!
//! The work-items of a sub-group run in lock step, so only compilers break that order: they see one work-item, and move
//! or drop an access that it could not tell from another. A fence goes between two accesses that no barrier separates,
//! if one work-item may write what another reaches.
//!
//! Needs: everything inlined, address spaces inferred, and accesses as the program wrote them.
//! Leaves: `scoria.order` between such accesses, and `Entry::exchanges` set.

use scoria_interface::Capabilities;
use spirv::MemorySemantics;

use crate::address::BIAS;
use crate::analysis::accesses::{Access, shared_accesses};
use crate::analysis::fences::{Rule, plan_fences};
use crate::analysis::graph::Graph;
use crate::analysis::overlap::{Overlap, Overlaps};
use crate::error::Result;
use crate::flow::Loop;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Builder, Opcode, Ordering, Space, Type, Value};
use crate::memory_model::semantics;
use crate::program::Program;

/// How many values are searched for the load that a store depends on.
const MOST_SEARCHED: usize = 256;

pub fn run(program: &mut Program) -> Result<()> {
    let (module, facts) = (program.module, program.facts());
    let sub_group_sizes: Vec<_> =
        program.entries.iter().map(|entry| Capabilities::in_step(program.sub_group_size(entry))).collect();
    for (entry, sub_group_size) in program.entries.iter_mut().zip(sub_group_sizes) {
        let accesses = shared_accesses(module, entry.function, &entry.kernel);
        if !accesses.iter().any(|access| access.writes) {
            continue;
        }
        let graph = Graph::of(entry.function);
        let group_size = facts.map(|facts| facts.group_size).or(entry.kernel.required_group_size);
        let overlaps = Overlaps::new(module, &graph, group_size, sub_group_size);
        let mut rule = ProgramOrder { graph: &graph, overlaps, exchanges: false };
        for (instruction, storage) in plan_fences(&graph, &accesses, &mut rule) {
            let build = Builder::before(instruction);
            // To LLVM, the fence reads and writes whatever this may point to.
            let any_local = build.cast(Opcode::LLVMIntToPtr, Value::u64(BIAS), Type::pointer(Space::Local));
            let semantics = semantics(Ordering::LLVMAtomicOrderingAcquireRelease, storage);
            Intrinsic::Order.call(&build, Type::void(), &[any_local, Value::u32(semantics.bits())]);
        }
        entry.exchanges = rule.exchanges;
    }
    Ok(())
}

struct ProgramOrder<'a> {
    graph: &'a Graph,
    overlaps: Overlaps<'a>,
    exchanges: bool,
}

impl Rule for ProgramOrder<'_> {
    const PRECEDES_BRANCHES: bool = true;

    fn ordered_by(instruction: Value) -> MemorySemantics {
        let both = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::UNIFORM_MEMORY;
        let stated = |index| MemorySemantics::from_bits_truncate(instruction.operand(index).word(0) as u32);
        match Intrinsic::called_by(instruction) {
            Some(Intrinsic::ControlBarrier) => stated(2) & both,
            Some(Intrinsic::MemoryBarrier) if stated(1).contains(MemorySemantics::ACQUIRE_RELEASE) => stated(1) & both,
            _ => MemorySemantics::empty(),
        }
    }

    /// Whether the two may conflict between work-items, and nothing else holds them in order.
    fn must_separate(&mut self, first: &Access, second: &Access, turned: Option<&Loop>) -> bool {
        let distance = self.overlaps.fixed_distance(first.reach.address, second.reach.address);
        let is_same_place = distance == Some(0);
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
        // NVIDIA's compiler forwards a store to a load even if both are `volatile`, so that mark orders nothing there.
        let are_volatile = first.is_volatile() && second.is_volatile() && !first.is_atomic && !second.is_atomic;
        match overlap {
            // A work-item that reads back what it wrote asks whether another has written there too.
            _ if are_volatile && is_same_place && first.writes => true,
            Overlap::Never => false,
            Overlap::ByData if !are_volatile || distance.is_none() => false,
            _ if first.writes => true,
            _ if is_same_place && turned.is_none() => false,
            _ => !self.waits_for(b, a, turned.is_some()),
        }
    }
}

impl ProgramOrder<'_> {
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
