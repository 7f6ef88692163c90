//! Makes one invocation of a variant run several neighbouring work-items in lock step, so that their loads and stores
//! merge into 128-bit ones and what they have in common is done once.
//!
//! Lock step is one of the orders in which work-items may run, so this needs no proof about aliasing. It lasts while
//! the work-items agree at each branch. Where they do not, as at the edge of a bounds check, each goes on by itself to
//! where the ways meet again, so no access touches a byte that no work-item would.
//!
//! Also makes a variant skip the work-items past the end of a ragged launch.
//!
//! Needs: a variant's facts, optimised code, and offsets separated.
//! Leaves: the number of lanes recorded, and their accesses side by side for `merge_accesses`.

mod forks;
mod lockstep;
mod shapes;

use forks::Fork;
use lockstep::Copies;
use scoria_interface::{Coarsening, Facts, Parameter};
use shapes::{Shape, Shapes};

use crate::error::Result;
use crate::intrinsic::{Builtin, Intrinsic, read_parameter};
use crate::llvm::{Builder, Function, Module, Opcode, Predicate, Space, Type, Value};
use crate::program::Program;

/// The widest access of a GPU.
const MERGED_BYTES: u64 = 16;

/// The most lanes in a kernel whose work-items cooperate.
const MAX_COOPERATING_LANES: u32 = 4;

pub fn run(program: &mut Program) -> Result<()> {
    let room = program.device.tuning.coarsened_instructions;
    let (Some(facts), [entry, routines @ ..]) = (program.facts(), &mut program.entries[..]) else { return Ok(()) };
    let (module, function, instructions) = (program.module, entry.function, entry.function.instructions());
    let is_small = routines.is_empty() && 2 * instructions.len() <= room;
    if facts.most_lanes > 1 && is_small && instructions.iter().copied().all(allows_lock_step) {
        let within_groups = instructions.iter().copied().any(cooperates);
        module.run_on_functions(&["lower-switch,unreachableblockelim"]);
        let item = single_item_id(function, facts, within_groups);
        let kernel = Kernel {
            module,
            function,
            facts,
            within_groups,
            exchanges: entry.exchanges,
            room,
            item,
            forks: Fork::find_all(function),
        };
        if let Some(shapes) = kernel.choose() {
            entry.kernel.code.coarsening = Coarsening { lanes: shapes.lanes, within_groups };
            kernel.coarsen(&shapes);
        }
        module.run_on_functions(&["unreachableblockelim,mem2reg,instsimplify,early-cse<memssa>,adce,simplifycfg,sink"]);
    }
    if facts.ragged && entry.kernel.code.coarsening.lanes == 1 {
        skip_excess(function, 0);
    }
    if facts.ragged && facts.group_size[1] > 1 {
        skip_excess(function, 1);
    }
    Ok(())
}

fn skip_excess(function: Function, axis: u8) {
    let (start, exit) = (function.entry(), Builder::at_end(function.append_block()));
    exit.return_void();
    let build = Builder::at_end(function.prepend_block());
    let id = Builtin::GlobalId.read(&build, axis.into());
    build.branch(build.compare(Predicate::LLVMIntULT, id, global_size(&build, axis)), start, exit.block());
}

fn global_size(build: &Builder, axis: u8) -> Value {
    read_parameter(build, Parameter::GlobalSize(axis), 0, Type::int(32))
}

/// Rules out whatever lets work-items wait for each other, other than a work-group's barrier, and private arrays.
fn allows_lock_step(instruction: Value) -> bool {
    if let Some(address) = instruction.address() {
        let is_blind_update = instruction.is(Opcode::LLVMAtomicRMW) && !instruction.is_used();
        return matches!(address.ty().space(), Some(Space::Global | Space::Constant | Space::Local))
            && !instruction.is_volatile()
            && (!instruction.is_atomic() || is_blind_update);
    }
    !instruction.is(Opcode::LLVMAlloca)
        && !Intrinsic::called_by(instruction).is_some_and(Intrinsic::is_clock)
        && (is_barrier(instruction) || !Intrinsic::called_by(instruction).is_some_and(Intrinsic::is_collective))
        && !matches!(Builtin::read_by(instruction), Some((Builtin::SubGroupId | Builtin::SubGroupLocalId, _)))
}

fn is_barrier(instruction: Value) -> bool {
    Intrinsic::called_by(instruction) == Some(Intrinsic::ControlBarrier)
        && instruction.operand(0).as_int() == Some(spirv::Scope::Workgroup as u64)
}

/// Whether an instruction needs each work-group to be a workgroup of Vulkan's.
fn cooperates(instruction: Value) -> bool {
    is_barrier(instruction) || instruction.address().is_some_and(|it| it.ty().space() == Some(Space::Local))
}

/// Derives every id on the first axis from one read of the global id, and gives that.
fn single_item_id(function: Function, facts: &Facts, within_groups: bool) -> Value {
    let instructions = function.instructions();
    let item = Builtin::GlobalId.read(&Builder::before(instructions[0]), 0);
    item.set_result_range(0, i32::MAX as u64);
    let size = Value::u32(facts.group_size[0]);
    for read in instructions {
        match Builtin::read_by(read) {
            Some((Builtin::GlobalId, 0)) => read.replace(item),
            Some((Builtin::LocalId, 0)) => read.replace(Builder::before(read).urem(item, size)),
            Some((Builtin::GroupId, 0)) if !within_groups => read.replace(Builder::before(read).udiv(item, size)),
            _ => {}
        }
    }
    item
}

