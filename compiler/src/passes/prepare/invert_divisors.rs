//! Turns a floating-point division by an integer that can only be a power of two, such as `1 << level` or a span that a
//! loop doubles, into a multiplication. That is exact, so it needs no pinning and may be worked out anywhere.
//!
//! Needs: everything inlined, and nothing that depends on a variant's facts.
//! Leaves: the other divisions.

use crate::error::Result;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Module, Type, Value};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    for division in program.module.instructions().into_iter().filter(|it| it.is(LLVMFDiv)) {
        let divisor = division.operand(1);
        if is_converted_power(program.module, divisor) {
            let build = Builder::before(division);
            division.replace(build.binary(LLVMFMul, division.operand(0), reciprocal(&build, divisor)));
        }
    }
    Ok(())
}

/// Zero counts too. In these types, each such power and its reciprocal are normal numbers.
fn is_converted_power(module: Module, number: Value) -> bool {
    matches!(number.opcode(), Some(LLVMSIToFP | LLVMUIToFP))
        && number.ty() == number.ty().scalar()
        && number.ty().bits() >= 32
        && number.operand(0).ty().bits() <= 64
        && module.has_one_bit_at_most(number.operand(0))
}

/// Negates the exponent.
fn reciprocal(build: &Builder, power: Value) -> Value {
    let word = Type::int(power.ty().bits());
    let (one, infinity) = match word.bits() {
        32 => (1f32.to_bits().into(), f32::INFINITY.to_bits().into()),
        _ => (1f64.to_bits() as i64, f64::INFINITY.to_bits() as i64),
    };
    let inverted = build.sub(word.constant(2 * one), build.bitcast(power, word));
    build.bitcast(build.select(build.equals(power.operand(0), 0), word.constant(infinity), inverted), power.ty())
}
