//! Copies a kernel's blocks: once for all lanes in lock step, and for one lane at a time from each fork where they may
//! disagree to its join. Values cross blocks through variables, which LLVM then turns back into registers.

use rustc_hash::FxHashMap;

use super::forks::Fork;
use super::shapes::{Shape, Shapes};
use crate::llvm::{Block, Builder, Opcode, Predicate, Type, Value};

/// A region is copied for each lane up to this many instructions in all. Beyond it, the lanes go round one copy.
const MAX_REPEATED: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Of(Value),
    /// What a phi is about to take.
    Into(Value),
}

pub struct Copies<'a> {
    /// In the function's first block, where variables are declared.
    entry: &'a Builder,
    shapes: &'a Shapes,
    /// The first lane's global id.
    first: Value,
    lanes: u32,
    variables: FxHashMap<(Variable, u32), Value>,
    /// What the current block has made or loaded, for each lane.
    at_hand: FxHashMap<Value, Vec<Value>>,
    blocks: FxHashMap<Block, Block>,
    waiting: Vec<Block>,
}

/// Whether a fork's region gets a copy for each lane.
pub fn is_repeated(shapes: &Shapes, fork: &Fork) -> bool {
    shapes.follows_data(fork) || fork.instructions().count() * shapes.lanes as usize <= MAX_REPEATED
}

impl<'a> Copies<'a> {
    pub fn new(entry: &'a Builder, shapes: &'a Shapes, first: Value, lanes: u32) -> Self {
        let (variables, at_hand, blocks, waiting) = Default::default();
        Self { entry, shapes, first, lanes, variables, at_hand, blocks, waiting }
    }

    /// Ends the block of `from` by running all that follows `start`, or all before a block that has been replaced.
    pub fn run(&mut self, from: &Builder, start: Block, forks: &[&Fork], end: Block) {
        from.jump(self.copy_of(start));
        while let Some(block) = self.waiting.pop() {
            let (build, phis, terminator) = (Builder::at_end(self.blocks[&block]), block.phis(), block.terminator());
            self.at_hand.clear();
            for &phi in &phis {
                self.define(&build, phi, |this, lane| build.load(phi.ty(), this.variable(Variable::Into(phi), lane)));
            }
            for instruction in block.instructions().skip(phis.len()).take_while(|&it| it != terminator) {
                self.define(&build, instruction, |this, lane| this.copy(&build, instruction, lane));
            }
            match forks.iter().find(|fork| fork.block == block) {
                Some(fork) => self.part_or_agree(build, fork, end),
                None => self.leave(&build, block, end),
            }
        }
    }

    /// Ends the block of `from` by running each of the first `count` lanes alone through a region.
    pub fn run_each(&mut self, from: &Builder, fork: &Fork, count: Value, end: Block) {
        let (top, word) = (from.new_block(), Type::int(32));
        let counter = self.entry.alloca(word);
        from.store(word.zero(), counter);
        from.jump(top.block());
        let lane = top.load(word, counter);
        top.store(top.add(lane, Value::u32(1)), counter);
        let body = top.new_block();
        let after = fork.join.map_or(end, |join| self.copy_of(join));
        top.branch(top.compare(Predicate::LLVMIntULT, lane, count), body.block(), after);
        self.run_one(&body, fork, lane).jump(top.block());
    }

    /// Gives the open block in which the lane has come through the region.
    fn run_one(&mut self, from: &Builder, fork: &Fork, lane: Value) -> Builder {
        let mut alone = Self::new(self.entry, self.shapes, from.add(self.first, lane), 1);
        for &input in fork.inputs.iter().filter(|&&input| input != self.shapes.item) {
            let (shape, lanes) = (self.shapes.of(input), self.lanes);
            let mut stored = |number| from.load(input.ty(), self.variable(Variable::Of(input), number));
            let own = match shape {
                Shape::Linear(line) => step(from, stored(0), line.stride, lane),
                _ => (1..lanes).fold(stored(0), |others, number| {
                    from.select(from.equals(lane, number.into()), stored(number), others)
                }),
            };
            from.store(own, alone.variable(Variable::Of(input), 0));
        }
        let through = from.new_block();
        alone.blocks.extend(fork.join.map(|join| (join, through.block())));
        alone.run(from, fork.block, &[], through.block());

        let phis = fork.join.into_iter().flat_map(Block::phis).map(|phi| (Variable::Into(phi), phi.ty()));
        for (variable, ty) in phis.chain(fork.results.iter().map(|&result| (Variable::Of(result), result.ty()))) {
            let own = through.load(ty, alone.variable(variable, 0));
            for number in 0..self.lanes {
                let place = self.variable(variable, number);
                through.store(through.select(through.equals(lane, number.into()), own, through.load(ty, place)), place);
            }
        }
        through
    }

