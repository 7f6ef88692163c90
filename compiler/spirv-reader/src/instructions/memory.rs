//! Variables, addresses, loads, stores and copies.

use std::fmt::Display;

use spirv::{MemoryAccess, Op};

use super::{Operation, Translated};
use crate::Result;
use crate::binary::Operands;
use crate::function::Function;
use crate::types::{BOOL, SIZE, Space, Type};
use crate::value::{Known, Value, list};

/// LLVM takes a larger constant apart when it is stored, in quadratic time, so that one is copied as memory.
const MOST_STORED_LEAVES: u64 = 64;

/// An access chain as a `getelementptr`: its keywords, its operands, and what is known of the address.
pub fn address_of_member(op: Op, base: &Value, mut indices: Vec<Value>) -> Result<(&'static str, String, Known)> {
    if matches!(op, Op::AccessChain | Op::InBoundsAccessChain) {
        indices.insert(0, Value::int(0));
    }
    let (_, pointee) = base.ty.pointer_parts()?;
    let (mut ty, mut is_unaligned) = (pointee, matches!(base.known, Known::Unaligned));
    for index in indices.iter_mut().skip(1) {
        is_unaligned |= matches!(ty, Type::Struct(layout) if layout.packed);
        let member = if matches!(ty, Type::Struct(_)) { Some(index.bits()?) } else { None };
        ty = ty.member(member.unwrap_or(0))?;
        if let Some(member) = member {
            *index = Value::int(member as u32);
        }
    }
    let in_bounds = matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
    let keywords = if in_bounds { "getelementptr inbounds" } else { "getelementptr" };
    Ok((
        keywords,
        format!("{pointee}, {base}, {}", list(indices)),
        if is_unaligned { Known::Unaligned } else { Known::Nothing },
    ))
}

#[derive(Clone, Copy, Default)]
struct Access {
    volatile: bool,
    alignment: Option<u32>,
}

impl Access {
    /// Reads one set of memory operands, if any are left.
    fn read(operands: &mut Operands) -> Option<Self> {
        let mask = MemoryAccess::from_bits_truncate(operands.next()?);
        let alignment = if mask.contains(MemoryAccess::ALIGNED) { operands.next() } else { None };
        // Each hint on aliasing has an id, which may stand before another set.
        let hints = mask & (MemoryAccess::ALIAS_SCOPE_INTEL_MASK | MemoryAccess::NO_ALIAS_INTEL_MASK);
        operands.take(hints.bits().count_ones() as usize).for_each(drop);
        Some(Self { volatile: mask.contains(MemoryAccess::VOLATILE), alignment: alignment.filter(|&bytes| bytes > 0) })
    }

    fn instruction(self, keyword: &str, first: &dyn Display, pointer: &Value) -> String {
        let alignment = match (self.alignment, &pointer.known) {
            (None, Known::Unaligned) => Some(1),
            (given, _) => given,
        };
        let alignment = alignment.map(|bytes| format!(", align {bytes}")).unwrap_or_default();
        format!("{keyword}{} {first}, {pointer}{alignment}", if self.volatile { " volatile" } else { "" })
    }
}

impl Function<'_, '_> {
    pub(super) fn memory(&mut self, o: &mut Operation) -> Translated {
        match o.op {
            Op::Variable => {
                let variable = self.variable(o.ty.pointer_parts()?.1, &self.module.alignment(o.id))?;
                if let Some(initialiser) = o.operands.nth(1) {
                    let contents = self.value(initialiser)?;
                    self.write(&variable, &contents, Access::default())?;
                }
                Ok(variable)
            }
            Op::Load => {
                let ([pointer], access) = (self.take(o)?, Access::read(&mut o.operands).unwrap_or_default());
                self.emit(&o.ty, access.instruction("load", &o.ty, &pointer))
            }
            Op::Store => {
                let ([pointer, value], access) = (self.take(o)?, Access::read(&mut o.operands).unwrap_or_default());
                self.write(&pointer, &value, access)
            }
            Op::CopyMemory | Op::CopyMemorySized => self.copy_memory(o),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let ([base], indices) = (self.take(o)?, self.rest(&mut o.operands)?);
                let (keywords, operands, known) = address_of_member(o.op, &base, indices)?;
                // The base has the right space even where it is the copy of a built-in variable.
                let ty = o.ty.pointer_parts()?.1.clone().pointer(base.ty.pointer_parts()?.0);
                Ok(Value { known, ..self.emit(&ty, format!("{keywords} {operands}"))? })
            }
            Op::PtrDiff => {
                let [a, b] = self.take(o)?;
                let (end, start) = (self.cast_pointer(&a, &SIZE)?, self.cast_pointer(&b, &SIZE)?);
                let bytes = self.binary("sub", &end, &start)?;
                let elements = self.binary("sdiv", &bytes, &Value::size_of(a.ty.pointer_parts()?.1))?;
                self.resize(&elements, &o.ty, true)
            }
            Op::SizeOf => {
                let [pointer] = self.take(o)?;
                self.resize(&Value::size_of(pointer.ty.pointer_parts()?.1), &o.ty, false)
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn write(&mut self, pointer: &Value, value: &Value, access: Access) -> Result<Value> {
        let (is_large, size) = (value.ty.leaves() > MOST_STORED_LEAVES, Value::size_of(&value.ty));
        match value.known {
            Known::Zero if is_large => {
                let name = format!("llvm.memset.p{}.i64", pointer.ty.pointer_parts()?.0 as u32);
                let (byte, volatile) = (Value::zero(Type::Int(8)), Value::number(BOOL, access.volatile.into())?);
                self.call_symbol(&name, &Type::Void, &[pointer.clone(), byte, size, volatile])
            }
            Known::Members(_) if is_large => {
                let symbol = format!("@spirv.constant.{}", self.module.helpers.len());
                let definition = format!("{symbol} = private unnamed_addr addrspace(2) constant {value}");
                self.module.helpers.insert(symbol.clone(), definition);
                let source = Value::new(value.ty.clone().pointer(Space::Constant), symbol);
                self.copy([(pointer.clone(), access), (source, Access::default())], size)
            }
            _ => self.emit(&Type::Void, access.instruction("store", value, pointer)),
        }
    }

    fn copy_memory(&mut self, o: &mut Operation) -> Result<Value> {
        let [target, source] = self.take(o)?;
        let (_, pointee) = target.ty.pointer_parts()?;
        let size = if o.op == Op::CopyMemory { Value::size_of(pointee) } else { self.operand(&mut o.operands)? };
        let size = self.resize(&size, &SIZE, false)?;
        let writes = Access::read(&mut o.operands).unwrap_or_default();
        let reads = Access::read(&mut o.operands).unwrap_or(writes);
        self.copy([(target, writes), (source, reads)], size)
    }

    fn copy(&mut self, [(target, writes), (source, reads)]: [(Value, Access); 2], size: Value) -> Result<Value> {
        let ((to, _), (from, _)) = (target.ty.pointer_parts()?, source.ty.pointer_parts()?);
        let volatile = Value::number(BOOL, (writes.volatile || reads.volatile).into())?;
        let name = format!("llvm.memcpy.p{}.p{}.i64", to as u32, from as u32);
        let callee =
            self.declare(&name, &Type::Void, &[target.clone(), source.clone(), size.clone(), volatile.clone()]);
        let [target, source] = [(target, writes), (source, reads)].map(|(pointer, access)| {
            format!("{} align {} {}", pointer.ty, access.alignment.unwrap_or(1), pointer.text)
        });
        self.emit(&Type::Void, format!("call {callee}({target}, {source}, {size}, {volatile})"))
    }
}
