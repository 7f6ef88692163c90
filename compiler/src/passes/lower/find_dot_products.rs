//! Finds the dot products of four bytes that a kernel has written out, which are one instruction on a GPU.
//!
//! The four products may lie anywhere in a sum of 32-bit integers, since such a sum is the same in any order.
//!
//! Needs: loops unrolled and accesses merged, so that neighbouring bytes come from one value.
//! Leaves: where the device has them, `OpSDot`, `OpUDot` and `OpSUDot`.

use rustc_hash::FxHashMap;
use scoria_library::contract::FIRST_LITERAL;
use spirv::{Op, PackedVectorFormat};

use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Type, Value};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    if !program.device.integer_dot_product {
        return Ok(());
    }
    for function in program.module.definitions() {
        let mut sums = function.instructions();
        sums.retain(|&it| is_addition(it) && !is_inner_addition(it));
        let mut found = false;
        for sum in sums {
            found |= shorten(sum);
        }
        if found {
            function.run_passes(&["dce"]);
        }
    }
    Ok(())
}

fn is_addition(value: Value) -> bool {
    value.is(LLVMAdd) && value.ty() == Type::int(32)
}

/// Whether this is only a step towards a longer sum.
fn is_inner_addition(value: Value) -> bool {
    is_addition(value) && matches!(value.users()[..], [user] if is_addition(user))
}

/// Four bytes that are read as signed or as unsigned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Word {
    whole: Value,
    index: u64,
    is_signed: bool,
}

/// An operand of one of a sum's additions.
type Term = (Value, u32);

/// Gives whether it found any dot product.
fn shorten(sum: Value) -> bool {
    let (mut additions, mut next) = (vec![sum], 0);
    let mut partial: FxHashMap<[Word; 2], [Option<Term>; 4]> = FxHashMap::default();
    let mut found = false;
    while let Some(&addition) = additions.get(next) {
        next += 1;
        for side in 0..2 {
            let operand = addition.operand(side);
            if is_inner_addition(operand) {
                additions.push(operand);
            } else if let Some(([a, b], position)) = byte_product(operand) {
                let words = if partial.contains_key(&[b, a]) { [b, a] } else { [a, b] };
                let terms = partial.entry(words).or_default();
                terms[position] = Some((addition, side));
                if terms.iter().all(Option::is_some) {
                    for (holder, side) in std::mem::take(terms).into_iter().flatten() {
                        holder.set_operand(side, sum.ty().zero());
                    }
                    addition.set_operand(side, dot_product(&Builder::before(addition), words));
                    found = true;
                }
            }
        }
    }
    if found {
        additions.into_iter().for_each(renew);
    }
    found
}

/// Drops an addition of zero, and any promise not to overflow, which held only for the terms that it had before.
fn renew(addition: Value) {
    let (a, b) = (addition.operand(0), addition.operand(1));
    let is_zero = |value: Value| value.as_int() == Some(0);
    addition.replace(match (is_zero(a), is_zero(b)) {
        (true, _) => b,
        (_, true) => a,
        _ => Builder::before(addition).add(a, b),
    });
}

fn dot_product(build: &Builder, mut words: [Word; 2]) -> Value {
    words.sort_by_key(|word| !word.is_signed);
    let op = match words.map(|word| word.is_signed) {
        [true, true] => Op::SDot,
        [true, false] => Op::SUDot,
        _ => Op::UDot,
    };
    let [a, b] = words.map(|word| {
        let count = size_in_bits(word.whole) / 32;
        let all = if count == 1 { Type::int(32) } else { Type::int(32).vector(count) };
        build.components(build.bitcast(word.whole, all))[word.index as usize]
    });
    let format = Value::u32(PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
    Intrinsic::Op.call(build, Type::int(32), &[Value::u32(op as u32 | FIRST_LITERAL << 2), a, b, format])
}

fn size_in_bits(value: Value) -> u32 {
    value.ty().bits() * value.ty().components()
}

/// The two words of which this multiplies a byte each, and the position that those share.
fn byte_product(term: Value) -> Option<([Word; 2], usize)> {
    let (product, component) = source(term, 0);
    if !product.is(LLVMMul) {
        return None;
    }
    let ((a, first), (b, second)) = (byte(product.operand(0), component)?, byte(product.operand(1), component)?);
    (first == second).then_some(([a, b], first))
}

/// The vector and component that a scalar was taken from. Anything else is its own source.
fn source(value: Value, component: u64) -> (Value, u64) {
    if value.is(LLVMExtractElement)
        && let Some(index) = value.operand(1).as_int()
    {
        return (value.operand(0), index);
    }
    (value, component)
}

/// The word, and the position in it, of the byte that a component of `value` extends.
fn byte(value: Value, component: u64) -> Option<(Word, usize)> {
    let (value, component) = source(value, component);
    let has = |constant| value.operand(1).as_int() == Some(constant);
    let ((mut whole, at), is_signed) = match value.opcode()? {
        opcode @ (LLVMSExt | LLVMZExt) if value.operand(0).ty().bits() == 8 => {
            (lowest_byte(value.operand(0), component), opcode == LLVMSExt)
        }
        LLVMAnd if has(0xff) => (lowest_byte(value.operand(0), component), false),
        opcode @ (LLVMAShr | LLVMLShr) if has(24) => (highest_byte(value.operand(0)), opcode == LLVMAShr),
        _ => return None,
    };
    while whole.is(LLVMBitCast) {
        whole = whole.operand(0);
    }
    let bits = size_in_bits(whole);
    let is_in_words = !whole.is_constant() && bits.is_multiple_of(32) && at < u64::from(bits / 8);
    is_in_words.then_some((Word { whole, index: at / 4, is_signed }, at as usize % 4))
}

/// A value that holds the lowest byte of this component, and how many bytes up it lies there.
fn lowest_byte(mut value: Value, component: u64) -> (Value, u64) {
    if value.ty().bits() == 8 {
        let (bytes, component) = source(value, component);
        if bytes.ty().components() > 1 {
            return (bytes, component);
        }
    }
    if value.is(LLVMTrunc) {
        value = value.operand(0);
    }
    match shift_in_bytes(value) {
        Some(bytes) if !value.is(LLVMShl) => (value.operand(0), bytes),
        _ => (value, 0),
    }
}

/// The same for the highest byte of a word.
fn highest_byte(word: Value) -> (Value, u64) {
    match shift_in_bytes(word) {
        Some(bytes @ 0..4) if word.is(LLVMShl) => (word.operand(0), 3 - bytes),
        _ => (word, 3),
    }
}

fn shift_in_bytes(value: Value) -> Option<u64> {
    if !matches!(value.opcode(), Some(LLVMShl | LLVMLShr | LLVMAShr)) {
        return None;
    }
    value.operand(1).as_int().filter(|bits| bits.is_multiple_of(8)).map(|bits| bits / 8)
}
