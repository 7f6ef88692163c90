//! Arithmetic on integers that take several parts of one type, the least significant first.
//!
//! `long long` and LLVM's own rewrites make integers above 64 bits. Without `shaderInt64`, each 64-bit part is itself
//! [such an integer](super::longs).

use spirv::Op;

use super::Emitter;
use super::integers::top_bits;
use super::writer::{Part, Writer};
use crate::llvm::Opcode::{self, *};

impl Emitter<'_> {
    pub fn wide_arithmetic(&mut self, opcode: Opcode, a: &[Part], b: &[Part], bits: u32) -> Vec<Part> {
        let mut result = match opcode {
            LLVMAdd => self.out.wide_sum(Op::IAdd, a, b),
            LLVMSub => self.out.wide_sum(Op::ISub, a, b),
            LLVMMul => self.out.wide_product(a, b),
            LLVMShl | LLVMLShr | LLVMAShr => {
                let a = self.resize(a, bits, 64 * a.len() as u32, opcode == LLVMAShr);
                let op = match opcode {
                    LLVMShl => Op::ShiftLeftLogical,
                    LLVMLShr => Op::ShiftRightLogical,
                    _ => Op::ShiftRightArithmetic,
                };
                self.out.wide_shift(op, a, b[0])
            }
            _ => a.iter().zip(b).map(|(&a, &b)| self.word_arithmetic(opcode, a, b, 64)).collect(),
        };
        let top = result.last_mut().expect("an integer has a part");
        *top = self.clear_above(*top, top_bits(bits));
        result
    }
}

impl Writer {
    /// `OpIAdd` or `OpISub`.
    pub fn wide_sum(&mut self, op: Op, a: &[Part], b: &[Part]) -> Vec<Part> {
        // An unsigned sum wraps when it comes out below its first operand, and a difference when above.
        let wrapped = if op == Op::ISub { Op::UGreaterThan } else { Op::ULessThan };
        let (mut carry, mut totals) = (None, Vec::new());
        for (&x, &y) in a.iter().zip(b) {
            let partial = self.binary(op, x, y);
            let total = carry.map_or(partial, |carry| self.binary(op, partial, carry));
            totals.push(total);
            if totals.len() < a.len() {
                let mut wraps = self.test(wrapped, partial, x);
                if carry.is_some() {
                    let again = self.test(wrapped, total, partial);
                    wraps = self.binary(Op::LogicalOr, wraps, again);
                }
                let [one, zero] = [1, 0].map(|bit| self.constant(x.ty, bit));
                carry = Some(self.select(wraps, one, zero));
            }
        }
        totals
    }

    pub fn wide_product(&mut self, a: &[Part], b: &[Part]) -> Vec<Part> {
        let zero = self.constant(a[0].ty, 0);
        let mut sum = Vec::new();
        for (i, &x) in a.iter().enumerate() {
            for (j, &y) in b[..a.len() - i].iter().enumerate().filter(|&(_, &y)| x != zero && y != zero) {
                let width = a.len() - i - j;
                let mut term = match width {
                    1 => vec![self.binary(Op::IMul, x, y)],
                    _ => self.extended_product(Op::UMulExtended, x, y),
                };
                term.resize(width, zero);
                let is_first = sum.is_empty();
                sum.resize(a.len(), zero);
                let upper = if is_first { term } else { self.wide_sum(Op::IAdd, &sum[i + j..], &term) };
                sum.splice(i + j.., upper);
            }
        }
        sum.resize(a.len(), zero);
        sum
    }

    /// A left shift is a right shift of the parts in reverse, with the directions of the bit shifts swapped.
    pub fn wide_shift(&mut self, op: Op, mut parts: Vec<Part>, amount: Part) -> Vec<Part> {
        let (count, bits) = (parts.len(), parts[0].ty.bits());
        let fill = match op {
            Op::ShiftRightArithmetic => self.sign_of(parts[count - 1]),
            _ => self.constant(parts[0].ty, 0),
        };
        let (mut away, mut towards) = (Op::ShiftRightLogical, Op::ShiftLeftLogical);
        if op == Op::ShiftLeftLogical {
            parts.reverse();
            std::mem::swap(&mut away, &mut towards);
        }
        parts.resize(2 * count, fill);

        let whole_parts = self.with_constant(Op::ShiftRightLogical, amount, bits.ilog2().into());
        let mut moved = parts[..=count].to_vec();
        for skipped in 1..count {
            let is_this = self.test_constant(Op::IEqual, whole_parts, skipped as u64);
            moved = self.select_parts(is_this, &parts[skipped..=skipped + count], &moved);
        }

        let within = self.with_constant(Op::BitwiseAnd, amount, (bits - 1).into());
        let rest = self.with_constant(Op::BitwiseXor, within, (bits - 1).into());
        let mut combine = |pair: &[Part]| {
            let kept = self.binary(away, pair[0], within);
            // In two steps, because a shift by the whole width is undefined.
            let incoming = self.with_constant(towards, pair[1], 1);
            let incoming = self.binary(towards, incoming, rest);
            self.binary(Op::BitwiseOr, kept, incoming)
        };
        let mut result: Vec<_> = moved.windows(2).map(&mut combine).collect();
        if op == Op::ShiftLeftLogical {
            result.reverse();
        }
        result
    }

    /// The most significant part that differs decides. Only the top part has a sign.
    pub fn wide_test(&mut self, op: Op, a: &[Part], b: &[Part]) -> Part {
        let unsigned = match op {
            Op::SLessThan => Op::ULessThan,
            Op::SLessThanEqual => Op::ULessThanEqual,
            Op::SGreaterThan => Op::UGreaterThan,
            Op::SGreaterThanEqual => Op::UGreaterThanEqual,
            other => other,
        };
        let mut result = None;
        for (index, (&x, &y)) in a.iter().zip(b).enumerate() {
            let here = self.test(if index + 1 == a.len() { op } else { unsigned }, x, y);
            result = Some(result.map_or(here, |lower| {
                let equal = self.test(Op::IEqual, x, y);
                self.select(equal, lower, here)
            }));
        }
        result.expect("an integer has a part")
    }

    /// All ones for a negative number, and else zero.
    pub fn sign_of(&mut self, number: Part) -> Part {
        self.with_constant(Op::ShiftRightArithmetic, number, (number.ty.bits() - 1).into())
    }
}
