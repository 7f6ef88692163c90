//! Turns inline PTX into calls of `ptx.cl`. Programs write it for an NVIDIA device, whatever the platform.
//!
//! Needs: built-ins not yet linked. Leaves: no inline assembly.

use crate::error::{Error, Result};
use crate::llvm::{Builder, Function, Kind, Opcode, Space, Type, Value};
use crate::program::Program;

const WARP_SIZE: u32 = 32;

pub fn run(program: &mut Program) -> Result<()> {
    for call in program.module.definitions().into_iter().flat_map(Function::instructions) {
        let Some((text, constraints)) = call.inline_assembly() else { continue };
        let refuse = |why| Error::program(format!("the inline assembly {:?} {why}", text.replace('$', "%")));
        if (text.contains("shfl") || text.contains("%laneid")) && program.device.sub_group_size < WARP_SIZE {
            return Err(refuse("needs a device with sub-groups of 32"));
        }
        let result = translate(program, call, &text, &constraints);
        call.replace(result.ok_or_else(|| refuse("is not one of the PTX instructions that Scoria translates"))?);
    }
    Ok(())
}

fn translate(program: &mut Program, call: Value, text: &str, constraints: &str) -> Option<Value> {
    let (opcode, operands) = text.trim().trim_end_matches(';').split_once(char::is_whitespace)?;
    let function = program.library.function(&format!("__ptx_{}", opcode.replace('.', "_")))?;
    let mut operands = operands.split(',').map(str::trim);
    // `asm goto` is no plain call, and an operand in memory is marked with a star.
    let is_plain = call.is(Opcode::LLVMCall) && !constraints.contains('*');
    let has_result = call.ty() != Type::void();
    if !is_plain || has_result && operands.next() != Some("$0") {
        return None;
    }
    let (operands, parameters): (Vec<_>, _) = (operands.collect(), function.parameters());
    if operands.len() != parameters.len() {
        return None;
    }

    let build = Builder::before(call);
    let arguments = operands.into_iter().zip(parameters).map(|(operand, parameter)| {
        let operand = match parameter.ty().space() {
            Some(_) => operand.strip_prefix('[')?.strip_suffix(']')?.trim(),
            None => operand,
        };
        let value = match operand.strip_prefix('$') {
            Some(number) => input(call, constraints, number)?,
            None if operand == "%laneid" => build.call_named("__ptx_laneid", Type::int(32), &[]),
            None => literal(operand).filter(|_| parameter.ty() == Type::int(32))?,
        };
        reinterpret(&build, value, parameter.ty())
    });
    let arguments = arguments.collect::<Option<Vec<_>>>()?;
    let result = build.call(program.module.declare(function.name(), function.signature()), &arguments);
    reinterpret(&build, result, call.ty())
}

/// Operands are numbered from the output, which can be read only through an input that is tied to it.
fn input(call: Value, constraints: &str, number: &str) -> Option<Value> {
    let outputs = usize::from(call.ty() != Type::void());
    let tied = || constraints.split(',').skip(outputs).position(|constraint| constraint == number);
    call.arguments().get(number.parse::<usize>().ok()?.checked_sub(outputs).or_else(tied)?).copied()
}

fn literal(text: &str) -> Option<Value> {
    let number = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&text[2..], 16),
        [b'0', ..] | [b'-', b'0', ..] => i64::from_str_radix(text, 8),
        _ => text.parse(),
    };
    Some(Value::u32(number.ok()? as u32))
}

/// A register has no type, only a size.
fn reinterpret(build: &Builder, value: Value, to: Type) -> Option<Value> {
    let opcode = match (value.ty().kind(), to.kind()) {
        _ if value.ty() == to => return Some(value),
        (Kind::Int(32) | Kind::Float(32), Kind::Int(32) | Kind::Float(32)) => Opcode::LLVMBitCast,
        (Kind::Int(64), Kind::Pointer(_)) => Opcode::LLVMIntToPtr,
        (Kind::Pointer(Space::Generic), Kind::Pointer(_)) => Opcode::LLVMAddrSpaceCast,
        _ => return None,
    };
    Some(build.cast(opcode, value, to))
}
