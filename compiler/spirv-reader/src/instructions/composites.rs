//! Taking vectors, arrays and structs apart, and putting them together.

use spirv::Op;

use super::{Operation, Translated};
use crate::binary::Operands;
use crate::function::Function;
use crate::types::Type;
use crate::value::Value;
use crate::{Result, malformed};

impl Function<'_, '_> {
    pub(super) fn composite(&mut self, o: &mut Operation) -> Translated {
        match o.op {
            Op::Undef => Ok(Value::undefined(o.ty.clone())),
            Op::CopyObject | Op::ExpectKHR => self.operand(&mut o.operands),
            // Host and device allocations are both global memory.
            Op::PtrCastToCrossWorkgroupALTERA | Op::CrossWorkgroupCastToPtrALTERA => {
                self.take(o).map(|[pointer]| Value { ty: o.ty.clone(), ..pointer })
            }
            Op::CopyLogical => self.take(o).and_then(|[value]| self.copy_members(&value, &o.ty)),
            Op::CompositeExtract => {
                let [whole] = self.take(o)?;
                let part = o.operands.try_fold(whole, |value, index| self.extract(&value, index))?;
                // The member's own type may be a pointer that does not know its pointee.
                Ok(Value { ty: o.ty.clone(), ..part })
            }
            Op::CompositeInsert => self.take(o).and_then(|[part, whole]| self.insert_at(&whole, o.operands, part)),
            Op::CompositeConstruct => {
                let mut members = self.rest(&mut o.operands)?;
                if o.ty.lanes() > 1 {
                    members = members.iter().map(|part| self.lanes(part)).collect::<Result<Vec<_>>>()?.concat();
                }
                self.construct(&o.ty, &members)
            }
            Op::VectorShuffle => {
                // The two vectors may differ in length, which `shufflevector` does not allow.
                let [a, b] = self.take(o)?;
                let lanes = [self.lanes(&a)?, self.lanes(&b)?].concat();
                let undefined = Value::undefined(o.ty.scalar().clone());
                let picked: Vec<_> =
                    o.operands.map(|lane| lanes.get(lane as usize).unwrap_or(&undefined).clone()).collect();
                self.construct(&o.ty, &picked)
            }
            Op::VectorExtractDynamic => {
                self.take(o).and_then(|[vector, lane]| self.emit(&o.ty, format!("extractelement {vector}, {lane}")))
            }
            Op::VectorInsertDynamic => {
                let [vector, value, lane] = self.take(o)?;
                self.emit(&o.ty, format!("insertelement {vector}, {value}, {lane}"))
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    pub(super) fn extract(&mut self, whole: &Value, index: u32) -> Result<Value> {
        let instruction = match whole.ty {
            Type::Vector(..) => format!("extractelement {whole}, i32 {index}"),
            _ => format!("extractvalue {whole}, {index}"),
        };
        self.emit(whole.ty.member(index.into())?, instruction)
    }

    fn insert(&mut self, whole: &Value, index: u32, part: &Value) -> Result<Value> {
        let instruction = match whole.ty {
            Type::Vector(..) => format!("insertelement {whole}, {part}, i32 {index}"),
            _ => format!("insertvalue {whole}, {part}, {index}"),
        };
        self.emit(&whole.ty, instruction)
    }

    fn insert_at(&mut self, whole: &Value, mut path: Operands, part: Value) -> Result<Value> {
        let Some(index) = path.next() else { return Ok(part) };
        let member = self.extract(whole, index)?;
        let member = self.insert_at(&member, path, part)?;
        self.insert(whole, index, &member)
    }

    /// A vector's components, or a scalar alone.
    pub(super) fn lanes(&mut self, value: &Value) -> Result<Vec<Value>> {
        match value.ty {
            Type::Vector(_, lanes) => (0..lanes).map(|lane| self.extract(value, lane)).collect(),
            _ => Ok(vec![value.clone()]),
        }
    }

    /// A composite from its members, or a scalar from itself.
    pub(super) fn construct(&mut self, ty: &Type, members: &[Value]) -> Result<Value> {
        match (ty.count(), members) {
            (None, [scalar]) => Ok(scalar.clone()),
            (Some(count), _) if count == members.len() as u64 => (0..)
                .zip(members)
                .try_fold(Value::undefined(ty.clone()), |whole, (index, member)| self.insert(&whole, index, member)),
            _ => Err(malformed(format!("{ty} does not have {} members", members.len()))),
        }
    }

    pub(super) fn splat(&mut self, scalar: &Value, ty: &Type) -> Result<Value> {
        self.construct(ty, &vec![scalar.clone(); ty.lanes() as usize])
    }

    /// The same members as `value` has, in another type of the same shape.
    fn copy_members(&mut self, value: &Value, ty: &Type) -> Result<Value> {
        let count = match ty.count() {
            Some(count) if value.ty != *ty => count,
            _ => return Ok(value.clone()),
        };
        (0..count as u32).try_fold(Value::undefined(ty.clone()), |whole, index| {
            let member = self.extract(value, index)?;
            let member = self.copy_members(&member, ty.member(index.into())?)?;
            self.insert(&whole, index, &member)
        })
    }
}
