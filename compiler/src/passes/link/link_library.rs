//! Gives every called function a body, from the built-in library or, for a few that clang emits, from here.
//!
//! Needs: no `printf` or inline assembly.
//! Leaves: no opaque types, no questions about the device, and no undefined function but intrinsics.

use scoria_library::base_name;

use crate::error::{Error, Result};
use crate::intrinsic::{Intrinsic, space_number};
use crate::library::is_unresolved;
use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::program::Program;
use crate::rewrite::linking::link;

pub fn run(program: &mut Program) -> Result<()> {
    for function in program.module.functions() {
        if is_unresolved(function) {
            prefer_relaxed(program, function);
        }
    }
    link(program)?;
    for function in program.module.functions().into_iter().filter(|&function| is_unresolved(function)) {
        for call in function.calls() {
            let undefined = || Error::program(format!("undefined function '{}'", base_name(function.name())));
            call.replace(expand(call, function.name()).ok_or_else(undefined)?);
        }
    }
    Ok(())
}

/// Redirects the calls that fast maths lets approximate, where the library has a quicker form.
fn prefer_relaxed(program: &Program, function: Function) {
    let mut calls = function.calls();
    calls.retain(|call| call.may_approximate());
    let name = base_name(function.name());
    let Some((_, parameters)) = function.name().split_once(name) else { return };
    let relaxed = format!("__relaxed_{name}");
    let symbol = format!("_Z{}{relaxed}{parameters}", relaxed.len());
    if !calls.is_empty() && scoria_library::defines(&symbol) {
        let relaxed = program.module.declare(&symbol, function.signature());
        for call in calls {
            call.set_callee(relaxed);
        }
    }
}

/// Whether a function that the library lacks gets its code here.
pub fn is_expanded(name: &str) -> bool {
    matches!(name, "__translate_sampler_initializer" | "__to_global" | "__to_local" | "__to_private" | "__cxa_atexit")
}

fn expand(call: Value, name: &str) -> Option<Value> {
    let build = Builder::before(call);
    match name {
        "__translate_sampler_initializer" => Some(build.resize(call.operand(0), 64)),
        "__to_global" | "__to_local" | "__to_private" => {
            let space = Intrinsic::SpaceOf.call(&build, Type::int(32), &[call.operand(0)]);
            let matches = build.equals(space, space_number(call.ty().space()?));
            let narrowed = build.cast(Opcode::LLVMAddrSpaceCast, call.operand(0), call.ty());
            Some(build.select(matches, narrowed, call.ty().zero()))
        }
        // A program's objects are never destroyed.
        "__cxa_atexit" => Some(call.ty().zero()),
        _ => None,
    }
}
