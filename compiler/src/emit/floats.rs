//! Floating-point arithmetic, comparison and conversion.

use scoria_quirks::Quirks;
use spirv::{Decoration, GlslStd450Op, Op};

use super::Emitter;
use super::parts::container;
use super::writer::{GLSL_SET, Id, Part, Scalar};
use crate::llvm::FloatPredicate::{self, *};
use crate::llvm::Opcode::*;
use crate::llvm::Value;

impl Emitter<'_> {
    fn rounded(&mut self, source: Value, op: Op, ty: Scalar, operands: &[u32]) -> Part {
        let result = self.out.scalar(op, ty, operands);
        self.keep_rounding(source, result.id);
        result
    }

    /// Keeps the driver from fusing, reordering or cancelling an operation, unless fast maths was asked for.
    pub fn keep_rounding(&mut self, source: Value, result: Id) {
        if !source.may_contract() {
            self.out.decorate(result, Decoration::NoContraction, &[]);
        }
    }

    pub fn float_arithmetic(&mut self, instruction: Value, operands: &[&[Part]]) -> Part {
        let (a, b) = (operands[0][0], operands[operands.len() - 1][0]);
        match instruction.opcode() {
            Some(LLVMFNeg) => self.negate(a),
            Some(LLVMFAdd) => self.add(instruction, a, b),
            Some(LLVMFSub) if self.is_zero(a) && self.device.has(Quirks::DROPS_ADDED_ZERO) => {
                let negated = self.negate(b);
                self.add(instruction, negated, a)
            }
            Some(LLVMFSub) => self.rounded(instruction, Op::FSub, a.ty, &[a.id, b.id]),
            _ => self.rounded(instruction, Op::FMul, a.ty, &[a.id, b.id]),
        }
    }

    fn negate(&mut self, value: Part) -> Part {
        self.out.scalar(Op::FNegate, value.ty, &[value.id])
    }

    pub fn is_zero(&mut self, value: Part) -> bool {
        value.id == self.out.constant(value.ty, 0).id
    }

    /// The addition of zero must turn -0 into +0. Where the driver would drop it, a selection does that.
    fn add(&mut self, source: Value, a: Part, b: Part) -> Part {
        let (value, zero) = if self.is_zero(a) { (b, a) } else { (a, b) };
        if !self.is_zero(zero) || !self.device.has(Quirks::DROPS_ADDED_ZERO) {
            return self.rounded(source, Op::FAdd, a.ty, &[a.id, b.id]);
        }
        let is_zero = self.out.test(Op::FOrdEqual, value, zero);
        let [value_bits, zero_bits] =
            [value, zero].map(|it| self.out.convert(Op::Bitcast, it, Scalar::Int(it.ty.bits())));
        let bits = self.out.select(is_zero, zero_bits, value_bits);
        self.out.convert(Op::Bitcast, bits, value.ty)
    }

    /// `llvm.fmuladd`: fused everywhere or nowhere, so that every variant gives the same bits.
    pub fn multiply_add(&mut self, call: Value) -> Vec<Part> {
        let fused = match call.ty().bits() {
            16 => self.device.fused_fma16,
            32 => self.device.fused_fma32,
            _ => self.device.fused_fma64,
        };
        let [a, b, c] = [0, 1, 2].map(|index| self.parts(call.operand(index)));
        let mut component = |((a, b), c): ((Part, Part), Part)| {
            if fused {
                return self.rounded(call, Op::ExtInst, a.ty, &[GLSL_SET, GlslStd450Op::Fma as u32, a.id, b.id, c.id]);
            }
            let product = self.rounded(call, Op::FMul, a.ty, &[a.id, b.id]);
            self.add(call, product, c)
        };
        a.into_iter().zip(b).zip(c).map(&mut component).collect()
    }

    pub fn compare_floats(&mut self, predicate: FloatPredicate, a: Part, b: Part) -> Part {
        let op = match predicate {
            LLVMRealPredicateFalse => return self.out.constant(Scalar::Bool, 0),
            LLVMRealPredicateTrue => return self.out.constant(Scalar::Bool, 1),
            LLVMRealORD | LLVMRealUNO => {
                let [a, b] = [a, b].map(|value| self.out.scalar(Op::IsNan, Scalar::Bool, &[value.id]));
                let either = self.out.binary(Op::LogicalOr, a, b);
                return if predicate == LLVMRealUNO {
                    either
                } else {
                    self.out.scalar(Op::LogicalNot, either.ty, &[either.id])
                };
            }
            LLVMRealOEQ => Op::FOrdEqual,
            LLVMRealOGT => Op::FOrdGreaterThan,
            LLVMRealOGE => Op::FOrdGreaterThanEqual,
            LLVMRealOLT => Op::FOrdLessThan,
            LLVMRealOLE => Op::FOrdLessThanEqual,
            LLVMRealONE => Op::FOrdNotEqual,
            LLVMRealUEQ => Op::FUnordEqual,
            LLVMRealUGT => Op::FUnordGreaterThan,
            LLVMRealUGE => Op::FUnordGreaterThanEqual,
            LLVMRealULT => Op::FUnordLessThan,
            LLVMRealULE => Op::FUnordLessThanEqual,
            LLVMRealUNE => Op::FUnordNotEqual,
        };
        self.out.test(op, a, b)
    }

    /// Integers narrower than 32 bits pass through 32, where drivers are best tested.
    pub fn convert_float(&mut self, conversion: Value, value: Part) -> Part {
        let (from, to) = (conversion.operand(0).ty().bits(), conversion.ty().bits());
        let whole = |bits: u32| container(bits.max(32));
        match conversion.opcode() {
            Some(opcode @ (LLVMFPToUI | LLVMFPToSI)) => {
                let op = if opcode == LLVMFPToSI { Op::ConvertFToS } else { Op::ConvertFToU };
                let integer = self.rounded(conversion, op, whole(to), &[value.id]);
                self.resize(&[integer], integer.ty.bits(), to, false)[0]
            }
            Some(opcode @ (LLVMUIToFP | LLVMSIToFP)) => {
                let signed = opcode == LLVMSIToFP;
                let integer = self.resize(&[value], from, whole(from).bits(), signed)[0];
                let op = if signed { Op::ConvertSToF } else { Op::ConvertUToF };
                let float = self.rounded(conversion, op, Scalar::Float(to), &[integer.id]);
                self.hide_constant(float)
            }
            _ => self.rounded(conversion, Op::FConvert, Scalar::Float(to), &[value.id]),
        }
    }
}
