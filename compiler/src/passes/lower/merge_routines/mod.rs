//! Puts one copy of each routine into its kernel. Vulkan drivers would inline a real call, so calls become jumps.
//!
//! Functions are cut into *stages*, which end at calls, and one loop runs a stage in each turn. Each work-item has the
//! number of its next stage, and those of a sub-group that have the lowest go first. Stages are numbered so that this
//! brings work-items together wherever inlined code would. They wait outside that loop for a barrier, so that a whole
//! group reaches it at once.
//!
//! Values pass between stages through static frames. Large ones stay in a GPU's private memory, since in registers they
//! would all be alive in every stage.
//!
//! Needs: the optimiser done, since it would move code out of that loop.
//! Leaves: no function with a body but the kernels' entries.

mod frames;
mod stages;
mod values;

use frames::{Frame, Linkage};
use rustc_hash::{FxHashMap, FxHashSet};
use scoria_interface::Parameter;
use stages::{Place, Stages, is_barrier};

use crate::analysis::calls::{callers_first, defined_callee};
use crate::analysis::pointees::{Pointees, may_be_private};
use crate::error::Result;
use crate::intrinsic::{Builtin, Intrinsic, opaque_word, read_parameter};
use crate::llvm::{Block, Builder, Function, Module, Opcode, Predicate, Space, Type, Value};
use crate::program::Program;
use crate::rewrite::untangle::dispatch;

/// Added to the number of the stage after a barrier, until the group has met.
const AT_BARRIER: u32 = 1 << 30;

/// How much of the variables that routines are pointed to may go into registers.
const MOST_NAMED_BYTES: u64 = 256;
/// With more stages than this, each register of the frames counts several times.
const FEW_STAGES: u32 = 64;
/// The most words by which the frames may seem to be shifted.
const SLACK: u32 = 3;

pub fn run(program: &mut Program) -> Result<()> {
    let routines: Vec<_> = program.entries.extract_if(.., |entry| entry.routine_of.is_some()).collect();
    if routines.is_empty() {
        return Ok(());
    }
    program.module.run_on_functions(&["lower-switch,unreachableblockelim,loop-simplify,lcssa"]);
    for entry in &mut program.entries {
        let code = &mut entry.kernel.code;
        for routine in routines.iter().filter(|routine| routine.routine_of == Some(entry.function)) {
            code.uses_fast_maths |= routine.kernel.code.uses_fast_maths;
            code.divisors.extend(&routine.kernel.code.divisors);
        }
        code.divisors.sort_unstable();
        code.divisors.dedup();
        let functions = callers_first(entry.function);
        if functions.len() > 1 {
            name_variables(program.module, &functions[1..]);
            merge(&functions, program.device.tuning.frame_bytes_in_registers);
        }
    }
    // One that the optimiser has left without calls may still call others.
    for routine in &routines {
        routine.function.0.replace_uses(routine.function.0.ty().zero());
        routine.function.erase();
    }
    for global in program.module.globals().into_iter().filter(|global| global.space() == Space::Private) {
        global.0.replace_uses(global.0.ty().poison());
        global.erase();
    }
    program.module.run_on_functions(&["unreachableblockelim,mem2reg,dce"]);
    Ok(())
}

/// Replaces each parameter that always points to the same place with that place, while there are few such variables. A
/// driver can then keep them in registers.
fn name_variables(module: Module, routines: &[Function]) {
    let (pointees, mut named) = (Pointees::find(module, routines), Vec::new());
    for routine in routines {
        for parameter in routine.parameters().into_iter().filter(|&it| may_be_private(it)) {
            let Some(&[(variable, Some(offset))]) = pointees.of(parameter).as_deref() else { continue };
            if !variable.is(Opcode::LLVMAlloca) {
                continue;
            }
            if !named.contains(&variable) {
                let bytes: u64 = named.iter().chain([&variable]).map(|it| module.size_of(it.allocated_type())).sum();
                if bytes > MOST_NAMED_BYTES {
                    continue;
                }
                named.push(variable);
            }
            let build = Builder::before(routine.entry().start());
            let place = build.offset(variable, Value::u32(offset as u32));
            parameter.replace_uses(build.cast(Opcode::LLVMAddrSpaceCast, place, parameter.ty()));
        }
    }
}

