//! Gives each parameter that a kernel still uses a slot: in the push constants while they last, else in the block of
//! spilled parameters.
//!
//! Needs: constants placed, and no later pass that reads a parameter.
//! Leaves: `scoria.pushed` and loads in place of `scoria.parameter`, and no globals among the operands.

use scoria_interface::{ArgumentKind, Kernel, Parameter, Slot};

use crate::address::BIAS;
use crate::error::Result;
use crate::intrinsic::{Intrinsic, parameter_read_by};
use crate::llvm::{Builder, Function, Module, Opcode, Space, Type, Value};
use crate::program::{Entry, Program};
use crate::rewrite::segments::replace_globals;

pub fn run(program: &mut Program) -> Result<()> {
    let most_private_bytes = program.device.limits.private_bytes;
    for entry in &mut program.entries {
        let instructions = entry.function.instructions().into_iter();
        let reads: Vec<_> = instructions.filter_map(|call| Some((call, parameter_read_by(call)?))).collect();
        let overflow = may_overflow(program.module, entry.function, most_private_bytes).then_some(Parameter::Overflow);
        let used = overflow.into_iter().chain(reads.iter().map(|&(_, (parameter, _))| parameter));
        assign_slots(entry, used, program.device.push_constant_bytes);
        let code = &entry.kernel.code;
        let offset_in =
            |slots: &[Slot], parameter| slots.iter().find(|it| it.parameter == parameter).map(|it| it.offset);
        let pushed = |build: &Builder, ty, offset| Intrinsic::Pushed.call(build, ty, &[Value::u32(offset)]);
        let spilled = |build: &Builder, parameter, offset| {
            let block = pushed(build, Type::pointer(Space::Constant), offset_in(&code.pushed, Parameter::Spilled)?);
            Some(build.offset(block, Value::u32(offset_in(&code.spilled, parameter)? + offset)))
        };
        for (call, (parameter, offset)) in reads {
            let build = Builder::before(call);
            let is_local = call.ty().space() == Some(Space::Local);
            let ty = if is_local { Type::int(32) } else { call.ty() };
            let value = match offset_in(&code.pushed, parameter) {
                Some(slot) => pushed(&build, call.ty(), slot + offset),
                None => {
                    let value = build.load(ty, spilled(&build, parameter, offset).expect("a slot")).aligned(4);
                    let biased = || build.add(build.resize(value, 64), Value::u64(BIAS));
                    if is_local { build.cast(Opcode::LLVMIntToPtr, biased(), call.ty()) } else { value }
                }
            };
            call.replace(value);
        }
        if !entry.in_place.is_empty() {
            replace_globals(entry.function.entry().start(), |build, global| {
                let &(_, index) = entry.in_place.iter().find(|&&(source, _)| source == global)?;
                spilled(build, Parameter::Argument(index), 0)
            });
        }
    }
    Ok(())
}

/// Whether some private variables may go to device memory. Its address is then first in line, and so always pushed.
fn may_overflow(module: Module, function: Function, most_bytes: u64) -> bool {
    let variables = function.instructions().into_iter().filter(|it| it.is(Opcode::LLVMAlloca));
    let size = |variable: Value| {
        module.size_of(variable.allocated_type()).saturating_mul(variable.operand(0).as_int().unwrap_or(1))
    };
    variables.map(size).fold(0, u64::saturating_add) > most_bytes
}

fn assign_slots(entry: &mut Entry, used: impl Iterator<Item = Parameter>, push_limit: u32) {
    let mut slots: Vec<Slot> = Vec::new();
    for parameter in used {
        if !slots.iter().any(|slot| slot.parameter == parameter) {
            slots.push(slot(&entry.kernel, parameter));
        }
    }
    // Addresses come first, where they are aligned, and large values last, where they are the first to spill.
    slots.sort_by_key(|slot| (slot.size != 8, slot.size));
    let in_place = entry.in_place.iter().map(|&(_, index)| (slot(&entry.kernel, Parameter::Argument(index)), 128));
    let in_place: Vec<_> = in_place.collect();
    if !in_place.is_empty() || slots.iter().map(|slot| slot.size.next_multiple_of(4)).sum::<u32>() > push_limit {
        slots.insert(0, slot(&entry.kernel, Parameter::Spilled));
    }
    let code = &mut entry.kernel.code;
    let end = |slots: &[Slot]| slots.last().map_or(0, |slot| slot.offset + slot.size);
    for (slot, alignment) in slots.into_iter().map(|slot| (slot, 4)).chain(in_place) {
        let fits = alignment == 4 && end(&code.pushed).next_multiple_of(4) + slot.size <= push_limit;
        let list = if fits { &mut code.pushed } else { &mut code.spilled };
        list.push(Slot { offset: end(list).next_multiple_of(alignment), ..slot });
    }
}

fn slot(kernel: &Kernel, parameter: Parameter) -> Slot {
    let size = match parameter {
        Parameter::Argument(index) => match kernel.arguments[index as usize].kind {
            ArgumentKind::Value { size, .. } => size,
            ArgumentKind::Local { .. } | ArgumentKind::Sampler => 4,
            _ => 8,
        },
        Parameter::Extent(_) => 16,
        Parameter::Image(..) | Parameter::Dimensions | Parameter::Zero => 4,
        _ => 8,
    };
    Slot { parameter, offset: 0, size }
}