    fn part_or_agree(&mut self, mut build: Builder, fork: &Fork, end: Block) {
        if !self.shapes.follows_data(fork) {
            let [agreed, parted] = [(); 2].map(|()| build.new_block());
            build.branch(self.agreement(&build, fork.condition()), agreed.block(), parted.block());
            self.leave(&agreed, fork.block, end);
            build = parted;
        }
        if !is_repeated(self.shapes, fork) {
            return self.run_each(&build, fork, Value::u32(self.lanes), end);
        }
        let through = (0..self.lanes).fold(build, |build, lane| self.run_one(&build, fork, Value::u32(lane)));
        through.jump(fork.join.map_or(end, |join| self.copy_of(join)));
    }

    fn agreement(&mut self, build: &Builder, condition: Value) -> Value {
        let (first, last) = (self.lane(build, condition, 0), self.lanes - 1);
        let others = if self.shapes.is_monotonic(condition) { last..=last } else { 1..=last };
        let agrees = |lane| build.compare(Predicate::LLVMIntEQ, first, self.lane(build, condition, lane));
        others.map(agrees).reduce(|all, one| build.and(all, one)).expect("at least two lanes")
    }

    /// Copies a block's terminator, as the first lane takes it. A return goes to `end`.
    fn leave(&mut self, build: &Builder, block: Block, end: Block) {
        let successors = block.successors();
        for phi in successors.iter().flat_map(|successor| successor.phis()) {
            let value = phi.incoming_from(block);
            for lane in 0..self.lanes {
                build.store(self.lane(build, value, lane), self.variable(Variable::Into(phi), lane));
            }
        }
        if block.terminator().is(Opcode::LLVMRet) {
            build.jump(end);
        } else {
            self.copy(build, block.terminator(), 0);
            for (to, index) in successors.into_iter().zip(0..) {
                build.block().set_successor(index, self.copy_of(to));
            }
        }
    }

    fn copy_of(&mut self, block: Block) -> Block {
        *self.blocks.entry(block).or_insert_with(|| {
            self.waiting.push(block);
            self.entry.new_block().block()
        })
    }

    fn variable(&mut self, variable: Variable, lane: u32) -> Value {
        let (Variable::Of(value) | Variable::Into(value)) = variable;
        *self.variables.entry((variable, lane)).or_insert_with(|| self.entry.alloca(value.ty()))
    }

    /// Makes a value for each lane. The rest of a line follows from its first.
    fn define(&mut self, build: &Builder, value: Value, mut make: impl FnMut(&mut Self, u32) -> Value) {
        let first = if value == self.shapes.item { self.first } else { make(self, 0) };
        let rest = (1..self.lanes).map(|lane| match self.shapes.of(value) {
            Shape::Linear(line) => step(build, first, line.stride, Value::u32(lane)),
            _ => make(self, lane),
        });
        let lanes: Vec<_> = [first].into_iter().chain(rest).collect();
        if value.users().iter().any(|user| user.is(Opcode::LLVMPHI) || user.block() != value.block()) {
            for (&own, lane) in lanes.iter().zip(0..) {
                build.store(own, self.variable(Variable::Of(value), lane));
            }
        }
        self.at_hand.insert(value, lanes);
    }

    fn lane(&mut self, build: &Builder, value: Value, lane: u32) -> Value {
        match self.at_hand.get(&value) {
            Some(lanes) => lanes[lane as usize],
            None if value == self.shapes.item => step(build, self.first, 1, Value::u32(lane)),
            None if value.is_instruction() => build.load(value.ty(), self.variable(Variable::Of(value), lane)),
            None => value,
        }
    }

    fn copy(&mut self, build: &Builder, instruction: Value, lane: u32) -> Value {
        let operands: Vec<_> = instruction.operands().map(|operand| self.lane(build, operand, lane)).collect();
        let copy = build.copy(instruction);
        for (operand, index) in operands.into_iter().zip(0..) {
            copy.set_operand(index, operand);
        }
        if self.lanes > 1
            && let Some(address) = instruction.address()
            && let Shape::Linear(line) = self.shapes.of(address)
        {
            let zeros = line.zeros.min(line.stride.wrapping_mul(lane.into()).trailing_zeros()).min(4);
            copy.aligned(copy.alignment().max(1 << zeros));
        }
        copy
    }
}

/// A linear value's copy for a lane, from the first lane's.
fn step(build: &Builder, first: Value, stride: i64, lane: Value) -> Value {
    if stride == 0 {
        return first;
    }
    let is_address = first.ty().space().is_some();
    let lane = build.resize(lane, if is_address { crate::address::index_bits(first.ty()) } else { first.ty().bits() });
    let distance = build.mul(lane, lane.ty().constant(stride));
    if !is_address {
        return build.add(first, distance);
    }
    // One base for all neighbouring addresses shows LLVM which loads are the same.
    match first.is(Opcode::LLVMGetElementPtr).then(|| build.module().decompose_address(first)) {
        Some((constant, terms)) if terms.is_empty() => {
            build.offset(first.operand(0), build.add(distance, lane.ty().constant(constant)))
        }
        _ => build.offset(first, distance),
    }
}
