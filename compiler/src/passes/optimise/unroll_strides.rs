//! Gives a variant several turns in one of a loop that LLVM cannot count, such as one that steps by the global size. A
//! loop that stays rolled keeps only one turn's loads in flight.
//!
//! A new loop goes before it. That works out the tests of the next turns, and while they all hold does those turns with
//! no test between them. So nothing is assumed of steps, bounds or overflow.
//!
//! Needs: the optimiser done, and accesses merged.
//! Leaves: the old loop, for the last turns.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::{LLVMIntEQ, LLVMIntNE};
use crate::llvm::{Block, Builder, Space, Type, Value};
use crate::marks::UNROLLS_LITTLE_MARK;
use crate::program::Program;
use crate::rewrite::arithmetic::is_division_or_root;

/// For all the turns in one. Each load that is in flight takes registers.
const MOST_LOADS: usize = 8;
const MOST_INSTRUCTIONS: usize = 400;
/// What a test may take to work out, in instructions.
const LONGEST_TEST: usize = 6;
const MOST_LOOPS: usize = 16;

pub fn run(program: &mut Program) -> Result<()> {
    if program.facts().is_none() || program.module.has_mark(UNROLLS_LITTLE_MARK) {
        return Ok(());
    }
    for function in program.entries.iter().map(|entry| entry.function).filter(|it| !it.has_attribute("optsize")) {
        let loops: Vec<_> = function.blocks().into_iter().filter(|&it| Stride::of(it).is_some()).collect();
        if loops.is_empty() {
            continue;
        }
        // What a loop leaves behind then passes through the phis of its exit.
        function.run_passes(&["lcssa"]);
        for stride in loops.into_iter().filter_map(Stride::of).take(MOST_LOOPS) {
            stride.unroll();
        }
        function.run_passes(&["early-cse,adce"]);
    }
    Ok(())
}

/// A loop of one block.
struct Stride {
    block: Block,
    exit: Block,
    condition: Value,
    /// The value of the condition that starts another turn.
    goes_on: bool,
    /// Without the phis and the branch.
    body: Vec<Value>,
    /// The part of the body that the conditions of this turn and the next ones depend on.
    test: Vec<Value>,
    turns: usize,
}

/// What stands for each of a loop's values in a copy of one turn.
#[derive(Clone)]
struct Turn(FxHashMap<Value, Value>);

impl Turn {
    fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    fn copy(&mut self, build: &Builder, instructions: &[Value]) {
        for &instruction in instructions {
            let copy = build.copy(instruction);
            copy.map_operands(|operand| self.of(operand));
            self.0.insert(instruction, copy);
        }
    }

    fn next(&self, block: Block) -> Self {
        Self(block.phis().into_iter().map(|phi| (phi, self.of(phi.incoming_from(block)))).collect())
    }
}

impl Stride {
    fn of(block: Block) -> Option<Self> {
        let branch = block.terminator();
        let (goes_on, exit) = match block.successors()[..] {
            _ if !branch.is(LLVMBr) => return None,
            [again, exit] if again == block && exit != block => (true, exit),
            [exit, again] if again == block && exit != block => (false, exit),
            _ => return None,
        };
        let body: Vec<_> = block.instructions().filter(|&it| !it.is(LLVMPHI) && it != branch).collect();
        let loads = body.iter().filter(|&&it| loads_from_afar(it)).count();
        let turns = 1 << MOST_LOADS.checked_div(loads)?.min(MOST_INSTRUCTIONS / body.len()).checked_ilog2()?;
        let condition = branch.condition()?;
        // LLVM has dealt with the loops that it could count, and ends them by an equality.
        let is_counted = condition.is(LLVMICmp) && matches!(condition.predicate(), LLVMIntEQ | LLVMIntNE);
        if turns == 1 || is_counted || branch.forbids_unrolling() || !body.iter().copied().all(may_run_ahead) {
            return None;
        }
        let needed = needed_by(condition, block)?;
        let test = body.iter().copied().filter(|it| needed.contains(it)).collect();
        Some(Self { block, exit, condition, goes_on, body, test, turns })
    }

    fn unroll(&self) {
        let function = self.block.function();
        let [ahead, together] = [(); 2].map(|()| Builder::at_end(function.append_block()));
        let phis = self.block.phis();
        let from_outside = |phi: Value| Vec::from_iter(phi.incoming().into_iter().filter(|it| it.1 != self.block));
        let first = Turn(phis.iter().map(|&phi| (phi, ahead.phi(phi.ty(), &from_outside(phi)))).collect());
        for before in self.block.predecessors().into_iter().filter(|&it| it != self.block) {
            before.redirect(self.block, ahead.block());
        }
        ahead.branch(self.all_go_on(&ahead, first.clone()), together.block(), self.block);

        let mut turn = first.clone();
        turn.copy(&together, &self.body);
        for _ in 1..self.turns {
            turn = turn.next(self.block);
            turn.copy(&together, &self.body);
        }
        together.branch(self.goes_on(&together, &turn), ahead.block(), self.exit);
        for phi in self.exit.phis() {
            phi.add_incoming(turn.of(phi.incoming_from(self.block)), together.block());
        }

        for &phi in &phis {
            first.of(phi).add_incoming(turn.of(phi.incoming_from(self.block)), together.block());
        }
        for phi in phis {
            let incoming = [(first.of(phi), ahead.block()), (phi.incoming_from(self.block), self.block)];
            phi.replace(Builder::before(phi).phi(phi.ty(), &incoming));
        }
    }

    /// Whether the loop has as many turns left as are done in one.
    fn all_go_on(&self, build: &Builder, mut turn: Turn) -> Value {
        let (mut all, no) = (Type::int(1).constant(1), Type::int(1).zero());
        for _ in 1..self.turns {
            turn.copy(build, &self.test);
            // Past the last turn a test may overflow, and a selection ignores that.
            all = build.select(all, self.goes_on(build, &turn), no);
            turn = turn.next(self.block);
        }
        all
    }

    fn goes_on(&self, build: &Builder, turn: &Turn) -> Value {
        let condition = turn.of(self.condition);
        if self.goes_on { condition } else { build.equals(condition, 0) }
    }
}

/// The block's instructions that a condition depends on in any turn, if they are few and can be worked out early.
fn needed_by(condition: Value, block: Block) -> Option<FxHashSet<Value>> {
    let (mut waiting, mut needed) = (vec![condition], FxHashSet::default());
    while let Some(value) = waiting.pop() {
        if !value.is_instruction() || value.block() != block || !needed.insert(value) {
            continue;
        }
        match value.opcode()? {
            LLVMPHI => waiting.push(value.incoming_from(block)),
            LLVMAdd | LLVMSub | LLVMSExt | LLVMZExt | LLVMTrunc | LLVMGetElementPtr | LLVMICmp => {
                waiting.extend(value.operands());
            }
            _ => return None,
        }
    }
    (needed.len() <= LONGEST_TEST).then_some(needed)
}

fn loads_from_afar(instruction: Value) -> bool {
    instruction.is(LLVMLoad) && matches!(instruction.operand(0).ty().space(), Some(Space::Global | Space::Constant))
}

/// Whether a work-item may do this for several turns while its neighbour does one. And fp64 division is long already.
fn may_run_ahead(instruction: Value) -> bool {
    let is_long = is_division_or_root(instruction) && instruction.ty().bits() == 64;
    let is_volatile = instruction.address().is_some() && instruction.is_volatile();
    !is_long && !is_volatile && !Intrinsic::called_by(instruction).is_some_and(Intrinsic::is_collective)
}
