//! The slots through which values pass between stages: arguments, results, and all that lives across a call.
//!
//! Slots whose lives do not overlap share their place, and so do the frames of routines that are never under way
//! together. That keeps them in a GPU's first cache.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::analysis::calls::defined_callee;
use crate::analysis::graph::Graph;
use crate::llvm::{Builder, Function, Global, Kind, Opcode, Type, Value};
use crate::marks::passed_variable;

/// It is a variable until its frame is laid out.
#[derive(Clone, Copy)]
pub struct Slot {
    variable: Value,
    ty: Type,
}

impl Slot {
    pub fn new(function: Function, ty: Type) -> Self {
        let stored = if ty == Type::int(1) { Type::int(32) } else { ty };
        Self { variable: Builder::before(function.entry().start()).alloca(stored), ty }
    }

    pub fn store(self, build: &Builder, value: Value) {
        if !value.is_undefined() {
            build.store(build.cast(Opcode::LLVMZExt, value, self.variable.allocated_type()), self.variable).aligned(4);
        }
    }

    pub fn load(self, build: &Builder) -> Value {
        let stored = build.load(self.variable.allocated_type(), self.variable).aligned(4);
        if stored.ty() == self.ty { stored } else { build.equals(stored, 1) }
    }

    /// None for a type that memory does not hold. That stays a variable, and so goes into registers.
    fn bytes(self) -> Option<u32> {
        let ty = self.variable.allocated_type();
        let is_plain = matches!(ty.scalar().kind(), Kind::Int(8 | 16 | 32 | 64) | Kind::Float(_));
        (is_plain || matches!(ty.kind(), Kind::Pointer(_)))
            .then(|| (ty.components() * ty.bits() / 8).next_multiple_of(4))
    }
}

/// The slots that a function's callers know.
pub struct Linkage {
    /// The number of the stage that follows the call.
    pub way_back: Slot,
    pub result: Option<Slot>,
    /// None for those that are not used.
    pub parameters: Vec<Option<Slot>>,
    /// The copies of what parameters point to.
    passed: Vec<Slot>,
}

impl Linkage {
    pub fn new(function: Function) -> Self {
        let slot = |ty| Slot::new(function, ty);
        let module = Builder::before(function.entry().start()).module();
        let names = (0..function.parameters().len()).map(|index| passed_variable(function.name(), index));
        let adopt = |global: Global| {
            drop_unread_results(function, global);
            let passed = slot(Type::int(32).vector((module.size_of(global.content_type()) / 4) as u32));
            for user in global.0.users().into_iter().filter(|user| user.is_instruction()) {
                user.map_operands(|operand| if operand == global.0 { passed.variable } else { operand });
            }
            passed
        };
        Self {
            passed: names.filter_map(|name| module.global(&name)).map(adopt).collect(),
            way_back: slot(Type::int(32)),
            result: Some(function.result_type()).filter(|ty| ty.kind() != Kind::Void).map(slot),
            parameters: function.parameters().into_iter().map(|it| it.is_used().then(|| slot(it.ty()))).collect(),
        }
    }
}

/// Spares a routine from copying back what none of its callers reads.
fn drop_unread_results(routine: Function, passed: Global) {
    let (mut waiting, mut accesses) = (vec![passed.0], Vec::new());
    while let Some(pointer) = waiting.pop() {
        for user in pointer.users().into_iter().filter(|user| user.is_instruction() && !user.is(Opcode::LLVMCall)) {
            (if user.address() == Some(pointer) { &mut accesses } else { &mut waiting }).push(user);
            if user.address() != Some(pointer) && !user.is(Opcode::LLVMGetElementPtr) {
                return;
            }
        }
    }
    let (own, others): (Vec<_>, Vec<_>) = accesses.into_iter().partition(|it| it.block().function() == routine);
    if others.iter().all(|access| access.is(Opcode::LLVMStore)) {
        own.into_iter().filter(|access| access.is(Opcode::LLVMStore)).for_each(Value::erase);
    }
}

pub struct Frame {
    function: Function,
    callees: Vec<Function>,
    offsets: Vec<(Slot, u32)>,
    bytes: u32,
}

impl Frame {
    /// `order` has the function's blocks with each loop's together, and `own` the slots that are not its linkage.
    pub fn lay_out(graph: &Graph, order: &[usize], linkage: &Linkage, own: &[Slot]) -> Self {
        let function = graph.blocks[0].function();
        let mut positions = vec![0; order.len()];
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position;
        }
        let life = |slot: Slot| {
            // A caller's access counts as one at the start.
            let block_of =
                |access: Value| if access.block().function() == function { graph.block_of(access) } else { 0 };
            let blocks: Vec<_> = slot.variable.users().into_iter().map(block_of).collect();
            let span = || blocks.iter().map(|&block| positions[block]);
            let (first, last) = (span().min().unwrap_or(0), span().max().unwrap_or(0));
            // What comes into a loop from outside lives through all its turns.
            let loops = blocks.iter().flat_map(|&block| graph.loops.around(block));
            let entered = loops.filter(|it| positions[it.header] > first);
            (slot, first, entered.map(|it| positions[it.header] + it.blocks.len() - 1).fold(last, usize::max))
        };
        let mut lives: Vec<_> = linkage.parameters.iter().flatten().chain(own).copied().map(life).collect();
        let lasting = [&linkage.way_back].into_iter().chain(&linkage.result).chain(&linkage.passed);
        lives.extend(lasting.copied().map(|slot| (slot, 0, usize::MAX)));
        lives.sort_by_key(|&(_, first, _)| first);

        let callees = function.instructions().into_iter().filter_map(defined_callee).collect();
        let mut frame = Self { function, callees, offsets: Vec::new(), bytes: 0 };
        // For each size, the places and until when each is taken.
        let mut taken: FxHashMap<u32, BinaryHeap<Reverse<(usize, u32)>>> = FxHashMap::default();
        for (slot, first, last) in lives {
            let Some(bytes) = slot.bytes() else { continue };
            let (places, mut offset) = (taken.entry(bytes).or_default(), frame.bytes);
            match places.peek() {
                Some(&Reverse((until, free))) if until < first => {
                    offset = free;
                    places.pop();
                }
                _ => frame.bytes += bytes,
            }
            places.push(Reverse((last, offset)));
            frame.offsets.push((slot, offset));
        }
        frame
    }
}

/// Puts each frame above those of its callers, which come first. Gives the offsets of the variables, and the size of all.
pub fn stack(frames: &[Frame]) -> (Vec<(Value, u32)>, u32) {
    let (mut starts, mut offsets, mut bytes) = (FxHashMap::default(), Vec::new(), 0);
    for frame in frames {
        let start = starts.get(&frame.function).copied().unwrap_or(0);
        offsets.extend(frame.offsets.iter().map(|&(slot, offset)| (slot.variable, start + offset)));
        let end = start + frame.bytes;
        bytes = end.max(bytes);
        for &callee in &frame.callees {
            let start = starts.entry(callee).or_insert(end);
            *start = end.max(*start);
        }
    }
    (offsets, bytes)
}
