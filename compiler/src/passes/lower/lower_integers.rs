//! Writes LLVM's integer intrinsics as plain instructions, for any width, and removes its hints.
//!
//! Needs: copies and floating-point intrinsics lowered.
//! Leaves: no intrinsic of LLVM's but `fmuladd`.

use rustc_hash::FxHashMap;
use spirv::{GlslStd450Op, Op};

use crate::error::{Error, Result};
use crate::intrinsic::Intrinsic;
use crate::llvm::Predicate::{self, *};
use crate::llvm::{Builder, Opcode, Type, Value};
use crate::program::Program;
use crate::rewrite::arithmetic::{extended_product, is_negative};

/// Calls that only inform the optimiser. A trap ends the work-item through the `unreachable` after it.
const HINTS: &[&str] =
    &["lifetime", "assume", "experimental", "invariant", "prefetch", "sideeffect", "donothing", "trap"];

pub fn run(program: &mut Program) -> Result<()> {
    for function in program.module.functions() {
        let Some(name) = function.name().strip_prefix("llvm.").filter(|name| !name.starts_with("fmuladd")) else {
            continue;
        };
        let mut words = name.split('.');
        let (name, form) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        for call in function.calls() {
            if HINTS.contains(&name) {
                call.replace(call.ty().poison());
            } else {
                let unknown = || Error::program(format!("'{}' is not part of OpenCL", function.name()));
                call.replace(lower(call, name, form).ok_or_else(unknown)?);
            }
        }
    }
    Ok(())
}

fn lower(call: Value, name: &str, form: &str) -> Option<Value> {
    let build = Builder::before(call);
    // A rotation is known by its equal operands, so those share their components.
    let mut known = FxHashMap::default();
    let components_of = |operand| known.entry(operand).or_insert_with(|| build.components(operand)).clone();
    let operands: Vec<_> = call.arguments().into_iter().map(components_of).collect();
    let components = 0..operands.first()?.len();
    let operands_of = |component: usize| operands.iter().map(|all| all[component % all.len()]).collect::<Vec<_>>();
    if form == "with" {
        let (values, overflows): (Vec<_>, Vec<_>) =
            components.map(|component| checked(&build, name, &operands_of(component))).unzip();
        let types = call.ty().members();
        let members = [build.join_components(types[0], &values), build.join_components(types[1], &overflows)];
        return Some(build.aggregate(call.ty(), &members));
    }
    let result = |component| match form {
        "sat" => Some(saturating(&build, name, &operands_of(component))),
        _ => scalar(&build, name, call.ty().scalar(), &operands_of(component)),
    };
    Some(build.join_components(call.ty(), &components.map(result).collect::<Option<Vec<_>>>()?))
}

fn scalar(build: &Builder, name: &str, result: Type, operands: &[Value]) -> Option<Value> {
    let pick = |predicate: Predicate, a, b| build.select(build.compare(predicate, a, b), a, b);
    let order = |greater, less, a, b| {
        let side = |predicate| build.resize(build.compare(predicate, a, b), result.bits());
        build.sub(side(greater), side(less))
    };
    Some(match (name, operands) {
        ("smin", &[a, b]) => pick(LLVMIntSLT, a, b),
        ("smax", &[a, b]) => pick(LLVMIntSGT, a, b),
        ("umin", &[a, b]) => pick(LLVMIntULT, a, b),
        ("umax", &[a, b]) => pick(LLVMIntUGT, a, b),
        ("scmp", &[a, b]) => order(LLVMIntSGT, LLVMIntSLT, a, b),
        ("ucmp", &[a, b]) => order(LLVMIntUGT, LLVMIntULT, a, b),
        ("abs", &[a, _]) => build.select(is_negative(build, a), build.sub(result.zero(), a), a),
        ("fshl" | "fshr", &[high, low, amount]) => funnel_shift(build, name == "fshl", high, low, amount),
        ("bswap", &[a]) if result.bits().is_multiple_of(32) => {
            reverse_pieces(build, a, 32, |word| swap_bytes(build, word))
        }
        ("bswap", &[a]) => reverse_pieces(build, a, 8, |byte| byte),
        ("bitreverse", &[a]) => {
            let padded = build.resize(a, result.bits().next_multiple_of(32));
            let reversed =
                reverse_pieces(build, padded, 32, |word| word_op(build, Intrinsic::Op, Op::BitReverse as u32, word));
            let padding = padded.ty().constant((padded.ty().bits() - result.bits()).into());
            build.resize(build.lshr(reversed, padding), result.bits())
        }
        ("ctpop", &[a]) => {
            let counts = pieces(build, a, 32).map(|word| word_op(build, Intrinsic::Op, Op::BitCount as u32, word));
            build.resize(counts.reduce(|sum, count| build.add(sum, count))?, result.bits())
        }
        ("ctlz", &[a, _]) => leading_zeros(build, a),
        ("cttz", &[a, _]) => {
            build.resize(find_bit(build, a, GlslStd450Op::FindILsb, result.bits().into()), result.bits())
        }
        ("ptrmask", &[pointer, mask]) => {
            let mask = build.cast(Opcode::LLVMSExt, mask, Type::int(64));
            let cleared = build.and(build.pointer_bits(pointer), build.xor(mask, Value::u64(u64::MAX)));
            build.offset(pointer, build.sub(Value::u64(0), cleared))
        }
        ("expect", &[a, ..]) => a,
        _ => return None,
    })
}

