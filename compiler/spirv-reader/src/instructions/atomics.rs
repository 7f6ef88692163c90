//! Atomics, fences and barriers.

use spirv::{MemorySemantics, Op, Scope};

use super::{Operation, Translated};
use crate::Result;
use crate::function::Function;
use crate::mangle::{Argument, enumerator, signed, unsigned, with_sign};
use crate::types::{BOOL, INT};
use crate::value::Value;

/// Shifted by this, OpenCL C's local and global fence flags are SPIR-V's memory semantics.
pub const FENCE_FLAGS_SHIFT: u32 = 8;

/// Semantics that are not constant count as the strongest.
fn semantics(value: &Value) -> MemorySemantics {
    MemorySemantics::from_bits_truncate(value.bits().unwrap_or(u64::MAX) as u32)
}

fn order(value: &Value) -> Argument {
    let semantics = semantics(value);
    let orders = [
        (MemorySemantics::SEQUENTIALLY_CONSISTENT, 5),
        (MemorySemantics::ACQUIRE_RELEASE, 4),
        (MemorySemantics::RELEASE, 3),
        (MemorySemantics::ACQUIRE, 2),
    ];
    enumerator("memory_order", orders.iter().find(|(bit, _)| semantics.contains(*bit)).map_or(0, |(_, order)| *order))
}

fn fence_flags(value: &Value) -> Argument {
    const IMAGE_FENCE: u32 = 4;
    let semantics = semantics(value);
    let images = if semantics.contains(MemorySemantics::IMAGE_MEMORY) { IMAGE_FENCE } else { 0 };
    unsigned(&Value::int(semantics.bits() >> FENCE_FLAGS_SHIFT & 3 | images))
}

pub fn scope(value: &Value) -> Option<Scope> {
    Scope::from_u32(value.bits().ok()? as u32)
}

fn memory_scope(scope: Option<Scope>) -> Argument {
    let number = match scope {
        Some(Scope::Invocation) => 0,
        Some(Scope::Workgroup) => 1,
        Some(Scope::Device) => 2,
        Some(Scope::Subgroup) => 4,
        _ => 3,
    };
    enumerator("memory_scope", number)
}

/// The OpenCL C function, less `atomic_` and `_explicit`, and the constant that it is given in place of an operand.
fn atomic_function(op: Op) -> Option<(&'static str, Option<u64>)> {
    Some(match op {
        Op::AtomicLoad => ("load", None),
        Op::AtomicStore => ("store", None),
        Op::AtomicFlagClear => ("store", Some(0)),
        Op::AtomicExchange => ("exchange", None),
        Op::AtomicFlagTestAndSet => ("exchange", Some(1)),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => ("compare_exchange_strong", None),
        Op::AtomicIAdd | Op::AtomicFAddEXT => ("fetch_add", None),
        Op::AtomicIIncrement => ("fetch_add", Some(1)),
        Op::AtomicISub => ("fetch_sub", None),
        Op::AtomicIDecrement => ("fetch_sub", Some(1)),
        Op::AtomicSMin | Op::AtomicUMin | Op::AtomicFMinEXT => ("fetch_min", None),
        Op::AtomicSMax | Op::AtomicUMax | Op::AtomicFMaxEXT => ("fetch_max", None),
        Op::AtomicAnd => ("fetch_and", None),
        Op::AtomicOr => ("fetch_or", None),
        Op::AtomicXor => ("fetch_xor", None),
        _ => return None,
    })
}

impl Function<'_, '_> {
    pub(super) fn atomic(&mut self, o: &mut Operation) -> Translated {
        match (o.op, atomic_function(o.op)) {
            (_, Some((name, constant))) => self.atomic_call(&format!("atomic_{name}_explicit"), constant, o),
            (Op::ControlBarrier, _) => {
                let [group, reach, semantics] = self.take(o)?;
                let name = format!("{}_barrier", super::groups::group_name(&group)?);
                self.call(&name, &o.ty, &[fence_flags(&semantics), memory_scope(scope(&reach))])
            }
            (Op::MemoryBarrier, _) => {
                let [reach, semantics] = self.take(o)?;
                let arguments = [fence_flags(&semantics), order(&semantics), memory_scope(scope(&reach))];
                self.call("atomic_work_item_fence", &o.ty, &arguments)
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn atomic_call(&mut self, name: &str, constant: Option<u64>, o: &mut Operation) -> Result<Value> {
        let [pointer, reach, semantics] = self.take(o)?;
        let is_signed = !matches!(o.op, Op::AtomicUMin | Op::AtomicUMax);
        let (ty, pointer) = (pointer.ty.pointer_parts()?.1.clone(), self.generic(&pointer)?);
        let object = with_sign(&pointer, is_signed).pointing_to_atomic();
        // Producers give the atomics of OpenCL 1.x the work-group's scope, though those are atomic across the device.
        let reach =
            memory_scope(scope(&reach).map(|scope| if scope == Scope::CrossDevice { scope } else { Scope::Device }));

        if matches!(o.op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak) {
            let ([otherwise, desired, expected], seen) = (self.take(o)?, self.variable(&ty, "")?);
            self.store(&seen, &expected)?;
            let place = signed(&self.generic(&seen)?);
            self.call(name, &BOOL, &[object, place, signed(&desired), order(&semantics), order(&otherwise), reach])?;
            return self.emit(&ty, format!("load {ty}, {seen}"));
        }
        let mut operands = self.rest(&mut o.operands)?;
        operands.extend(constant.map(|bits| Value::number(ty.clone(), bits)).transpose()?);
        let operands = operands.iter().map(|value| with_sign(value, is_signed));
        let arguments: Vec<_> = [object].into_iter().chain(operands).chain([order(&semantics), reach]).collect();
        if o.op == Op::AtomicFlagTestAndSet {
            let old = self.call(name, &INT, &arguments)?;
            return self.is_nonzero(&old);
        }
        self.call(name, &o.ty, &arguments)
    }
}
