//! Answers what the library asks about pointers and numbers, now that they have been simplified, and gives it its
//! scratch memory.
//!
//! Needs: everything inlined and simplified.
//! Leaves: no `__scoria_space`, `__scoria_known_zeros` or `__scoria_scratch`.

use rustc_hash::FxHashMap;

use crate::address::points_to;
use crate::analysis::zeros::LowZeros;
use crate::error::Result;
use crate::intrinsic::{Intrinsic, constant_operand, space_number};
use crate::llvm::{Builder, Function, Module, Opcode, Space, Type, Value};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    let module = program.module;
    // An array that fills whole 128-bit words can start on one without wasting a byte.
    for variable in module.globals().into_iter().filter(|global| global.space() == Space::Local) {
        if module.size_of(variable.content_type()).is_multiple_of(16) {
            variable.0.aligned(variable.0.alignment().max(16));
        }
    }
    let mut zeros = FxHashMap::default();
    let answer = |call: Value| {
        let function = call.block().function();
        (call, zeros.entry(function).or_insert_with(|| LowZeros::find(module, function)).of(call.operand(0)))
    };
    for (call, count) in Vec::from_iter(Intrinsic::KnownZeros.calls(module).into_iter().map(answer)) {
        call.replace(Value::u32(count));
    }
    for call in Intrinsic::SpaceOf.calls(module) {
        call.replace(space_of(&Builder::before(call), call.operand(0)));
    }
    for entry in &program.entries {
        give_scratch(module, entry.function)?;
    }
    Ok(())
}

fn space_of(build: &Builder, pointer: Value) -> Value {
    let number = |space| Type::int(32).constant(space_number(space));
    let mut base = pointer;
    while base.ty().space() == Some(Space::Generic)
        && (base.is(Opcode::LLVMGetElementPtr) || base.is(Opcode::LLVMAddrSpaceCast))
    {
        base = base.operand(0);
    }
    match base.ty().space() {
        Some(space) if space != Space::Generic => number(space),
        _ => [Space::Local, Space::Private].into_iter().fold(number(Space::Global), |otherwise, space| {
            build.select(points_to(build, pointer, space), number(space), otherwise)
        }),
    }
}

fn give_scratch(module: Module, function: Function) -> Result<()> {
    let mut requests = Intrinsic::Scratch.calls(module);
    requests.retain(|call| call.block().function() == function);
    let sizes = requests.iter().map(|&call| constant_operand(call, 0)).collect::<Result<Vec<_>>>()?;
    if let Some(size) = sizes.into_iter().max() {
        let scratch = module.add_global("scratch", Type::int(8).array(size.into()), Space::Local).0.aligned(16);
        for call in requests {
            call.replace(scratch);
        }
    }
    Ok(())
}
