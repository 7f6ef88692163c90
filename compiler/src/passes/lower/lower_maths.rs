//! Replaces the floating-point operations that Vulkan does not promise to get right with the library's functions.
//! The end of its `intrinsics.h` says how they are named.
//!
//! Needs: the optimiser done, and pinned operations restored.
//! Leaves: of floating-point operations only add, subtract, multiply, negate, compare, `fmuladd` and conversions.

use crate::analysis::denormals::may_be_denormal;
use crate::error::{Error, Result};
use crate::intrinsic::Intrinsic;
use crate::llvm::{Builder, Function, Kind, Opcode, Type, Value};
use crate::marks::{EXACT, EXACT_DIVIDE_MARK};
use crate::program::Program;
use crate::rewrite::inlining::inline_all;
use crate::rewrite::linking::link;

/// How deep the library's replacements may use one another.
const MAX_ROUNDS: usize = 8;

pub fn run(program: &mut Program) -> Result<()> {
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for instruction in program.module.instructions() {
            changed |= lower(program, instruction)?;
        }
        if !changed {
            program.module.definitions().into_iter().for_each(Function::compact);
            return Ok(());
        }
        link(program)?;
        // The part of a division that depends on its divisor alone can leave a loop.
        inline_all(program, "sroa,early-cse,simplifycfg,loop-mssa(licm)");
        for test in Intrinsic::MayBeDenormal.calls(program.module) {
            test.replace(test.ty().constant(1));
        }
    }
    Err(Error::internal("the library's floating-point operations use each other in a cycle"))
}

fn type_name(ty: Type) -> String {
    format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.bits())
}

fn lower(program: &Program, instruction: Value) -> Result<bool> {
    use Opcode::*;
    let conversion =
        |name| format!("{name}_{}_{}", type_name(instruction.operand(0).ty()), type_name(instruction.ty()));
    let (name, operands) = match instruction.opcode().expect("an instruction") {
        LLVMFDiv => ("fdiv".to_owned(), instruction.operands().collect()),
        LLVMFRem => ("frem".to_owned(), instruction.operands().collect()),
        LLVMCall => match float_intrinsic(instruction) {
            Some(name) => (name, instruction.arguments()),
            None => return Ok(false),
        },
        opcode @ (LLVMFPTrunc | LLVMFPExt | LLVMSIToFP | LLVMUIToFP | LLVMFPToSI | LLVMFPToUI) => {
            let symbol = format!("__scoria_lower_{}", conversion(format!("{opcode:?}")[4..].to_lowercase()));
            let replaced = scoria_library::defines(&symbol);
            if replaced {
                instruction.replace(call_by_component(
                    instruction,
                    &symbol,
                    instruction.ty(),
                    &[instruction.operand(0)],
                ));
            }
            return Ok(replaced);
        }
        _ => return Ok(false),
    };
    let call = |name: &str, result| {
        let symbol = choose(program, name, operands[0].ty(), instruction)?;
        Ok(call_by_component(instruction, &symbol, result, &operands))
    };
    let result =
        if let (Kind::Struct, &[fraction, exponent]) = (instruction.ty().kind(), &instruction.ty().members()[..]) {
            let parts = [call(&format!("{name}_fraction"), fraction)?, call(&format!("{name}_exponent"), exponent)?];
            Builder::before(instruction).aggregate(instruction.ty(), &parts)
        } else {
            call(&name, instruction.ty())?
        };
    instruction.replace(result);
    Ok(true)
}

/// `llvm.is.fpclass.v4f32` gives `is_fpclass`.
fn float_intrinsic(call: Value) -> Option<String> {
    let name = call.callee()?.name().strip_prefix("llvm.")?;
    let is_type = |part: &str| part.starts_with(['f', 'i', 'v']) && part[1..].starts_with(|c: char| c.is_ascii_digit());
    let name = name.split('.').take_while(|part| !is_type(part)).collect::<Vec<_>>().join("_");
    (call.arguments().first()?.ty().is_float() && name != "fmuladd").then_some(name)
}

fn choose(program: &Program, name: &str, ty: Type, instruction: Value) -> Result<String> {
    let is_exact = program.module.has_mark(EXACT_DIVIDE_MARK) || instruction.has_metadata(EXACT);
    let is_normal = !may_be_denormal(instruction.operand(0), program.device);
    let forms = [("_fast", instruction.may_approximate()), ("_exact", is_exact), ("_normal", is_normal), ("", true)];
    let symbols = forms.into_iter().filter(|&(_, allowed)| allowed);
    let mut symbols = symbols.map(|(form, _)| format!("__scoria_lower_{name}{form}_{}", type_name(ty)));
    let missing = || Error::program(format!("the operation '{name}' on {} is not part of OpenCL", ty.scalar()));
    symbols.find(|symbol| scoria_library::defines(symbol)).ok_or_else(missing)
}

/// Calls a scalar function on each component. Scalar operands go to every call.
fn call_by_component(before: Value, symbol: &str, result: Type, operands: &[Value]) -> Value {
    let build = Builder::before(before);
    let operands: Vec<_> = operands.iter().map(|&operand| build.components(operand)).collect();
    let call = |component: u32| {
        let arguments: Vec<_> =
            operands.iter().map(|components| components[component as usize % components.len()]).collect();
        build.call_named(symbol, result.scalar(), &arguments)
    };
    build.join_components(result, &(0..result.components()).map(call).collect::<Vec<_>>())
}
