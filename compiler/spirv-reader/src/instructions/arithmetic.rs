//! Arithmetic, bit operations and comparisons.

use spirv::{Decoration, FPFastMathMode, Op};

use super::{Operation, Translated};
use crate::Result;
use crate::function::Function;
use crate::mangle::{signed, unsigned, with_sign};
use crate::types::{BOOL, INT, Type};
use crate::value::Value;

fn binary_instruction(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IAdd => "add",
        Op::ISub => "sub",
        Op::IMul => "mul",
        Op::UDiv => "udiv",
        Op::SDiv => "sdiv",
        Op::UMod => "urem",
        Op::SRem => "srem",
        Op::FAdd => "fadd",
        Op::FSub => "fsub",
        Op::FMul => "fmul",
        Op::FDiv => "fdiv",
        Op::FRem => "frem",
        Op::ShiftLeftLogical => "shl",
        Op::ShiftRightLogical => "lshr",
        Op::ShiftRightArithmetic => "ashr",
        Op::BitwiseAnd | Op::LogicalAnd => "and",
        Op::BitwiseOr | Op::LogicalOr => "or",
        Op::BitwiseXor => "xor",
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => "icmp eq",
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => "icmp ne",
        Op::ULessThan => "icmp ult",
        Op::ULessThanEqual => "icmp ule",
        Op::UGreaterThan => "icmp ugt",
        Op::UGreaterThanEqual => "icmp uge",
        Op::SLessThan => "icmp slt",
        Op::SLessThanEqual => "icmp sle",
        Op::SGreaterThan => "icmp sgt",
        Op::SGreaterThanEqual => "icmp sge",
        Op::FOrdEqual => "fcmp oeq",
        Op::FOrdNotEqual | Op::LessOrGreater => "fcmp one",
        Op::FOrdLessThan => "fcmp olt",
        Op::FOrdLessThanEqual => "fcmp ole",
        Op::FOrdGreaterThan => "fcmp ogt",
        Op::FOrdGreaterThanEqual => "fcmp oge",
        Op::FUnordEqual => "fcmp ueq",
        Op::FUnordNotEqual => "fcmp une",
        Op::FUnordLessThan => "fcmp ult",
        Op::FUnordLessThanEqual => "fcmp ule",
        Op::FUnordGreaterThan => "fcmp ugt",
        Op::FUnordGreaterThanEqual => "fcmp uge",
        Op::Ordered => "fcmp ord",
        Op::Unordered => "fcmp uno",
        _ => return None,
    })
}

