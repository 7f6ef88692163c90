//! Lets one pipeline, the stand-in, run groups of any size, so that a launch need not wait for a pipeline of its own.
//!
//! Each id becomes a choice by a specialisation constant: the Vulkan builtin, or arithmetic on the invocation's place
//! in a line. The Vulkan driver folds the choice away, so other pipelines lose nothing.
//!
//! Needs: parameters placed, and the grouping found.
//! Leaves: `Shape` pushed last, in the general code of kernels whose work-items do not cooperate.

use scoria_interface::{Code, Parameter, Slot};

use crate::analysis::grouping::cooperates;
use crate::error::Result;
use crate::intrinsic::{Builtin, Intrinsic};
use crate::llvm::{Builder, Function, Opcode, Predicate, Type, Value};
use crate::program::Program;

const SHAPE_BYTES: u32 = 16;

pub fn run(program: &mut Program) -> Result<()> {
    if program.facts().is_some() {
        return Ok(());
    }
    for entry in &mut program.entries {
        let code = &mut entry.kernel.code;
        let offset = end_of_pushed(code);
        let has_one_size = entry.kernel.required_group_size.is_some() || entry.is_initialiser;
        // Private arrays in device memory are found by the real ids.
        let is_tied = code.uses(Parameter::Overflow) || code.required_sub_group_size.is_some();
        let fits = offset + SHAPE_BYTES <= program.device.push_constant_bytes;
        if fits && !has_one_size && !is_tied && !cooperates(entry.function) {
            code.pushed.push(Slot { parameter: Parameter::Shape, offset, size: SHAPE_BYTES });
            choose_ids(entry.function, offset);
        }
    }
    Ok(())
}

fn end_of_pushed(code: &Code) -> u32 {
    code.pushed.last().map_or(0, |slot| slot.offset + slot.size).next_multiple_of(4)
}

fn choose_ids(function: Function, shape_offset: u32) {
    let instructions = function.instructions().into_iter();
    let reads: Vec<_> = instructions.filter_map(|read| Some((read, Builtin::read_by(read)?))).collect();
    let body = function.entry();
    let build = Builder::at_end(function.prepend_block());
    // LLVM takes variables in any other block to be of dynamic size.
    for variable in Vec::from_iter(body.instructions().filter(|it| it.is(Opcode::LLVMAlloca))) {
        variable.detach();
        build.insert(variable);
    }

    let is_stand_in = build.equals(Builtin::GroupSize.read(&build, 0), 0);
    let shape = [0, 4, 8, 12].map(|at| Intrinsic::Pushed.call(&build, Type::int(32), &[Value::u32(shape_offset + at)]));
    let low = |word| build.and(word, Value::u32(0xffff));
    let high = |word| build.binary(Opcode::LLVMLShr, word, Value::u32(16));
    let size = [low(shape[0]), high(shape[0]), low(shape[1])];
    let times = |a, b| build.binary(Opcode::LLVMMul, a, b);

    let place = Builtin::GlobalId.read(&build, 0);
    let (group, item) = divide(&build, place, times(times(size[0], size[1]), size[2]));
    let local_id = unfold(&build, item, [size[0], size[1]]);
    let group_id = unfold(&build, group, [shape[2], high(shape[1])]);
    for (read, (builtin, axis)) in reads {
        let index = axis as usize;
        let computed = match builtin {
            Builtin::GroupSize => size[index],
            Builtin::LocalId => local_id[index],
            Builtin::GroupId => group_id[index],
            _ => build.add(times(group_id[index], size[index]), local_id[index]),
        };
        let here = Builder::before(read);
        read.replace(here.select(is_stand_in, computed, builtin.read(&here, axis)));
    }

    let is_excess = build.and(is_stand_in, build.compare(Predicate::LLVMIntUGE, place, shape[3]));
    let excess = Builder::at_end(function.append_block());
    excess.return_void();
    build.branch(is_excess, excess.block(), body);
}

/// The quotient and the remainder.
fn divide(build: &Builder, number: Value, divisor: Value) -> (Value, Value) {
    let quotient = build.binary(Opcode::LLVMUDiv, number, divisor);
    (quotient, build.binary(Opcode::LLVMSub, number, build.binary(Opcode::LLVMMul, quotient, divisor)))
}

/// The position of an index in a box of this width and height.
fn unfold(build: &Builder, index: Value, [width, height]: [Value; 2]) -> [Value; 3] {
    let (row, x) = divide(build, index, width);
    let (z, y) = divide(build, row, height);
    [x, y, z]
}
