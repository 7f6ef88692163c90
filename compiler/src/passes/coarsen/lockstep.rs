//! Builds the copy of a kernel in which all lanes take each step together.

use rustc_hash::FxHashMap;

use super::shapes::{Shape, Shapes};
use crate::llvm::{Block, Builder, Opcode, Predicate, Value};

pub struct Lockstep<'a> {
    shapes: &'a Shapes,
    /// Each value's copy for every lane, or for the first alone if it is uniform.
    copies: FxHashMap<Value, Vec<Value>>,
    /// For each fork, an open block that is reached when the lanes disagree there.
    pub partings: Vec<Builder>,
}

/// Continues from `start` with copies of the blocks in `order`, for the work-items from `first` on.
pub fn build<'a>(start: &Builder, order: &[Block], forks: &[Block], shapes: &'a Shapes, first: Value) -> Lockstep<'a> {
    let partings = forks.iter().map(|_| start.new_block()).collect();
    let mut copy = Lockstep { shapes, copies: FxHashMap::default(), partings };
    let blocks: FxHashMap<_, _> = order.iter().map(|&block| (block, start.new_block().block())).collect();
    start.jump(blocks[&order[0]]);
    let mut ends = FxHashMap::default();
    for &block in order {
        let mut build = Builder::at_end(blocks[&block]);
        let (phis, terminator) = (block.phis(), block.terminator());
        for &phi in &phis {
            copy.copies.insert(phi, (0..copy.distinct_lanes(phi)).map(|_| build.phi(phi.ty(), &[])).collect());
        }
        phis.iter().for_each(|&phi| copy.extend_line(&build, phi));
        for instruction in block.instructions().skip(phis.len()).take_while(|&it| it != terminator) {
            let lanes = 0..copy.distinct_lanes(instruction);
            let copy_lane =
                |lane| if instruction == shapes.item { first } else { copy.copy(&build, instruction, lane) };
            let copies = lanes.map(copy_lane).collect();
            copy.copies.insert(instruction, copies);
            copy.extend_line(&build, instruction);
        }
        if let (Some(fork), Some(condition)) = (forks.iter().position(|&fork| fork == block), terminator.condition()) {
            let agreed = build.new_block();
            build.branch(copy.agreement(&build, condition), agreed.block(), copy.partings[fork].block());
            build = agreed;
        }
        copy.copy(&build, terminator, 0);
        block.successors().iter().zip(0..).for_each(|(to, index)| build.block().set_successor(index, blocks[to]));
        ends.insert(block, build.block());
    }
    for phi in order.iter().flat_map(|block| block.phis()) {
        for (value, from) in phi.incoming() {
            (0..copy.distinct_lanes(phi))
                .for_each(|it| copy.lane(phi, it).add_incoming(copy.lane(value, it), ends[&from]));
        }
    }
    copy
}

/// A linear value's copy for a lane, from the first lane's.
pub fn step(build: &Builder, first: Value, stride: i64, lane: Value) -> Value {
    let bits = first.ty().bits();
    let lane = build.resize(lane, bits);
    let distance = build.mul(lane, lane.ty().constant(stride));
    if first.ty().space().is_none() {
        return build.add(first, distance);
    }
    // One base for all neighbouring addresses shows LLVM which loads are the same.
    match first.is(Opcode::LLVMGetElementPtr).then(|| build.module().decompose_address(first)) {
        Some((constant, terms)) if terms.is_empty() => {
            build.offset(first.operand(0), build.add(distance, Value::u64(constant as u64)))
        }
        _ => build.offset(first, distance),
    }
}

impl Lockstep<'_> {
    pub fn lanes_of(&self, value: Value) -> Vec<Value> {
        (0..self.distinct_lanes(value)).map(|lane| self.lane(value, lane)).collect()
    }

    fn lane(&self, value: Value, lane: u32) -> Value {
        self.copies.get(&value).map_or(value, |copies| copies[lane as usize % copies.len()])
    }

    /// How many lanes have to be computed. The rest of a line follows from its first.
    fn distinct_lanes(&self, value: Value) -> u32 {
        if matches!(self.shapes.of(value), Shape::Linear(_)) { 1 } else { self.shapes.lanes }
    }

    fn extend_line(&mut self, build: &Builder, value: Value) {
        if let Shape::Linear(line) = self.shapes.of(value)
            && line.stride != 0
        {
            let first = self.lane(value, 0);
            let rest = (1..self.shapes.lanes).map(|lane| step(build, first, line.stride, Value::u32(lane)));
            self.copies.insert(value, [first].into_iter().chain(rest).collect());
        }
    }

    fn copy(&self, build: &Builder, instruction: Value, lane: u32) -> Value {
        let copy = build.copy(instruction);
        copy.map_operands(|operand| self.lane(operand, lane));
        if let Some(Shape::Linear(line)) = instruction.address().map(|address| self.shapes.of(address)) {
            let zeros = line.zeros.min(line.stride.wrapping_mul(lane.into()).trailing_zeros()).min(4);
            copy.aligned(copy.alignment().max(1 << zeros));
        }
        copy
    }

    fn agreement(&self, build: &Builder, condition: Value) -> Value {
        let last = self.shapes.lanes - 1;
        let others = if self.shapes.is_monotonic(condition) { last..=last } else { 1..=last };
        let agrees = |lane| build.compare(Predicate::LLVMIntEQ, self.lane(condition, 0), self.lane(condition, lane));
        others.map(agrees).reduce(|all, one| build.and(all, one)).expect("at least two lanes")
    }
}
