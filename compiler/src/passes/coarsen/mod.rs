//! Makes one invocation of a variant run several neighbouring work-items in lock step, so that their loads and stores
//! merge into 128-bit ones.
//!
//! Lock step is one of the orders in which work-items may run, so this needs no proof about aliasing. It lasts while
//! the work-items agree at each branch ([`lockstep`]). Where they do not, as at the edge of a bounds check, each
//! finishes by itself in the original code ([`remainder`]), so no access touches a byte that no work-item would.
//!
//! Also makes a variant skip the work-items past the end of a ragged launch.

mod lockstep;
mod remainder;
mod shapes;

use scoria_interface::{Facts, Parameter};
use shapes::{Shape, Shapes};

use super::optimise::run_on_functions;
use crate::error::Result;
use crate::intrinsic::{Builtin, Intrinsic, read_parameter};
use crate::llvm::{Builder, Function, Module, Opcode, Predicate, Space, Type, Value};
use crate::program::Program;

/// The widest access of a GPU.
const MERGED_BYTES: u64 = 16;

/// The most instructions after coarsening. Larger kernels are not bound by their accesses, and would spill registers.
const MAX_INSTRUCTIONS: usize = 2400;

pub fn run(program: &mut Program) -> Result<()> {
    let (Some(facts), [entry]) = (program.facts(), &mut program.entries[..]) else { return Ok(()) };
    let (module, function) = (program.module, entry.function);
    let is_candidate = facts.coarsen && function.instructions().into_iter().all(allows_lock_step);
    if is_candidate {
        run_on_functions(module, &["lower-switch,unreachableblockelim"]);
    }
    let chosen = is_candidate.then(|| single_item_id(function, facts)).and_then(|item| choose(module, function, item));
    if let Some(shapes) = chosen {
        entry.kernel.code.coarsening = shapes.lanes;
        coarsen(function, facts, &shapes);
        run_on_functions(
            module,
            &["unreachableblockelim,mem2reg,instsimplify,early-cse<memssa>,adce,simplifycfg,sink"],
        );
    } else if facts.ragged {
        let (start, exit) = (function.entry(), Builder::at_end(function.append_block()));
        exit.return_void();
        let build = Builder::at_end(function.prepend_block());
        let is_inside = build.compare(Predicate::LLVMIntULT, Builtin::GlobalId.read(&build, 0), width(&build));
        build.branch(is_inside, start, exit.block());
    }
    Ok(())
}

fn width(build: &Builder) -> Value {
    read_parameter(build, Parameter::GlobalSize(0), 0, Type::int(32))
}

/// Rules out whatever lets work-items wait for each other or notice their grouping, and private arrays.
fn allows_lock_step(instruction: Value) -> bool {
    if let Some(address) = instruction.address() {
        let is_blind_update = instruction.is(Opcode::LLVMAtomicRMW) && !instruction.is_used();
        return matches!(address.ty().space(), Some(Space::Global | Space::Constant))
            && !instruction.is_volatile()
            && (!instruction.is_atomic() || is_blind_update);
    }
    !instruction.is(Opcode::LLVMAlloca)
        && !Intrinsic::called_by(instruction).is_some_and(Intrinsic::is_collective)
        && !matches!(Builtin::read_by(instruction), Some((Builtin::SubGroupId | Builtin::SubGroupLocalId, _)))
}

/// Derives every id on the first axis from one read of the global id, and gives that.
fn single_item_id(function: Function, facts: &Facts) -> Value {
    let instructions = function.instructions();
    let item = Builtin::GlobalId.read(&Builder::before(instructions[0]), 0);
    item.set_result_range(0, i32::MAX as u64);
    let size = Value::u32(facts.group_size[0]);
    for read in instructions {
        match Builtin::read_by(read) {
            Some((Builtin::GlobalId, 0)) => read.replace(item),
            Some((Builtin::LocalId, 0)) => read.replace(Builder::before(read).urem(item, size)),
            Some((Builtin::GroupId, 0)) => read.replace(Builder::before(read).udiv(item, size)),
            _ => {}
        }
    }
    item
}

