//! Lowers the division of integers above 32 bits.
//!
//! GPUs do it in a long subroutine, so a constant divisor becomes a multiplication, and other operands take a 32-bit
//! path when they fit.
//!
//! Needs: divisors guarded, and the optimiser done.
//! Leaves: of divisions above 32 bits, only unsigned 64-bit ones, each alone in its block, and none on a
//! device without `shaderInt64`.

use crate::error::Result;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Type, Value};
use crate::program::Program;
use crate::rewrite::arithmetic::{extended_product, is_negative};

pub fn run(program: &mut Program) -> Result<()> {
    // From the end, so that each split moves few instructions.
    for division in program.module.instructions().into_iter().rev() {
        if !matches!(division.opcode(), Some(LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem)) {
            continue;
        }
        match division.ty().bits() {
            ..=32 => {}
            33..=64 => {
                let build = Builder::before(division);
                let operands =
                    build.components(division.operand(0)).into_iter().zip(build.components(division.operand(1)));
                let components: Vec<_> = operands.map(|(a, b)| lower(division, a, b, program.device.int64)).collect();
                division.replace(Builder::before(division).join_components(division.ty(), &components));
            }
            _ => division.expand_division(),
        }
    }
    Ok(())
}

fn lower(division: Value, a: Value, b: Value, has_int64: bool) -> Value {
    let signed = division.is(LLVMSDiv) || division.is(LLVMSRem);
    let negated_if =
        |build: &Builder, negative, value: Value| build.select(negative, build.sub(value.ty().zero(), value), value);
    let build = Builder::before(division);
    let [a_sign, b_sign] = [a, b].map(|value| if signed { is_negative(&build, value) } else { Type::int(1).zero() });
    let [dividend, divisor] =
        [(a_sign, a), (b_sign, b)].map(|(sign, value)| build.resize(negated_if(&build, sign, value), 64));
    let magnitude = match divisor.as_int() {
        Some(divisor) => by_constant(&build, dividend, divisor.max(1)),
        None => by_variable(division, dividend, divisor, has_int64),
    };

    let build = Builder::before(division);
    let quotient = negated_if(&build, build.xor(a_sign, b_sign), build.resize(magnitude, a.ty().bits()));
    if division.is(LLVMUDiv) || division.is(LLVMSDiv) { quotient } else { build.sub(a, build.mul(quotient, b)) }
}

/// Granlund and Montgomery's method, in the form that is exact for every dividend.
fn by_constant(build: &Builder, dividend: Value, divisor: u64) -> Value {
    if divisor.is_power_of_two() {
        return build.lshr(dividend, Value::u64(divisor.ilog2().into()));
    }
    let (shift, divisor) = (divisor.ilog2(), u128::from(divisor));
    let multiplier = (((2u128 << shift) - divisor) << 64) / divisor + 1;
    let (_, high) = extended_product(build, dividend, Value::u64(multiplier as u64), false);
    let mean = build.add(high, build.lshr(build.sub(dividend, high), Value::u64(1)));
    build.lshr(mean, Value::u64(shift.into()))
}

fn by_variable(before: Value, dividend: Value, divisor: Value, has_int64: bool) -> Value {
    let (head, rest) = Builder::cut_before(before);
    let [narrow, wide] = [(); 2].map(|()| head.new_block());
    let high_bits = head.lshr(head.or(dividend, divisor), Value::u64(32));
    head.branch(head.equals(high_bits, 0), narrow.block(), wide.block());
    let quotients = [(&narrow, 32), (&wide, 64)].map(|(build, bits)| {
        let quotient = build.resize(build.udiv(build.resize(dividend, bits), build.resize(divisor, bits)), 64);
        build.jump(rest);
        (quotient, build.block())
    });
    let quotient = Builder::before(before).phi(Type::int(64), &quotients);
    let (long, _) = quotients[1];
    if !has_int64 && long.is_instruction() {
        long.expand_division();
    }
    quotient
}