struct Kernel<'a> {
    module: Module,
    function: Function,
    facts: &'a Facts,
    within_groups: bool,
    exchanges: bool,
    /// For instructions.
    room: usize,
    item: Value,
    forks: Vec<Fork>,
}

impl Kernel<'_> {
    /// Picks the most lanes that promise a gain.
    fn choose(&self) -> Option<Shapes> {
        let candidates = [16, 8, 4, 2].into_iter().filter(|&lanes| lanes <= self.facts.most_lanes);
        let mut shapes =
            candidates.map(|lanes| Shapes::find(self.module, self.function, &self.forks, self.item, lanes));
        shapes.find(|shapes| self.is_possible(shapes) && self.is_worthwhile(shapes))
    }

    fn partings(&self, shapes: &Shapes) -> Vec<&Fork> {
        self.forks.iter().filter(|fork| !shapes.of(fork.condition()).is_uniform()).collect()
    }

    /// A lane that is by itself cannot wait at a barrier, nor keep in step with those that it exchanges values with.
    fn is_possible(&self, shapes: &Shapes) -> bool {
        let needs_others = |fork: &&Fork| {
            let has_local = |opcode| fork.instructions().any(|it| it.is(opcode) && cooperates(it));
            let exchanges = self.exchanges && has_local(Opcode::LLVMLoad) && has_local(Opcode::LLVMStore);
            exchanges || fork.instructions().any(is_barrier)
        };
        (!self.within_groups || self.facts.group_size[0].is_multiple_of(shapes.lanes))
            && !self.partings(shapes).iter().any(needs_others)
    }

    fn is_worthwhile(&self, shapes: &Shapes) -> bool {
        let (lanes, partings) = (shapes.lanes as usize, self.partings(shapes));
        let copies = |it| if shapes.of(it).is_uniform() { 1 } else { lanes };
        let together: usize = self.function.instructions().into_iter().map(copies).sum();
        let repeats = |fork| if lockstep::is_repeated(shapes, fork) { lanes } else { 1 };
        let apart: usize = partings.iter().map(|fork| fork.instructions().count() * repeats(fork)).sum();
        // Lanes that take turns at a loop only make each other wait.
        let take_turns = partings.iter().any(|fork| shapes.follows_data(fork) && fork.has_loop());
        let gains = if self.within_groups { shapes.lanes <= MAX_COOPERATING_LANES } else { self.merges(shapes) };
        gains && !take_turns && together + apart <= self.room
    }

    /// Whether some contiguous access becomes one instruction, and none grows wider than that.
    fn merges(&self, shapes: &Shapes) -> bool {
        let accesses = self.function.instructions().into_iter().filter(|it| it.address().is_some() && !it.is_atomic());
        let contiguous = accesses.filter_map(|access| {
            let size = self.module.stored_size(access.accessed_type());
            let Shape::Linear(line) = shapes.of(access.address()?) else { return None };
            // The fields of small structs lie side by side too.
            let stride = u64::try_from(line.stride).ok().filter(|&stride| (size..=MERGED_BYTES).contains(&stride))?;
            Some((1u64 << (stride * u64::from(shapes.lanes)).trailing_zeros(), 1u64 << line.zeros.min(4)))
        });
        let spans: Vec<_> = contiguous.collect();
        spans.iter().all(|&(span, _)| span <= MERGED_BYTES) && spans.iter().any(|(span, alignment)| alignment >= span)
    }

    fn coarsen(&self, shapes: &Shapes) {
        let whole = Fork::at_start(self.function.entry());
        let entry = Builder::at_end(self.function.prepend_block());
        let [together, edge, end] = [(); 3].map(|()| entry.new_block());
        end.return_void();
        let lanes = Value::u32(shapes.lanes);
        let invocation = Builtin::GlobalId.read(&entry, 0);
        let first = entry.exact(Opcode::LLVMMul, invocation, lanes);
        Copies::new(&entry, shapes, first, shapes.lanes).run(
            &together,
            whole.block,
            &self.partings(shapes),
            end.block(),
        );
        if self.within_groups {
            edge.unreachable();
            entry.jump(together.block());
            return;
        }
        // Past the end, `first` may pass 2^31.
        let (start, width) = (entry.mul(invocation, lanes), global_size(&entry, 0));
        if shapes.lanes <= 1 << self.facts.width_zeros {
            edge.return_void();
        } else {
            let is_inside = edge.compare(Predicate::LLVMIntULT, start, width);
            let count = edge.select(is_inside, edge.sub(width, start), Value::u32(0));
            Copies::new(&entry, shapes, start, shapes.lanes).run_each(&edge, &whole, count, end.block());
        }
        let is_whole = entry.compare(Predicate::LLVMIntULE, entry.add(start, lanes), width);
        entry.branch(is_whole, together.block(), edge.block());
    }
}