/// The kernel's function comes first.
fn merge(functions: &[Function], bytes_in_registers: u32) {
    let root = functions[0];
    let mut with_group_ops = Vec::new();
    for &function in functions.iter().rev() {
        function.expand_constant_expressions();
        let has_one = |it: Value| {
            Intrinsic::called_by(it) == Some(Intrinsic::GroupOp)
                || it.callee().is_some_and(|callee| with_group_ops.contains(&callee))
        };
        if function.instructions().into_iter().any(has_one) {
            with_group_ops.push(function);
        }
    }
    let parts: Vec<_> = functions.iter().map(|&it| Stages::cut(it, it == root, &with_group_ops)).collect();
    let linkages: FxHashMap<_, _> = functions.iter().map(|&function| (function, Linkage::new(function))).collect();
    let frame = |(&function, stages)| values::pass_through_frame(function, stages, &linkages);
    let frames: Vec<_> = functions.iter().zip(&parts).map(frame).collect();

    // A callee's stages come before its caller's, and the ways out of the loop last.
    let skipped: FxHashMap<_, _> = parts.iter().flat_map(Stages::empty_ones).collect();
    let heads = parts.iter().rev().flat_map(|stages| &stages.heads).chain(&parts[0].exits);
    let heads = heads.filter(|head| !skipped.contains_key(head));
    let numbered: Vec<_> = heads.copied().zip(0..).collect();
    let (inside, exits) = numbered.split_at(numbered.len() - parts[0].exits.len());
    let mut numbers: FxHashMap<_, _> = numbered.iter().copied().collect();
    for (head, instead) in skipped {
        numbers.insert(head, numbers[&instead]);
    }

    let (start, first) = (Builder::at_end(root.prepend_block()), root.blocks()[1]);
    let next = start.alloca(Type::int(32));
    let [enter, end] = [(); 2].map(|()| root.append_block());
    let (mut barriers, mut has_meetings) = (Vec::new(), false);
    for (function, stages) in functions.iter().zip(&parts) {
        for block in function.blocks() {
            let Some(&place) = stages.places.get(&block) else { continue };
            let is_inside = matches!(place, Place::Stage(_));
            let is_meeting = |it| Intrinsic::called_by(it).is_some_and(Intrinsic::is_collective);
            has_meetings |= is_inside && block.instructions().any(is_meeting);
            let (build, terminator) = (Builder::before(block.terminator()), block.terminator());
            let last = block.instructions().take_while(|&it| it != terminator).last();
            let following = || numbers[&block.successors()[0]];
            let number = if let Some(callee) = last.and_then(defined_callee) {
                linkages[&callee].way_back.store(&build, Value::u32(following()));
                last.expect("a call").erase();
                Value::u32(numbers[&callee.entry()])
            } else if let Some(barrier) = last.filter(|&it| is_inside && is_barrier(it)) {
                barriers.push(barrier.arguments());
                barrier.erase();
                Value::u32(AT_BARRIER + following())
            } else if terminator.is(Opcode::LLVMRet) && *function != root {
                linkages[function].way_back.load(&build)
            } else if stages.handovers.contains(&block) {
                Value::u32(following())
            } else {
                continue;
            };
            build.store(number, next);
            build.jump(if is_inside { end } else { enter });
            terminator.erase();
        }
    }
    let (out, stage_number) = write_loop(enter, end, next, inside, has_meetings, &barriers);
    if exits.is_empty() {
        out.unreachable();
    } else {
        dispatch(out, next, exits);
    }

    let places = parts.iter().flat_map(|stages| &stages.places);
    let staged = places.filter(|(_, place)| matches!(place, Place::Stage(_))).map(|(&block, _)| block).collect();
    let room = bytes_in_registers / (inside.len() as u32).div_ceil(FEW_STAGES);
    if let Some(changing_zero) = place_frames(&start, &frames, room, &staged, stage_number) {
        // Registers are short, and a driver would fill them before the loop with all that follows from the ids.
        let instructions = functions.iter().flat_map(|function| function.instructions());
        for read in instructions.filter(|&it| Builtin::read_by(it).is_some() && staged.contains(&it.block())) {
            let build = Builder::before(read);
            read.replace(build.or(build.copy(read), changing_zero));
        }
    }
    for block in functions[1..].iter().rev().flat_map(|routine| routine.blocks().into_iter().rev()) {
        block.move_after(enter);
    }
    for variable in root.instructions().into_iter().filter(|it| it.is(Opcode::LLVMAlloca)) {
        if variable.block() != start.block() {
            variable.detach();
            start.insert(variable);
        }
    }
    start.jump(first);
}