/// The wrapped result of `uadd`, `ssub` and their like, and whether it overflowed.
fn checked(build: &Builder, name: &str, operands: &[Value]) -> (Value, Value) {
    let (a, b) = (operands[0], operands[1]);
    let differ = |x, y| build.xor(x, y);
    match name {
        "uadd" => (build.add(a, b), build.compare(LLVMIntULT, build.add(a, b), a)),
        "usub" => (build.sub(a, b), build.compare(LLVMIntULT, a, b)),
        "sadd" => {
            let sum = build.add(a, b);
            (sum, is_negative(build, build.and(differ(sum, a), differ(sum, b))))
        }
        "ssub" => {
            let difference = build.sub(a, b);
            (difference, is_negative(build, build.and(differ(a, b), differ(difference, a))))
        }
        // The high half is one instruction, where a widened product is several.
        _ if a.ty().bits() <= 64 => {
            let (bits, signed) = (a.ty().bits(), name == "smul");
            let word = Type::int(bits.next_multiple_of(32));
            let extend = |value| build.cast(if signed { Opcode::LLVMSExt } else { Opcode::LLVMZExt }, value, word);
            let raised = build.shl(extend(a), word.constant((word.bits() - bits).into()));
            let (low, high) = extended_product(build, raised, extend(b), signed);
            let sign = build.binary(Opcode::LLVMAShr, low, word.constant((word.bits() - 1).into()));
            (build.mul(a, b), build.compare(LLVMIntNE, high, if signed { sign } else { word.zero() }))
        }
        _ => {
            let extension = if name == "smul" { Opcode::LLVMSExt } else { Opcode::LLVMZExt };
            let widen = |value| build.cast(extension, value, Type::int(2 * a.ty().bits()));
            let whole = build.mul(widen(a), widen(b));
            let product = build.resize(whole, a.ty().bits());
            (product, build.compare(LLVMIntNE, widen(product), whole))
        }
    }
}

fn saturating(build: &Builder, name: &str, operands: &[Value]) -> Value {
    let (wrapped, overflowed) = checked(build, name, operands);
    let ty = wrapped.ty();
    let limit = match name {
        "uadd" => ty.constant(-1),
        "usub" => ty.zero(),
        _ => {
            let greatest = build.lshr(ty.constant(-1), ty.constant(1));
            build.select(is_negative(build, wrapped), greatest, build.xor(greatest, ty.constant(-1)))
        }
    };
    build.select(overflowed, limit, wrapped)
}

/// In the forms that drivers know as rotations and funnel shifts.
fn funnel_shift(build: &Builder, left: bool, high: Value, low: Value, amount: Value) -> Value {
    let ty = high.ty();
    let bits = ty.constant(ty.bits().into());
    let reduce = |amount| {
        if ty.bits().is_power_of_two() {
            build.and(amount, build.sub(bits, ty.constant(1)))
        } else {
            build.urem(amount, bits)
        }
    };
    let amount = reduce(amount);
    let rest = reduce(build.sub(bits, amount));
    let (up, down) = if left { (amount, rest) } else { (rest, amount) };
    let joined = build.or(build.shl(high, up), build.lshr(low, down));
    if high == low { joined } else { build.select(build.equals(amount, 0), if left { high } else { low }, joined) }
}

/// From the least significant.
fn pieces(build: &Builder, value: Value, bits: u32) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
    let piece = move |shift: u32| build.resize(build.lshr(value, value.ty().constant(shift.into())), bits);
    (0..value.ty().bits()).step_by(bits as usize).map(piece)
}

fn reverse_pieces(build: &Builder, value: Value, bits: u32, map: impl Fn(Value) -> Value) -> Value {
    let reversed: Vec<_> = pieces(build, value, bits).rev().map(map).collect();
    build.bitcast(build.join_components(Type::int(bits).vector(reversed.len() as u32), &reversed), value.ty())
}

/// Two rotations and a mask, which a driver can also know as its one instruction for this.
fn swap_bytes(build: &Builder, word: Value) -> Value {
    let [even, odd] = [(8, 0x00FF_00FF), (24, 0xFF00_FF00)].map(|(by, mask)| {
        let rotated = build.or(build.shl(word, Value::u32(by)), build.lshr(word, Value::u32(32 - by)));
        build.and(rotated, Value::u32(mask))
    });
    build.or(even, odd)
}

/// Vulkan's bit instructions take only 32 bits.
fn word_op(build: &Builder, set: Intrinsic, number: u32, word: Value) -> Value {
    set.call(build, word.ty(), &[Value::u32(number), word])
}

/// The position of the highest or lowest set bit, or `none`.
fn find_bit(build: &Builder, value: Value, find: GlslStd450Op, none: i64) -> Value {
    let mut words: Vec<_> = pieces(build, value, 32).zip((0..).step_by(32)).collect();
    if find == GlslStd450Op::FindILsb {
        words.reverse();
    }
    words.into_iter().fold(Type::int(32).constant(none), |earlier, (word, start)| {
        let found = word_op(build, Intrinsic::Glsl, find as u32, word);
        // Both instructions give -1 for zero.
        if start == 0 && none == -1 {
            return found;
        }
        build.select(build.equals(word, 0), earlier, build.add(found, Value::u32(start)))
    })
}

fn leading_zeros(build: &Builder, value: Value) -> Value {
    let bits = value.ty().bits();
    build.resize(build.sub(Value::u32(bits - 1), find_bit(build, value, GlslStd450Op::FindUMsb, -1)), bits)
}
