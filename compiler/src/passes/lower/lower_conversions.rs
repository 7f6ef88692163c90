//! Lowers conversions between floating point and integers that are wider than the device's: OpenCL C's `long long`, and
//! `long` on a device without `shaderInt64`. It also serves `ROUNDS_LONGS_TWICE`.
//!
//! Needs: floating-point operations lowered.
//! Leaves: only conversions to and from integers that the device has.

use scoria_quirks::Quirks;

use crate::error::Result;
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::*;
use crate::llvm::{Builder, Module, Type, Value};
use crate::program::Program;
use crate::rewrite::arithmetic::is_negative;

pub fn run(program: &mut Program) -> Result<()> {
    lower_above(program.module, 64, |_| true);
    if !program.device.int64 {
        lower_above(program.module, 32, |_| true);
    } else if program.device.has(Quirks::ROUNDS_LONGS_TWICE) {
        let gives_single = |it: Value| (it.is(LLVMUIToFP) || it.is(LLVMSIToFP)) && it.ty().bits() == 32;
        lower_above(program.module, 32, gives_single);
    }
    Ok(())
}

fn lower_above(module: Module, widest: u32, is_wanted: impl Fn(Value) -> bool) {
    for conversion in module.instructions().into_iter().filter(|&it| is_wanted(it)) {
        let gives_float = match conversion.opcode() {
            Some(LLVMUIToFP | LLVMSIToFP) if conversion.operand(0).ty().bits() > widest => true,
            Some(LLVMFPToUI | LLVMFPToSI) if conversion.ty().bits() > widest => false,
            _ => continue,
        };
        let (build, to) = (Builder::before(conversion), conversion.ty().scalar());
        let convert = |value| match gives_float {
            true => to_float(&build, value, conversion.is(LLVMSIToFP), to, widest),
            false => build.resize(to_integer(&build, value, Type::int(to.bits().max(64))), to.bits()),
        };
        let components: Vec<_> = build.components(conversion.operand(0)).into_iter().map(convert).collect();
        conversion.replace(build.join_components(conversion.ty(), &components));
    }
}

/// Converts the top `widest` bits, with the rest kept as a sticky bit so that the result is rounded once, and scales.
fn to_float(build: &Builder, value: Value, signed: bool, float: Type, widest: u32) -> Value {
    let (ty, word) = (value.ty(), Type::int(widest));
    let negative = if signed { is_negative(build, value) } else { Type::int(1).zero() };
    let magnitude = build.select(negative, build.sub(ty.zero(), value), value);
    let above = build.lshr(magnitude, ty.constant(widest.into()));
    let convert = |bits| build.cast(LLVMUIToFP, build.resize(bits, widest), float);
    let times = |a, b| build.binary(LLVMFMul, a, b);
    let scale = |number, shift| {
        let half = build.lshr(shift, ty.constant(1));
        let factors = [half, build.sub(shift, half)].map(|it| build.shl(word.constant(1), build.resize(it, widest)));
        factors.map(convert).into_iter().fold(number, times)
    };
    let unsigned = if float.bits() > widest {
        // A double holds each word exactly, so only their sum is rounded.
        build.binary(LLVMFAdd, scale(convert(above), ty.constant(widest.into())), convert(magnitude))
    } else {
        let zeros = build.call_named(&format!("llvm.ctlz.{ty}"), ty, &[above, Type::int(1).zero()]);
        let shift = build.sub(ty.constant(ty.bits().into()), zeros);
        let top = build.lshr(magnitude, shift);
        let sticky = build.resize(build.compare(LLVMIntNE, build.shl(top, shift), magnitude), widest);
        scale(convert(build.or(build.resize(top, widest), sticky)), shift)
    };
    if !signed {
        return unsigned;
    }
    times(unsigned, build.cast(LLVMSIToFP, build.select(negative, Value::u32(u32::MAX), Value::u32(1)), float))
}

/// Shifts the significand into place.
fn to_integer(build: &Builder, float: Value, ty: Type) -> Value {
    let (fraction_bits, bias) = match float.ty().bits() {
        16 => (10, 15),
        32 => (23, 127),
        _ => (52, 1023),
    };
    let raw = build.bitcast(float, Type::int(float.ty().bits()));
    let bits = build.resize(raw, ty.bits());
    let exponent = build.and(build.lshr(bits, ty.constant(fraction_bits)), ty.constant(2 * bias + 1));
    let significand = build.or(build.and(bits, ty.constant((1 << fraction_bits) - 1)), ty.constant(1 << fraction_bits));
    let up = build.sub(exponent, ty.constant(bias + fraction_bits));
    let down = build.lshr(significand, build.sub(ty.zero(), up));
    let magnitude = build.select(is_negative(build, up), down, build.shl(significand, up));
    let magnitude = build.select(build.compare(LLVMIntULT, exponent, ty.constant(bias)), ty.zero(), magnitude);
    build.select(is_negative(build, raw), build.sub(ty.zero(), magnitude), magnitude)
}
