//! Constants. Operations on specialisation constants are worked out here, since an array's length may need one.

use spirv::{Decoration, Op};

use crate::binary::{Id, Operands};
use crate::instructions::{address_of_member, is_pointer_cast, pointer_cast};
use crate::module::Module;
use crate::types::Type;
use crate::value::Value;
use crate::{Result, malformed, unsupported};

/// The most members that `OpConstantComposite` has room for.
const MOST_MEMBERS: u64 = 65_532;
const CONVERSION_MODES: [Decoration; 2] = [Decoration::SaturatedConversion, Decoration::FPRoundingMode];

impl Module<'_> {
    pub fn define_constant(&self, op: Op, id: Id, ty: Type, operands: &mut Operands) -> Result<Value> {
        let given = self.annotations.literal(id, Decoration::SpecId).and_then(|id| self.specialised.get(&id)).copied();
        match op {
            Op::ConstantTrue | Op::SpecConstantTrue => Value::number(ty, given.is_none_or(|bits| bits != 0).into()),
            Op::ConstantFalse | Op::SpecConstantFalse => Value::number(ty, given.is_some_and(|bits| bits != 0).into()),
            Op::Constant | Op::SpecConstant => {
                let default = operands.number(ty.bits()?)?;
                Value::number(ty, given.unwrap_or(default))
            }
            Op::ConstantComposite | Op::SpecConstantComposite => Value::composite(ty, self.values(operands)?),
            Op::ConstantNull => Ok(Value::zero(ty)),
            Op::Undef => Ok(Value::undefined(ty)),
            Op::SpecConstantOp if CONVERSION_MODES.iter().any(|&mode| self.annotations.has(id, mode)) => {
                Err(unsupported("saturation and rounding modes on constants"))
            }
            Op::SpecConstantOp => self.evaluate(operands.choice(Op::from_u32)?, ty, operands),
            _ => Err(unsupported("this instruction, outside a function")),
        }
    }

    fn values(&self, operands: &mut Operands) -> Result<Vec<Value>> {
        operands.map(|id| self.value(id)).collect()
    }

    fn evaluate(&self, op: Op, ty: Type, operands: &mut Operands) -> Result<Value> {
        let first = self.value(operands.word()?)?;
        match op {
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let (keyword, arguments, known) = address_of_member(op, &first, self.values(operands)?)?;
                Ok(Value { known, ..Value::new(ty, format!("{keyword} ({arguments})")) })
            }
            _ if is_pointer_cast(op, &first.ty, &ty) => Ok(match pointer_cast(&first.ty, &ty) {
                Some(keyword) => Value::new(ty.clone(), format!("{keyword} ({first} to {ty})")),
                None => Value { ty, ..first },
            }),
            Op::CompositeExtract => {
                Ok(Value { ty, ..operands.try_fold(first, |value, index| value.member(index.into()))? })
            }
            Op::CompositeInsert => self.inserted(first, self.value(operands.word()?)?, *operands),
            Op::VectorShuffle => {
                let (second, split) = (self.value(operands.word()?)?, first.ty.lanes());
                let lanes = operands.map(|lane| match lane {
                    u32::MAX => Ok(Value::undefined(ty.scalar().clone())),
                    _ if lane < split => first.member(lane.into()),
                    _ => second.member((lane - split).into()),
                });
                Value::composite(ty.clone(), lanes.collect::<Result<_>>()?)
            }
            _ => each_lane(op, ty, &[vec![first], self.values(operands)?].concat()),
        }
    }

    /// `whole`, with `part` at the end of the path of indices.
    fn inserted(&self, part: Value, whole: Value, mut path: Operands) -> Result<Value> {
        let Some(index) = path.next() else { return Ok(part) };
        let count = whole.ty.count().filter(|&count| u64::from(index) < count && count <= MOST_MEMBERS);
        let count = count.ok_or_else(|| malformed(format!("{} has no member {index}", whole.ty)))?;
        let mut members = (0..count).map(|member| whole.member(member)).collect::<Result<Vec<_>>>()?;
        members[index as usize] = self.inserted(part, members[index as usize].clone(), path)?;
        let value = Value::composite(whole.ty, members)?;
        self.spend(&value.text)?;
        Ok(value)
    }
}

