//! Variables, addresses, loads, stores and copies.

use spirv::{MemoryAccess, Op};

use super::{Operation, Translated};
use crate::Result;
use crate::binary::Operands;
use crate::function::Function;
use crate::types::{BOOL, SIZE, Type};
use crate::value::{Value, list};

/// An access chain as a `getelementptr`: its keywords and its operands.
pub fn address_of_member(op: Op, base: &Value, mut indices: Vec<Value>) -> Result<(&'static str, String)> {
    if matches!(op, Op::AccessChain | Op::InBoundsAccessChain) {
        indices.insert(0, Value::int(0));
    }
    let (_, pointee) = base.ty.pointer_parts()?;
    let mut ty = pointee;
    for index in indices.iter_mut().skip(1) {
        let member = if matches!(ty, Type::Struct(_)) { Some(index.bits()?) } else { None };
        ty = ty.member(member.unwrap_or(0))?;
        if let Some(member) = member {
            *index = Value::int(member as u32);
        }
    }
    let in_bounds = matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
    let keywords = if in_bounds { "getelementptr inbounds" } else { "getelementptr" };
    Ok((keywords, format!("{pointee}, {base}, {}", list(indices))))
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
        let alignment = mask.contains(MemoryAccess::ALIGNED).then(|| operands.next()).flatten();
        Some(Self { volatile: mask.contains(MemoryAccess::VOLATILE), alignment: alignment.filter(|&bytes| bytes > 0) })
    }

    fn instruction(self, keyword: &str, operands: String) -> String {
        let alignment = self.alignment.map(|bytes| format!(", align {bytes}")).unwrap_or_default();
        format!("{keyword}{} {operands}{alignment}", if self.volatile { " volatile" } else { "" })
    }
}

impl Function<'_, '_> {
    pub(super) fn memory(&mut self, o: &mut Operation) -> Translated {
        match o.op {
            Op::Variable => {
                let variable = self.variable(o.ty.pointer_parts()?.1, &self.module.alignment(o.id))?;
                if let Some(initialiser) = o.operands.nth(1) {
                    let contents = self.value(initialiser)?;
                    self.store(&variable, &contents)?;
                }
                Ok(variable)
            }
            Op::Load => {
                let ([pointer], access) = (self.take(o)?, Access::read(&mut o.operands).unwrap_or_default());
                self.emit(&o.ty, access.instruction("load", format!("{}, {pointer}", o.ty)))
            }
            Op::Store => {
                let ([pointer, value], access) = (self.take(o)?, Access::read(&mut o.operands).unwrap_or_default());
                self.emit(&o.ty, access.instruction("store", format!("{value}, {pointer}")))
            }
            Op::CopyMemory | Op::CopyMemorySized => self.copy_memory(o),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let ([base], indices) = (self.take(o)?, self.rest(&mut o.operands)?);
                let (keywords, operands) = address_of_member(o.op, &base, indices)?;
                // The base has the right space even where it is the copy of a built-in variable.
                let ty = o.ty.pointer_parts()?.1.clone().pointer(base.ty.pointer_parts()?.0);
                self.emit(&ty, format!("{keywords} {operands}"))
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

    fn copy_memory(&mut self, o: &mut Operation) -> Result<Value> {
        let [target, source] = self.take(o)?;
        let ((to, pointee), (from, _)) = (target.ty.pointer_parts()?, source.ty.pointer_parts()?);
        let size = if o.op == Op::CopyMemory { Value::size_of(pointee) } else { self.operand(&mut o.operands)? };
        let size = self.resize(&size, &SIZE, false)?;
        let writes = Access::read(&mut o.operands).unwrap_or_default();
        let reads = Access::read(&mut o.operands).unwrap_or(writes);
        let volatile = Value::number(BOOL, (writes.volatile || reads.volatile).into())?;

        let name = format!("llvm.memcpy.p{}.p{}.i64", to as u32, from as u32);
        let callee = self.declare(&name, &o.ty, &[target.clone(), source.clone(), size.clone(), volatile.clone()]);
        let [target, source] = [(target, writes), (source, reads)].map(|(pointer, access)| {
            format!("{} align {} {}", pointer.ty, access.alignment.unwrap_or(1), pointer.text)
        });
        self.emit(&o.ty, format!("call {callee}({target}, {source}, {size}, {volatile})"))
    }
}
