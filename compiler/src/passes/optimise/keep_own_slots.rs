//! Lets a variant's work-item remember what it has stored in its own slots of local memory, and not load it again.
//! Reductions and scans do that in each step, and a barrier keeps LLVM from seeing it.
//!
//! A slot is a work-item's own if every write to its array, anywhere in the kernel, goes to a place that only the local
//! id picks.
//!
//! Needs: a variant's group size, copies lowered, and offsets separated.
//! Leaves: every store, and the loads of other work-items' slots.

use rustc_hash::FxHashMap;

use crate::analysis::origins::{Origin, Origins};
use crate::error::Result;
use crate::intrinsic::{Builtin, parameter_read_by};
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Function, Module, Space, Type, Value};
use crate::program::Program;

/// Each costs a register.
const MOST_SLOTS: usize = 16;

pub fn run(program: &mut Program) -> Result<()> {
    let (Some(facts), [entry]) = (program.facts(), &program.entries[..]) else { return Ok(()) };
    let [width, 1, 1] = facts.group_size else { return Ok(()) };
    let mut kept = 0;
    for accesses in local_accesses(entry.function).unwrap_or_default() {
        let slots = Vec::from_iter(accesses.into_iter().map(|it| (it, Slot::of(program.module, it))));
        for slot in own_slots(program.module, &slots, width).unwrap_or_default() {
            let here = Vec::from_iter(slots.iter().filter(|it| it.1 == Some(slot)).map(|it| it.0));
            if kept < MOST_SLOTS && here.iter().copied().any(is_plain_load) {
                remember(entry.function, slot.ty, &here);
                kept += 1;
            }
        }
    }
    if kept > 0 {
        entry.function.run_passes(&["mem2reg,adce"]);
    }
    Ok(())
}

/// The place `stride` bytes on for each work-item, from `offset` bytes into an array.
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    stride: i64,
    offset: i64,
    ty: Type,
}

impl Slot {
    fn of(module: Module, access: Value) -> Option<Self> {
        let (mut address, mut offset, mut stride) = (access.address()?, 0i64, 0i64);
        while address.is(LLVMGetElementPtr) {
            let (constant, terms) = module.decompose_address(address);
            offset = offset.checked_add(constant)?;
            for (index, scale) in terms {
                if Builtin::read_by(index) != Some((Builtin::LocalId, 0)) {
                    return None;
                }
                stride = stride.checked_add(scale)?;
            }
            address = address.operand(0);
        }
        let is_array = address.as_global().is_some() || parameter_read_by(address).is_some();
        (is_array && !access.is_atomic()).then_some(Self { stride, offset, ty: access.accessed_type() })
    }

    /// Whether no byte is in two work-items' slots, or in both of these.
    fn is_clear_of(self, other: Self, module: Module, width: u32) -> bool {
        let stride = self.stride;
        let [first, second] = if self.offset < other.offset { [self, other] } else { [other, self] };
        let [size, second_size] = [first, second].map(|slot| module.stored_size(slot.ty) as i64);
        let apart = second.offset.saturating_sub(first.offset);
        let is_next_field = apart >= size && apart.saturating_add(second_size) <= stride;
        let is_next_row = apart >= stride.saturating_mul(width.into());
        other.stride == stride && size <= stride && (self == other || is_next_field || is_next_row)
    }
}

/// For each local array. Gives none if something may write one unseen.
fn local_accesses(function: Function) -> Option<Vec<Vec<Value>>> {
    let origins = Origins::trace(function);
    let (mut numbers, mut arrays) = (FxHashMap::default(), Vec::<Vec<Value>>::new());
    for access in function.instructions() {
        let Some(address) = access.address() else { continue };
        if !matches!(address.ty().space(), Some(Space::Local | Space::Generic)) {
            continue;
        }
        for origin in origins.of(address) {
            if origin == Origin::Unknown && !access.is(LLVMLoad) {
                return None;
            }
            let number = *numbers.entry(origin).or_insert(arrays.len());
            arrays.resize(arrays.len().max(number + 1), Vec::new());
            arrays[number].push(access);
        }
    }
    Some(arrays)
}

/// The slots of an array that are written, if those are all its writes and each is one work-item's.
fn own_slots(module: Module, accesses: &[(Value, Option<Slot>)], width: u32) -> Option<Vec<Slot>> {
    let mut slots = Vec::new();
    for &(_, slot) in accesses.iter().filter(|(access, _)| !access.is(LLVMLoad)) {
        let slot = slot?;
        if slots.contains(&slot) {
            continue;
        }
        slots.push(slot);
        if slots.len() > MOST_SLOTS || !slots.iter().all(|&it| slot.is_clear_of(it, module, width)) {
            return None;
        }
    }
    Some(slots)
}

fn is_plain_load(access: Value) -> bool {
    access.is(LLVMLoad) && !access.is_volatile()
}

fn remember(function: Function, ty: Type, accesses: &[Value]) {
    let start = Builder::before(function.entry().start());
    let copy = start.alloca(ty);
    start.store(ty.zero(), copy);
    for &access in accesses {
        if is_plain_load(access) {
            access.replace(Builder::before(access).load(ty, copy));
        } else if access.is(LLVMStore) {
            Builder::before(access).store(access.operand(0), copy);
        }
    }
}
