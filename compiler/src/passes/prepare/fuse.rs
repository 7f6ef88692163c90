//! Makes one kernel of a chain of element-wise launches. Each of its work-items does one element of every member.
//!
//! The members' loops and bounds checks go, and their elements are addressed from the chain's arrays. LLVM then hands
//! each store's value to the loads after it, and drops the stores that are overwritten. Such a value has a zero added to
//! its bits which no compiler knows, so a member's arithmetic is compiled as if the value had come from memory.
//!
//! Needs: a chain, and an entry for each of its members as `find_elements` saw it.
//! Leaves: one entry, with the arguments that [`Member`] describes.

use rustc_hash::FxHashSet;
use scoria_interface::{AddressSpace, Argument, ArgumentKind, Code, Demands, Kernel, Member, Parameter, Reach};
use scoria_library::contract::ItemQuery;

use crate::analysis::elements::{self, Bound, Elements};
use crate::error::{Error, Result};
use crate::intrinsic::{Intrinsic, parameter_read_by, read_parameter};
use crate::llvm::{Builder, Function, Opcode, Space, Type, Value};
use crate::program::{Entry, Program};
use crate::rewrite::inlining::inline_all;

pub fn run(program: &mut Program) -> Result<()> {
    if program.chain.is_empty() {
        return Ok(());
    }
    let entries = std::mem::take(&mut program.entries);
    let first_array = entries.iter().map(|entry| entry.kernel.arguments.len() as u32).sum();
    let function = program.module.declare("entry.fused", Type::void().function(&[]));
    function.add_attributes(&["convergent", "nounwind", "norecurse", "noimplicitfloat"]);
    let build = Builder::at_end(function.append_block());
    let (mut arguments, mut written) = (Vec::new(), FxHashSet::default());
    for (entry, member) in entries.into_iter().zip(program.chain) {
        let found = elements::find(program.module, entry.function, &entry.kernel);
        let Some(elements) = found.filter(|elements| elements.pattern == member.pattern) else {
            return Err(Error::program(format!("kernel '{}' is not element-wise as it was", member.kernel)));
        };
        renumber_arguments(entry.function, arguments.len() as u32);
        let element = keep_one_element(entry.function, &elements);
        bind_arrays(&elements, member, element, first_array, &written);
        let writes =
            |argument| matches!(member.pattern.reaches[argument as usize], Reach::Element { writes: true, .. });
        written.extend(member.bindings.iter().filter(|it| writes(it.argument)).map(|it| it.array));
        arguments.extend(entry.kernel.arguments.into_iter().map(|it| Argument { is_restrict: false, ..it }));
        let unused = entry.function.parameters().into_iter().map(|parameter| parameter.ty().poison());
        build.call(entry.function, &Vec::from_iter(unused));
    }
    build.return_void();
    let arrays = program.chain.iter().flat_map(|member| &member.bindings).map(|binding| binding.array + 1).max();
    arguments.extend((0..arrays.unwrap_or(0)).map(array));
    let kernel = Kernel {
        name: "fused".into(),
        arguments,
        attributes: String::new(),
        required_group_size: None,
        uniform_groups: true,
        demands: Demands::default(),
        code: Code::default(),
    };
    program.entries.push(Entry::new(function, kernel));
    inline_all(program, "instsimplify,simplifycfg,adce,early-cse");
    Ok(())
}

fn array(number: u32) -> Argument {
    Argument {
        kind: ArgumentKind::Buffer(AddressSpace::Global),
        name: format!("array{number}"),
        type_name: String::new(),
        is_const: false,
        is_restrict: false,
        is_volatile: false,
    }
}

/// In place, since the analysis refers to these instructions.
fn renumber_arguments(function: Function, first: u32) {
    for read in function.instructions() {
        if let Some((Parameter::Argument(index), offset)) = parameter_read_by(read) {
            let renamed = read_parameter(&Builder::before(read), Parameter::Argument(first + index), offset, read.ty());
            read.set_operand(0, renamed.operand(0));
            renamed.erase();
        }
    }
}

/// Makes a member do the work for the element that its global id names. Gives that id.
fn keep_one_element(function: Function, elements: &Elements) -> Value {
    let start = Builder::before(function.entry().start());
    let element = Intrinsic::Item.call(&start, Type::int(64), &[Value::u32(ItemQuery::GlobalId as u32), Value::u32(0)]);
    for number in &elements.numbers {
        number.replace_uses(start.resize(element, number.ty().bits()));
    }
    if let Some(Bound { branch, holds_inside, latch }) = elements.bound {
        branch.set_operand(0, Type::int(1).constant(holds_inside.into()));
        if let Some(latch) = latch {
            let (head, end) = (branch.block(), start.new_block());
            end.return_void();
            head.phis()[0].erase();
            let side = latch.successors().iter().position(|&to| to == head).expect("a latch leads to its header");
            latch.set_successor(side as u32, end.block());
            latch.terminator().remove_metadata("llvm.loop");
        }
    }
    element
}

fn bind_arrays(elements: &Elements, member: &Member, element: Value, first_array: u32, written: &FxHashSet<u32>) {
    for access in &elements.accesses {
        let Some(binding) = member.bindings.iter().find(|it| it.argument == access.argument) else { continue };
        let (old, build) = (access.instruction, Builder::before(access.instruction));
        let array = Parameter::Argument(first_array + binding.array);
        let array = read_parameter(&build, array, 0, Type::pointer(Space::Global));
        let address =
            build.offset(build.offset_scaled(array, element, binding.stride.into()), Value::u64(access.offset));
        // What the old access claims of its memory, such as being constant, need not hold for the chain.
        if old.is(Opcode::LLVMStore) {
            build.store(old.operand(0), address).aligned(old.alignment());
            old.erase();
        } else {
            let loaded = build.load(old.ty(), address).aligned(old.alignment());
            old.replace(if written.contains(&binding.array) { hide(&build, loaded) } else { loaded });
        }
    }
}

fn hide(build: &Builder, value: Value) -> Value {
    let zero = build.resize(read_parameter(build, Parameter::Zero, 0, Type::int(32)), value.ty().bits());
    // Memory holds some value even where LLVM thinks that none was stored, as after an overflow.
    let bits = |component| build.freeze(build.bitcast(component, zero.ty()));
    let hide = |component| build.bitcast(build.add(bits(component), zero), value.ty().scalar());
    build.join_components(value.ty(), &Vec::from_iter(build.components(value).into_iter().map(hide)))
}