fn each_lane(op: Op, ty: Type, operands: &[Value]) -> Result<Value> {
    match operands {
        [condition, yes, no] if op == Op::Select && condition.ty.lanes() == 1 => {
            Ok(if condition.bits()? != 0 { yes } else { no }.clone())
        }
        [first, ..] if ty.lanes() > 1 && first.ty.lanes() == ty.lanes() && operands.len() <= 3 => {
            let lane = |index: u32| {
                let operands: Vec<_> =
                    operands.iter().map(|value| value.member(index.into())).collect::<Result<_>>()?;
                each_lane(op, ty.scalar().clone(), &operands)
            };
            Value::composite(ty.clone(), (0..ty.lanes()).map(lane).collect::<Result<_>>()?)
        }
        [a] if op == Op::Bitcast && a.ty == ty => Ok(a.clone()),
        // Arithmetic on an address is left to the linker.
        [a, b] if matches!(op, Op::IAdd | Op::ISub) && (a.bits().is_err() || b.bits().is_err()) => {
            Ok(Value::new(ty, format!("{} ({a}, {b})", if op == Op::IAdd { "add" } else { "sub" })))
        }
        [a] => scalar(op, ty, a, a),
        [a, b] => scalar(op, ty, a, b),
        _ => Err(malformed("the operation has too many operands")),
    }
}

/// What SPIR-V leaves undefined, such as division by zero, gives zero.
fn scalar(op: Op, ty: Type, first: &Value, second: &Value) -> Result<Value> {
    let (a, b) = (first.bits()?, second.bits()?);
    let spare = 64 - first.ty.bits()?;
    let [i, j] = [a, b].map(|bits| (bits << spare) as i64 >> spare);
    let bits = match op {
        Op::UConvert | Op::Bitcast => a,
        Op::SConvert => i as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(0),
        Op::UMod => a.checked_rem(b).unwrap_or(0),
        Op::SDiv => i.checked_div(j).unwrap_or(0) as u64,
        Op::SRem => i.checked_rem(j).unwrap_or(0) as u64,
        Op::SMod => i.checked_rem(j).map_or(0, |r| if r != 0 && (r < 0) != (j < 0) { r + j } else { r }) as u64,
        Op::ShiftLeftLogical => a.unbounded_shl(b as u32),
        Op::ShiftRightLogical => a.unbounded_shr(b as u32),
        Op::ShiftRightArithmetic => i.unbounded_shr(b as u32) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (i < j).into(),
        Op::SGreaterThan => (i > j).into(),
        Op::SLessThanEqual => (i <= j).into(),
        Op::SGreaterThanEqual => (i >= j).into(),
        // Straight to float, so that it rounds once.
        Op::ConvertSToF if ty == Type::Float(32) => (i as f32).to_bits().into(),
        Op::ConvertUToF if ty == Type::Float(32) => (a as f32).to_bits().into(),
        Op::ConvertSToF => float_bits(&ty, i as f64)?,
        Op::ConvertUToF => float_bits(&ty, a as f64)?,
        Op::ConvertFToS => float(first)? as i64 as u64,
        Op::ConvertFToU => float(first)? as u64,
        _ => float_bits(&ty, float_operation(op, float(first)?, float(second)?)?)?,
    };
    Value::number(ty, bits)
}

/// A double has enough digits that rounding these results again, to float, is exact.
fn float_operation(op: Op, x: f64, y: f64) -> Result<f64> {
    Ok(match op {
        Op::FConvert => x,
        Op::FNegate => -x,
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul => x * y,
        Op::FDiv => x / y,
        Op::FMod if x % y != 0.0 && (x < 0.0) != (y < 0.0) => x % y + y,
        Op::FRem | Op::FMod => x % y,
        _ => return Err(unsupported(format!("Op{op:?} on constants"))),
    })
}

fn float(value: &Value) -> Result<f64> {
    match value.ty {
        Type::Float(32) => Ok(f32::from_bits(value.bits()? as u32).into()),
        Type::Float(64) => Ok(f64::from_bits(value.bits()?)),
        _ => Err(unsupported(format!("this operation on constants of {}", value.ty))),
    }
}

fn float_bits(ty: &Type, value: f64) -> Result<u64> {
    match ty {
        Type::Float(32) => Ok((value as f32).to_bits().into()),
        Type::Float(64) => Ok(value.to_bits()),
        _ => Err(unsupported(format!("this operation on constants of {ty}"))),
    }
}