/// Picks the most work-items whose widest contiguous access still fits one instruction.
fn choose(module: Module, function: Function, item: Value) -> Option<Shapes> {
    let instructions = function.instructions();
    let is_worthwhile = |shapes: &Shapes| {
        let lanes = u64::from(shapes.lanes);
        let contiguous =
            instructions.iter().filter(|it| it.address().is_some() && !it.is_atomic()).filter_map(|access| {
                let size = module.stored_size(access.accessed_type());
                let Shape::Linear(line) = shapes.of(access.address()?) else { return None };
                // The fields of small structs lie side by side too.
                let stride =
                    u64::try_from(line.stride).ok().filter(|&stride| (size..=MERGED_BYTES).contains(&stride))?;
                Some((stride * lanes, 1u64 << line.zeros.min(4)))
            });
        let contiguous: Vec<_> = contiguous.collect();
        let spans = || contiguous.iter().map(|&(span, _)| 1 << span.trailing_zeros());
        // Work-items soon disagree about what they loaded.
        let follows_data = instructions.iter().filter_map(|it| it.condition()).any(|it| shapes.of(it) == Shape::Loaded);
        spans().all(|span: u64| span <= MERGED_BYTES)
            && spans().zip(&contiguous).any(|(span, &(_, alignment))| alignment >= span)
            && !follows_data
    };
    let candidates = [16, 8, 4, 2].into_iter().filter(|&lanes| instructions.len() * lanes as usize <= MAX_INSTRUCTIONS);
    candidates.map(|lanes| Shapes::find(module, function, item, lanes)).find(is_worthwhile)
}

fn coarsen(function: Function, facts: &Facts, shapes: &Shapes) {
    // The work-items can part at these. Each becomes a block of its own, for the remainder to resume at.
    let branches = function.blocks().into_iter().map(|block| block.terminator());
    let forks: Vec<_> = branches.filter(|it| it.condition().is_some_and(|it| !shapes.of(it).is_uniform())).collect();
    let forks: Vec<_> = forks.into_iter().map(Value::split_block).collect();
    forks.iter().for_each(|fork| pull_in_tests(fork.terminator()));

    let (blocks, successors) = function.graph();
    let order: Vec<_> = crate::flow::reverse_post_order(&successors).into_iter().map(|number| blocks[number]).collect();
    let entry = Builder::at_end(function.prepend_block());
    let invocation = Builtin::GlobalId.read(&entry, 0);
    let lanes = Value::u32(shapes.lanes);
    let (first, width) = (entry.mul(invocation, lanes), width(&entry));

    let together = entry.new_block();
    let copy = lockstep::build(&together, &order, &forks, shapes, together.exact(Opcode::LLVMMul, invocation, lanes));
    let mut remainder = remainder::Remainder::new(&entry, &order, shapes, first, width);
    for (&fork, parting) in forks.iter().zip(&copy.partings) {
        remainder.resume(parting, fork, |value| copy.lanes_of(value));
    }
    let edge = entry.new_block();
    if shapes.lanes <= 1 << facts.width_zeros {
        edge.return_void();
    } else {
        remainder.resume(&edge, order[0], |_| unreachable!("nothing is live where a kernel starts"));
    }
    remainder.finish();
    entry.branch(entry.compare(Predicate::LLVMIntULE, entry.add(first, lanes), width), together.block(), edge.block());
}

/// Moves the tests that only this instruction uses in front of it. The remainder then repeats them, which spares lock
/// step from keeping every lane's answer.
fn pull_in_tests(user: Value) {
    use Opcode::*;
    for test in user.operands().filter(|it| it.ty() == Type::int(1) && it.is_instruction()) {
        if matches!(test.opcode(), Some(LLVMICmp | LLVMAnd | LLVMOr | LLVMXor | LLVMSelect)) && test.users().len() == 1
        {
            test.detach();
            pull_in_tests(Builder::before(user).insert(test));
        }
    }
}
