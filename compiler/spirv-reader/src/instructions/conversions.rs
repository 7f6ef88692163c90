//! Conversions between numbers, and casts of pointers.

use std::cmp::Ordering;

use spirv::{Decoration, Op};

use super::{Operation, Translated};
use crate::function::Function;
use crate::mangle::{signed, with_sign};
use crate::types::{INT, SIZE, Space, Type};
use crate::value::Value;
use crate::{Result, malformed};

/// Whether `op` is a cast with a pointer on either side.
pub fn is_pointer_cast(op: Op, from: &Type, to: &Type) -> bool {
    use Op::*;
    matches!(op, Bitcast | ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr)
        && [from, to].iter().any(|ty| matches!(ty, Type::Pointer(..)))
}

/// The instruction of a cast to or from a pointer, unless LLVM needs none.
pub fn pointer_cast(from: &Type, to: &Type) -> Option<&'static str> {
    match (from, to) {
        (Type::Pointer(a, _), Type::Pointer(b, _)) => (a != b).then_some("addrspacecast"),
        (Type::Pointer(..), _) => Some("ptrtoint"),
        _ => Some("inttoptr"),
    }
}

/// The suffix that a built-in has for an `FPRoundingMode`.
pub fn rounding_suffix(mode: u32) -> Result<&'static str> {
    ["_rte", "_rtz", "_rtp", "_rtn"].get(mode as usize).copied().ok_or_else(|| malformed("a bad rounding mode"))
}

impl Function<'_, '_> {
    pub(super) fn conversion(&mut self, o: &mut Operation) -> Translated {
        match o.op {
            Op::UConvert | Op::ConvertFToU | Op::ConvertUToF => self.convert(o, false, false),
            Op::SConvert | Op::ConvertFToS | Op::ConvertSToF | Op::FConvert => self.convert(o, true, true),
            Op::SatConvertSToU => self.convert(o, true, false),
            Op::SatConvertUToS => self.convert(o, false, true),
            // Producers spell `CLK_NULL_RESERVE_ID` as a cast of a number.
            Op::Bitcast | Op::ConvertUToPtr if o.ty == Type::ReserveId => {
                let [bits] = self.take(o)?;
                self.call("__scoria_bits_as_reserve_id", &o.ty, &[with_sign(&bits, false)])
            }
            Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                let [value] = self.take(o)?;
                match is_pointer_cast(o.op, &value.ty, &o.ty) {
                    true => self.cast_pointer(&value, &o.ty),
                    false => self.cast("bitcast", &value, &o.ty),
                }
            }
            Op::GenericCastToPtrExplicit => {
                let name = match o.ty.pointer_parts()?.0 {
                    Space::Global => "__to_global",
                    Space::Local => "__to_local",
                    _ => "__to_private",
                };
                self.take::<1>(o).and_then(|pointer| self.call_symbol(name, &o.ty, &pointer))
            }
            Op::GenericPtrMemSemantics => {
                let [pointer] = self.take(o)?;
                let flags = self.call("get_fence", &INT, &[signed(&pointer).pointing_to_const_void()])?;
                self.binary("shl", &flags, &Value::int(super::atomics::FENCE_FLAGS_SHIFT))
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn convert(&mut self, o: &mut Operation, from_signed: bool, to_signed: bool) -> Result<Value> {
        let [value] = self.take(o)?;
        let annotations = &self.module.annotations;
        let saturates = from_signed != to_signed || annotations.has(o.id, Decoration::SaturatedConversion);
        let rounding = annotations.literal(o.id, Decoration::FPRoundingMode).map(rounding_suffix).transpose()?;
        if saturates || rounding.is_some() {
            let target = o.ty.number_name(to_signed).ok_or_else(|| malformed("the result is not a number"))?;
            let name = format!("convert_{target}{}{}", if saturates { "_sat" } else { "" }, rounding.unwrap_or(""));
            return self.call(&name, &o.ty, &[with_sign(&value, from_signed)]);
        }
        match o.op {
            Op::ConvertFToU => self.cast("fptoui", &value, &o.ty),
            Op::ConvertFToS => self.cast("fptosi", &value, &o.ty),
            Op::ConvertUToF => self.cast("uitofp", &value, &o.ty),
            Op::ConvertSToF => self.cast("sitofp", &value, &o.ty),
            _ => self.resize(&value, &o.ty, from_signed),
        }
    }

    pub(super) fn cast(&mut self, instruction: &str, value: &Value, ty: &Type) -> Result<Value> {
        self.emit(ty, format!("{instruction} {value} to {ty}"))
    }

    /// Changes the width of integers, or of floats.
    pub(super) fn resize(&mut self, value: &Value, ty: &Type, signed: bool) -> Result<Value> {
        let instruction = match (ty.bits()?.cmp(&value.ty.bits()?), ty.scalar()) {
            (Ordering::Equal, _) => return Ok(value.clone()),
            (Ordering::Less, Type::Float(_)) => "fptrunc",
            (Ordering::Less, _) => "trunc",
            (_, Type::Float(_)) => "fpext",
            _ if signed => "sext",
            _ => "zext",
        };
        self.cast(instruction, value, ty)
    }

    pub(super) fn cast_pointer(&mut self, value: &Value, ty: &Type) -> Result<Value> {
        // A vector is cast by way of an integer.
        if value.ty.lanes() > 1 {
            let address = self.cast("bitcast", value, &SIZE)?;
            return self.cast("inttoptr", &address, ty);
        }
        if ty.lanes() > 1 {
            let address = self.cast("ptrtoint", value, &SIZE)?;
            return self.cast("bitcast", &address, ty);
        }
        match pointer_cast(&value.ty, ty) {
            Some(instruction) => self.cast(instruction, value, ty),
            None => Ok(Value::new(ty.clone(), value.text.clone())),
        }
    }

    /// A pointer as built-ins take it: generic, unless it points to constant memory.
    pub(super) fn generic(&mut self, pointer: &Value) -> Result<Value> {
        match pointer.ty.pointer_parts()? {
            (Space::Constant, _) => Ok(pointer.clone()),
            (_, pointee) => self.cast_pointer(pointer, &pointee.clone().pointer(Space::Generic)),
        }
    }
}
