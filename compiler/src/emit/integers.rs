//! Integer arithmetic, comparison and resizing.

use spirv::Op;

use super::Emitter;
use super::parts::container;
use super::writer::{Part, Scalar};
use crate::address::tag;
use crate::llvm::Opcode::{self, *};
use crate::llvm::Predicate::{self, *};
use crate::llvm::Type;

impl Emitter<'_> {
    pub fn integer_arithmetic(&mut self, opcode: Opcode, a: &[Part], b: &[Part], bits: u32) -> Vec<Part> {
        match (a, b) {
            (&[a], &[b]) if bits == 1 => vec![self.boolean_arithmetic(opcode, a, b)],
            (&[a], &[b]) => vec![self.word_arithmetic(opcode, a, b, bits)],
            _ => self.wide_arithmetic(opcode, a, b, bits),
        }
    }

    fn boolean_arithmetic(&mut self, opcode: Opcode, a: Part, b: Part) -> Part {
        match opcode {
            LLVMAnd | LLVMMul => self.out.binary(Op::LogicalAnd, a, b),
            LLVMOr => self.out.binary(Op::LogicalOr, a, b),
            LLVMXor | LLVMAdd | LLVMSub => self.out.binary(Op::LogicalNotEqual, a, b),
            LLVMURem | LLVMSRem => self.out.constant(Scalar::Bool, 0),
            _ => a,
        }
    }

    pub fn word_arithmetic(&mut self, opcode: Opcode, mut a: Part, mut b: Part, bits: u32) -> Part {
        if matches!(opcode, LLVMSDiv | LLVMSRem | LLVMAShr) {
            a = self.extend_sign(a, bits);
            b = self.extend_sign(b, bits);
        }
        let op = match opcode {
            LLVMAdd => Op::IAdd,
            LLVMSub => Op::ISub,
            LLVMMul => Op::IMul,
            LLVMUDiv => Op::UDiv,
            LLVMSDiv => Op::SDiv,
            LLVMURem => Op::UMod,
            // Vulkan leaves `OpSRem` undefined for negative operands.
            LLVMSRem => {
                let quotient = self.out.binary(Op::SDiv, a, b);
                b = self.out.binary(Op::IMul, quotient, b);
                Op::ISub
            }
            LLVMShl => Op::ShiftLeftLogical,
            LLVMLShr => Op::ShiftRightLogical,
            LLVMAShr => Op::ShiftRightArithmetic,
            LLVMAnd => Op::BitwiseAnd,
            LLVMOr => Op::BitwiseOr,
            LLVMXor => Op::BitwiseXor,
            _ => unreachable!("{opcode:?} is not integer arithmetic"),
        };
        let result = self.out.binary(op, a, b);
        self.clear_above(result, bits)
    }

    pub fn clear_above(&mut self, value: Part, bits: u32) -> Part {
        if bits >= value.ty.bits() { value } else { self.out.with_constant(Op::BitwiseAnd, value, (1 << bits) - 1) }
    }

    /// Fills the rest of a part with copies of the highest of its `bits`.
    pub fn extend_sign(&mut self, value: Part, bits: u32) -> Part {
        let spare = u64::from(value.ty.bits() - bits);
        if spare == 0 {
            return value;
        }
        let raised = self.out.with_constant(Op::ShiftLeftLogical, value, spare);
        self.out.with_constant(Op::ShiftRightArithmetic, raised, spare)
    }

    pub fn resize(&mut self, value: &[Part], from: u32, to: u32, signed: bool) -> Vec<Part> {
        if from == to {
            return value.to_vec();
        }
        if to == 1 {
            let low = self.clear_above(value[0], 1);
            return vec![self.out.test_constant(Op::INotEqual, low, 0)];
        }
        let (ty, count, signed) = (container(to), to.div_ceil(64) as usize, signed && to > from);
        let mut parts = value[..value.len().min(count)].to_vec();
        let top = parts.last_mut().expect("an integer has a part");
        if from == 1 {
            let [set, clear] = [if signed { u64::MAX } else { 1 }, 0].map(|bits| self.out.constant(ty, bits));
            *top = self.out.select(*top, set, clear);
        } else if signed {
            let extended = self.extend_sign(*top, top_bits(from));
            *top = self.out.convert(Op::SConvert, extended, ty);
        } else {
            *top = self.out.convert(Op::UConvert, *top, ty);
        }
        let top = *top;
        if parts.len() < count {
            let fill = if signed { self.out.sign_of(top) } else { self.out.constant(ty, 0) };
            parts.resize(count, fill);
        }
        if signed || to < from {
            parts[count - 1] = self.clear_above(parts[count - 1], top_bits(to));
        }
        parts
    }

    /// Compares integers or pointers of the type `ty`.
    pub fn compare_any(&mut self, predicate: Predicate, a: &[Part], b: &[Part], ty: Type) -> Part {
        // Offsets just below an arena's start are negative, but their addresses are not.
        let is_offset = ty.space().and_then(tag).is_some();
        let signed = is_offset || matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
        let bits = if is_offset { 32 } else { ty.bits() };
        let whole = container(bits.max(2)).bits() * a.len() as u32;
        let [a, b] = [a, b].map(|value| self.resize(value, bits, whole, signed));
        let op = match (predicate, signed) {
            (LLVMIntEQ, _) => Op::IEqual,
            (LLVMIntNE, _) => Op::INotEqual,
            (LLVMIntULT | LLVMIntSLT, false) => Op::ULessThan,
            (LLVMIntULT | LLVMIntSLT, true) => Op::SLessThan,
            (LLVMIntULE | LLVMIntSLE, false) => Op::ULessThanEqual,
            (LLVMIntULE | LLVMIntSLE, true) => Op::SLessThanEqual,
            (LLVMIntUGT | LLVMIntSGT, false) => Op::UGreaterThan,
            (LLVMIntUGT | LLVMIntSGT, true) => Op::SGreaterThan,
            (LLVMIntUGE | LLVMIntSGE, false) => Op::UGreaterThanEqual,
            (LLVMIntUGE | LLVMIntSGE, true) => Op::SGreaterThanEqual,
        };
        self.out.wide_test(op, &a, &b)
    }
}

/// How many of an integer's bits are in its most significant part.
pub fn top_bits(bits: u32) -> u32 {
    (bits - 1) % 64 + 1
}