/// Gives the slots their addresses in one array. If that is larger than `room`, an index that the driver cannot know keeps
/// it in memory, and the result is that index: a zero that seems to change with `stage_number`.
fn place_frames(
    start: &Builder,
    frames: &[Frame],
    room: u32,
    staged: &FxHashSet<Block>,
    stage_number: Value,
) -> Option<Value> {
    let (slots, bytes) = frames::stack(frames);
    let stack = start.alloca(Type::int(32).array((bytes / 4 + SLACK).into())).aligned(4);
    let (mut outer_base, mut inner) = (stack, None);
    if bytes > room {
        // The index must seem small, so that offsets fold into the accesses. If it seemed fixed, each address would get
        // a register before the loop.
        let zero = start.and(read_parameter(start, Parameter::Zero, 0, Type::int(32)), Value::u32(SLACK));
        let turn = Builder::before(stage_number.following());
        let changing_zero = turn.and(stage_number, zero);
        outer_base = start.offset_scaled(stack, zero, 4);
        inner = Some((changing_zero, turn.offset_scaled(stack, changing_zero, 4)));
    }
    let mut addresses = FxHashMap::default();
    for (slot, offset) in slots {
        for user in slot.users() {
            let address = match inner {
                Some((_, base)) if staged.contains(&user.block()) && !user.is(Opcode::LLVMPHI) => {
                    Builder::before(user).offset(base, Value::u32(offset))
                }
                _ => *addresses.entry(offset).or_insert_with(|| start.offset(outer_base, Value::u32(offset))),
            };
            user.map_operands(|operand| if operand == slot { address } else { operand });
        }
        slot.erase();
    }
    inner.map(|(changing_zero, _)| changing_zero)
}

/// Runs `stages` until a work-item's next one is none of them, and gives the block where it then is. Also gives the
/// number of the stage that runs in a turn.
fn write_loop(
    enter: Block,
    end: Block,
    next: Value,
    stages: &[(Block, u32)],
    has_meetings: bool,
    barriers: &[Vec<Value>],
) -> (Builder, Value) {
    let (word, enter, end) = (Type::int(32), Builder::at_end(enter), Builder::at_end(end));
    let [top, run, left] = [(); 3].map(|()| enter.new_block());
    enter.jump(top.block());
    let own = top.load(word, next);
    let least = Intrinsic::Least.call(&top, word, &[own]);
    top.branch(top.compare(Predicate::LLVMIntEQ, own, least), run.block(), end.block());
    // The number is the same, but the driver knows that work-items agree on this one.
    run.store(least, next);
    dispatch(run, next, stages);

    if has_meetings {
        Intrinsic::Join.call(&end, Type::void(), &[]);
    }
    // A driver that saw where a stage leads would go straight there.
    let chosen = opaque_word(&end, end.load(word, next), 31);
    end.store(chosen, next);
    let is_below = |build: &Builder, bound| build.compare(Predicate::LLVMIntULT, chosen, Value::u32(bound));
    end.branch(is_below(&end, stages.len() as u32), top.block(), left.block());
    if barriers.is_empty() {
        return (left, least);
    }

    // One barrier stands for all, with the widest of their scopes, which has the lowest number, and all that they order.
    let [meet, out] = [(); 2].map(|()| enter.new_block());
    left.branch(is_below(&left, AT_BARRIER), out.block(), meet.block());
    let operands = |index: usize| barriers.iter().map(move |operands| operands[index].word(0) as u32);
    let (scope, semantics) = (operands(1).fold(u32::MAX, u32::min), operands(2).fold(0, |all, it| all | it));
    Intrinsic::ControlBarrier.call(&meet, Type::void(), &[barriers[0][0], Value::u32(scope), Value::u32(semantics)]);
    meet.store(meet.sub(chosen, Value::u32(AT_BARRIER)), next);
    meet.jump(enter.block());
    (out, least)
}