impl Function<'_, '_> {
    pub(super) fn arithmetic(&mut self, o: &mut Operation) -> Translated {
        let ty = &o.ty.clone();
        if let Some(instruction) = binary_instruction(o.op) {
            // A shift's count may have any width.
            let [a, b] = self.take(o)?;
            let b = self.resize(&b, ty, false)?;
            return self.binary(&format!("{instruction}{}", self.flags(o)), &a, &b).map(Some);
        }
        if let Some(instruction) = comparison(o.op) {
            let [a, b] = self.take(o)?;
            return self.compare(instruction, &a, &b).map(Some);
        }
        match o.op {
            Op::SNegate => self.take(o).and_then(|[a]| self.binary("sub", &Value::zero(ty.clone()), &a)),
            Op::FNegate => self.take(o).and_then(|[a]| self.emit(ty, format!("fneg {a}"))),
            Op::Not | Op::LogicalNot => {
                let ([a], ones) = (self.take(o)?, Value::number(ty.scalar().clone(), u64::MAX)?);
                let ones = self.splat(&ones, ty)?;
                self.binary("xor", &a, &ones)
            }
            Op::SMod | Op::FMod => self.take(o).and_then(|[a, b]| self.modulo(&a, &b)),
            Op::VectorTimesScalar => {
                let [vector, scalar] = self.take(o)?;
                let factor = self.splat(&scalar, ty)?;
                self.binary("fmul", &vector, &factor)
            }
            Op::Dot => {
                let [a, b] = self.take(o)?;
                let products = self.binary("fmul", &a, &b)?;
                self.reduce("fadd", &products)
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => self.integer_dot(o),
            Op::Any => self.take(o).and_then(|[a]| self.reduce("or", &a)),
            Op::All => self.take(o).and_then(|[a]| self.reduce("and", &a)),
            Op::Select => self.take(o).and_then(|[condition, yes, no]| self.select(&condition, &yes, &no)),
            Op::IsNan => self.classify("isnan", o),
            Op::IsInf => self.classify("isinf", o),
            Op::IsFinite => self.classify("isfinite", o),
            Op::IsNormal => self.classify("isnormal", o),
            Op::SignBitSet => self.classify("signbit", o),
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => self.with_high_part(o),
            Op::BitCount => {
                let [a] = self.take(o)?;
                let count = self.call("popcount", &a.ty, &[unsigned(&a)])?;
                self.resize(&count, ty, false)
            }
            Op::BitReverse => self.take(o).and_then(|[a]| self.call("bit_reverse", ty, &[unsigned(&a)])),
            Op::BitFieldInsert => self.bit_field("bitfield_insert", 2, o),
            Op::BitFieldSExtract => self.bit_field("bitfield_extract_signed", 1, o),
            Op::BitFieldUExtract => self.bit_field("bitfield_extract_unsigned", 1, o),
            _ => return Ok(None),
        }
        .map(Some)
    }

    /// What an instruction's decorations allow the optimiser.
    fn flags(&self, o: &Operation) -> String {
        let annotations = &self.module.annotations;
        let mode =
            FPFastMathMode::from_bits_truncate(annotations.literal(o.id, Decoration::FPFastMathMode).unwrap_or(0));
        let flags = [
            (" nsw", annotations.has(o.id, Decoration::NoSignedWrap)),
            (" nuw", annotations.has(o.id, Decoration::NoUnsignedWrap)),
            (" nnan", mode.contains(FPFastMathMode::NOT_NAN)),
            (" ninf", mode.contains(FPFastMathMode::NOT_INF)),
            (" nsz", mode.contains(FPFastMathMode::NSZ)),
            (" arcp", mode.contains(FPFastMathMode::ALLOW_RECIP)),
            (" fast", mode.contains(FPFastMathMode::FAST)),
        ];
        flags.iter().filter(|(_, set)| *set).map(|(flag, _)| *flag).collect()
    }

    pub(super) fn binary(&mut self, instruction: &str, a: &Value, b: &Value) -> Result<Value> {
        // The accuracy that OpenCL asks of float division. Without it, the division must round correctly.
        let is_float_division = instruction.starts_with("fdiv") && *a.ty.scalar() == Type::Float(32);
        let accuracy = if is_float_division { ", !fpmath !{float 2.5}" } else { "" };
        self.emit(&a.ty, format!("{instruction} {a}, {}{accuracy}", b.text))
    }

    pub(super) fn compare(&mut self, instruction: &str, a: &Value, b: &Value) -> Result<Value> {
        self.emit(&a.ty.with_scalar(BOOL), format!("{instruction} {a}, {}", b.text))
    }

    /// An integer, or a vector of them, as Booleans.
    pub(super) fn is_nonzero(&mut self, value: &Value) -> Result<Value> {
        self.compare("icmp ne", value, &Value::zero(value.ty.clone()))
    }

    fn select(&mut self, condition: &Value, yes: &Value, no: &Value) -> Result<Value> {
        self.emit(&yes.ty, format!("select {condition}, {yes}, {no}"))
    }

    fn reduce(&mut self, instruction: &str, vector: &Value) -> Result<Value> {
        let lanes = self.lanes(vector)?;
        lanes[1..].iter().try_fold(lanes[0].clone(), |sum, lane| self.binary(instruction, &sum, lane))
    }

    /// The remainder that has the divisor's sign.
    fn modulo(&mut self, a: &Value, b: &Value) -> Result<Value> {
        let is_float = matches!(a.ty.scalar(), Type::Float(_));
        let [remainder, add, less, differs] =
            if is_float { ["frem", "fadd", "fcmp olt", "fcmp one"] } else { ["srem", "add", "icmp slt", "icmp ne"] };
        let (zero, remainder) = (Value::zero(a.ty.clone()), self.binary(remainder, a, b)?);
        let signs = [self.compare(less, &remainder, &zero)?, self.compare(less, b, &zero)?];
        let conditions = [self.binary("xor", &signs[0], &signs[1])?, self.compare(differs, &remainder, &zero)?];
        let (has_wrong_sign, moved) =
            (self.binary("and", &conditions[0], &conditions[1])?, self.binary(add, &remainder, b)?);
        let result = self.select(&has_wrong_sign, &moved, &remainder)?;
        if is_float { self.call("copysign", &a.ty, &[signed(&result), signed(b)]) } else { Ok(result) }
    }

    fn classify(&mut self, name: &str, o: &mut Operation) -> Result<Value> {
        let [a] = self.take(o)?;
        let answer = if a.ty.lanes() == 1 { INT } else { a.ty.with_scalar(Type::Int(a.ty.bits()?)) };
        let answer = self.call(name, &answer, &[signed(&a)])?;
        self.is_nonzero(&answer)
    }

    /// The instructions that give a struct of a result and of what did not fit in it.
    fn with_high_part(&mut self, o: &mut Operation) -> Result<Value> {
        let [a, b] = self.take(o)?;
        let (low, overflowed) = match o.op {
            Op::IAddCarry => {
                let sum = self.binary("add", &a, &b)?;
                (sum.clone(), self.compare("icmp ult", &sum, &a)?)
            }
            Op::ISubBorrow => (self.binary("sub", &a, &b)?, self.compare("icmp ult", &a, &b)?),
            _ => {
                let factors = [&a, &b].map(|factor| with_sign(factor, o.op == Op::SMulExtended));
                (self.binary("mul", &a, &b)?, self.call("mul_hi", &a.ty, &factors)?)
            }
        };
        let high = self.resize(&overflowed, &a.ty, false)?;
        self.construct(&o.ty, &[low, high])
    }

    /// `values` operands of the result's type, and then an offset and a count of any width.
    fn bit_field(&mut self, name: &str, values: usize, o: &mut Operation) -> Result<Value> {
        let mut arguments = Vec::new();
        for (index, operand) in self.rest(&mut o.operands)?.iter().enumerate() {
            arguments.push(unsigned(&self.resize(operand, if index < values { &o.ty } else { &INT }, false)?));
        }
        self.call(name, &o.ty, &arguments)
    }

    fn integer_dot(&mut self, o: &mut Operation) -> Result<Value> {
        let is_signed = !matches!(o.op, Op::UDot | Op::UDotAccSat);
        let [a, b] = self.take(o)?;
        let mut widen = |factor: &Value, signed: bool| {
            let packed = factor.ty.lanes() == 1;
            let factor = if packed { self.cast("bitcast", factor, &Type::Int(8).vector(4))? } else { factor.clone() };
            self.resize(&factor, &factor.ty.with_scalar(o.ty.clone()), signed)
        };
        let (a, b) = (widen(&a, is_signed)?, widen(&b, matches!(o.op, Op::SDot | Op::SDotAccSat))?);
        let products = self.binary("mul", &a, &b)?;
        let sum = self.reduce("add", &products)?;
        if matches!(o.op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(sum);
        }
        let [accumulator] = self.take(o)?;
        self.call("add_sat", &o.ty, &[with_sign(&sum, is_signed), with_sign(&accumulator, is_signed)])
    }
}
