//! Finds what makes each value differ between the work-items of a group.

use rustc_hash::FxHashMap;

use super::calls::defined_callee;
use super::graph::Graph;
use crate::intrinsic::{Builtin, Intrinsic};
use crate::llvm::{Opcode, Space, Value};

/// A set of causes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Variation(u8);

impl Variation {
    /// The way that the work-item took, or something that only it sees.
    const OWN: Self = Self(1 << 3);
    /// Something read from memory, which may be the same for all.
    const MEMORY: Self = Self(1 << 4);

    pub fn axis(axis: u32) -> Self {
        Self(1 << axis)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn covers(self, other: Self) -> bool {
        self.and(other) == self
    }

    pub fn is_uniform(self) -> bool {
        Self::MEMORY.covers(self)
    }

    pub fn comes_from_memory(self) -> bool {
        self.covers(Self::MEMORY)
    }
}

pub struct Variations(FxHashMap<Value, Variation>);

impl Variations {
    pub fn find(graph: &Graph) -> Self {
        let instructions = graph.blocks.iter().flat_map(|block| block.instructions());
        let mut waiting: Vec<_> = instructions.map(|it| (it, own_causes(graph, it))).collect();
        let parameters = graph.blocks[0].function().parameters();
        waiting.extend(parameters.into_iter().map(|parameter| (parameter, Variation::OWN)));
        let mut found = FxHashMap::<_, Variation>::default();
        while let Some((value, causes)) = waiting.pop() {
            let known = found.entry(value).or_default();
            if !known.covers(causes) {
                *known = known.and(causes);
                waiting.extend(value.users().into_iter().map(|user| (user, causes)));
            }
        }
        Self(found)
    }

    pub fn of(&self, value: Value) -> Variation {
        self.0.get(&value).copied().unwrap_or_default()
    }
}

/// Those that do not come from an operand.
fn own_causes(graph: &Graph, instruction: Value) -> Variation {
    if let Some(address) = instruction.address() {
        let is_shared = !matches!(address.ty().space(), Some(Space::Private | Space::Generic));
        let reads_alike = is_shared && instruction.is(Opcode::LLVMLoad);
        return if reads_alike { Variation::MEMORY } else { Variation::MEMORY.and(Variation::OWN) };
    }
    match (Builtin::read_by(instruction), Intrinsic::called_by(instruction)) {
        (Some((Builtin::GlobalId | Builtin::LocalId, axis)), _) => Variation::axis(axis),
        (Some((Builtin::SubGroupId | Builtin::SubGroupLocalId, _)), _) => Variation::OWN,
        _ if defined_callee(instruction).is_some() => Variation::OWN,
        (_, Some(Intrinsic::GroupOp | Intrinsic::DeviceClock | Intrinsic::SubGroupClock)) => Variation::OWN,
        (_, Some(Intrinsic::ImageRead | Intrinsic::ImageSample)) => Variation::MEMORY,
        _ if instruction.is(Opcode::LLVMPHI) && graph.loops.headed_by(graph.block_of(instruction)).is_none() => {
            Variation::OWN
        }
        _ => Variation::default(),
    }
}
