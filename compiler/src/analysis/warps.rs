//! Finds whether a kernel counts on 32 work-items running in step, as a warp does on NVIDIA's GPUs, and where.
//!
//! There are two signs, both in local memory that no barrier guards. One work-item may write what another reaches, and
//! one of the two accesses is `volatile`. Or a work-item evidently reads what its neighbour has just written.

use scoria_interface::Kernel;
use spirv::MemorySemantics;

use super::accesses::{Access, shared_accesses};
use super::fences::{Rule, plan_fences};
use super::graph::Graph;
use super::overlap::{Overlap, Overlaps};
use crate::flow::Loop;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Function, Module, Value};

pub const WARP: u32 = 32;

/// The instructions before which a warp's work-items must all have done what comes earlier. A kernel that shows no
/// sign has none.
pub fn meetings(module: Module, function: Function, kernel: &Kernel) -> Vec<Value> {
    let mut accesses = shared_accesses(module, function, kernel);
    accesses.retain(|access| access.storage.contains(MemorySemantics::WORKGROUP_MEMORY));
    if !accesses.iter().any(|access| access.writes) {
        return Vec::new();
    }
    let graph = Graph::of(function);
    let overlaps = Overlaps::new(module, &graph, kernel.required_group_size, WARP);
    let mut signs = Signs { overlaps, has_seen_one: false };
    plan_fences(&graph, &accesses, &mut signs);
    if !signs.has_seen_one {
        return Vec::new();
    }
    plan_fences(&graph, &accesses, &mut Conflicts(signs.overlaps)).into_iter().map(|(place, _)| place).collect()
}

pub fn ordered_by_barrier(instruction: Value) -> MemorySemantics {
    match Intrinsic::called_by(instruction) {
        Some(Intrinsic::ControlBarrier) => MemorySemantics::all(),
        _ => MemorySemantics::empty(),
    }
}

/// Asks for no fence, and so sees every pair of accesses.
struct Signs<'a> {
    overlaps: Overlaps<'a>,
    has_seen_one: bool,
}

impl Rule for Signs<'_> {
    fn ordered_by(instruction: Value) -> MemorySemantics {
        ordered_by_barrier(instruction)
    }

    fn must_separate(&mut self, first: &Access, second: &Access, turned: Option<&Loop>) -> bool {
        if self.has_seen_one || first.is_atomic || second.is_atomic || first.writes == second.writes {
            return false;
        }
        self.has_seen_one = match self.overlaps.between(first.reach, second.reach, turned) {
            Overlap::Never => false,
            Overlap::Evident if first.writes => true,
            _ => first.is_volatile() || second.is_volatile(),
        };
        false
    }
}

/// Separates whatever work-items in step would do one after the other.
struct Conflicts<'a>(Overlaps<'a>);

impl Rule for Conflicts<'_> {
    fn ordered_by(instruction: Value) -> MemorySemantics {
        ordered_by_barrier(instruction)
    }

    fn must_separate(&mut self, first: &Access, second: &Access, turned: Option<&Loop>) -> bool {
        // A loop's stores only fill an array.
        let fills = first.writes && second.writes && turned.is_some();
        !(fills || first.is_atomic && second.is_atomic)
            && self.0.between(first.reach, second.reach, turned) != Overlap::Never
    }
}
