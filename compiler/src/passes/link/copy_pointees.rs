//! Lets a routine work in registers on the private memory that a parameter points to. It copies that in at its start,
//! and back before it returns.
//!
//! Needs: routines fitted.
//! Leaves: variables that `infer_spaces` puts into registers, and globals in the private space for `merge_routines`.

use std::ops::Range;

use crate::analysis::calls::callers_first;
use crate::analysis::origins::sources;
use crate::analysis::pointees::{Pointee, Pointees, may_be_private};
use crate::error::Result;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Function, Module, Space, Type, Value};
use crate::marks::passed_variable;
use crate::program::Program;

/// The most that is copied for one routine.
const MOST_BYTES: i64 = 512;

pub fn run(program: &mut Program) -> Result<()> {
    let module = program.module;
    for entry in program.entries.iter().filter(|entry| program.has_routines(entry)) {
        let routines = &callers_first(entry.function)[1..];
        // Such a pointer could lead to what was copied.
        let is_untraced = |it: Value| may_be_private(it) && !it.is(LLVMAlloca) && sources(it).is_none();
        if routines.iter().any(|routine| routine.instructions().into_iter().any(is_untraced)) {
            continue;
        }
        let pointees = Pointees::find(module, routines);
        for &routine in routines {
            let pointers = routine.parameters().into_iter().filter(|&it| may_be_private(it) && it.is_used());
            let describe = |it| Some(Pointer { parameter: it, places: pointees.of(it)?, usage: Usage::of(module, it) });
            let Some(pointers) = pointers.map(describe).collect::<Option<Vec<_>>>() else { continue };
            let mut room = MOST_BYTES;
            for pointer in &pointers {
                let Some(usage) = &pointer.usage else { continue };
                let bytes = usage.range.end - usage.range.start;
                let mut others = pointers.iter().filter(|other| other.parameter != pointer.parameter);
                let is_safe = pointer.stays_in_variables(module, usage) && !others.any(|it| pointer.may_clash(it));
                if is_safe && bytes <= room && usage.bytes_moved > bytes * if usage.writes { 2 } else { 1 } {
                    room -= bytes;
                    copy(routine, pointer, usage);
                }
            }
        }
    }
    Ok(())
}

struct Pointer {
    parameter: Value,
    places: Vec<Pointee>,
    usage: Option<Usage>,
}

/// What a routine does with a pointer, if that is only to load and store at constant offsets.
struct Usage {
    range: Range<i64>,
    writes: bool,
    bytes_moved: i64,
}

impl Usage {
    fn of(module: Module, parameter: Value) -> Option<Self> {
        let (mut start, mut end, mut writes, mut bytes_moved) = (i64::MAX, 0, false, 0);
        let mut waiting = vec![(parameter, 0i64)];
        while let Some((pointer, offset)) = waiting.pop() {
            for user in pointer.users() {
                match user.opcode()? {
                    LLVMAddrSpaceCast => waiting.push((user, offset)),
                    LLVMGetElementPtr => {
                        let (added, terms) = module.decompose_address(user);
                        let offset =
                            offset.checked_add(added).filter(|it| terms.is_empty() && (0..1 << 24).contains(it));
                        waiting.push((user, offset?));
                    }
                    LLVMStore if user.operand(0) == pointer => return None,
                    LLVMLoad | LLVMStore if !user.is_volatile() => {
                        let bytes = module.stored_size(user.accessed_type()) as i64;
                        (start, end) = (start.min(offset), end.max(offset + bytes));
                        writes |= user.is(LLVMStore);
                        bytes_moved += bytes;
                    }
                    _ => return None,
                }
            }
        }
        (start < end).then_some(Self { range: start..end, writes, bytes_moved })
    }
}

impl Pointer {
    /// The routine may not reach all of the range in each call, but the copy does.
    fn stays_in_variables(&self, module: Module, usage: &Usage) -> bool {
        self.places.iter().all(|&(object, offset)| {
            let size = || module.size_of(object.allocated_type()) as i64;
            object.is(LLVMAlloca) && offset.is_some_and(|it| it >= 0 && it <= size() - usage.range.end)
        })
    }

    fn may_clash(&self, other: &Self) -> bool {
        let range = |pointer: &Self, offset: Option<i64>| match (&pointer.usage, offset) {
            (Some(usage), Some(offset)) => {
                offset.saturating_add(usage.range.start)..offset.saturating_add(usage.range.end)
            }
            _ => i64::MIN..i64::MAX,
        };
        let overlaps = |&(object, offset): &Pointee| {
            let own = range(self, offset);
            let same = other.places.iter().filter(|place| place.0 == object);
            same.map(|place| range(other, place.1)).any(|it| it.start < own.end && own.start < it.end)
        };
        let may_write = |pointer: &Self| pointer.usage.as_ref().is_none_or(|usage| usage.writes);
        (may_write(self) || may_write(other)) && self.places.iter().any(overlaps)
    }
}

fn copy(routine: Function, pointer: &Pointer, usage: &Usage) {
    let (parameter, Range { start, end }) = (pointer.parameter, usage.range.clone());
    let low_bits = pointer.places.iter().map(|&(object, offset)| object.alignment() | offset.unwrap_or(1) as u32);
    let alignment = 1 << low_bits.fold(16 | start as u32, |all, bits| all | bits).trailing_zeros();
    let transfer = |before: Value, to: Value, from: Value| {
        let build = Builder::before(before);
        let [to, from] = [to, from].map(|base| {
            build.offset(build.cast(LLVMAddrSpaceCast, base, Type::pointer(Space::Private)), Value::u32(start as u32))
        });
        build.copy_memory(to, from, (end - start) as u64, alignment);
    };
    let (first, words) = (routine.entry().start(), Type::int(32).array((end as u64).div_ceil(4)));
    let build = Builder::before(first);
    let variable = build.alloca(words).aligned(16);
    parameter.replace_uses(build.cast(LLVMAddrSpaceCast, variable, parameter.ty()));

    // A pointer that chooses among variables would keep them all in memory, so the callers copy too.
    let mut outer = parameter;
    if pointer.places.len() > 1 {
        let index = routine.parameters().iter().position(|&it| it == parameter).expect("a parameter");
        outer = build.module().add_global(&passed_variable(routine.name(), index), words, Space::Private).0.aligned(16);
        for call in routine.calls() {
            let argument = call.operand(index as u32);
            call.set_operand(index as u32, build.cast(LLVMAddrSpaceCast, outer, parameter.ty()));
            transfer(call, outer, argument);
            if usage.writes {
                transfer(call.following(), argument, outer);
            }
        }
    }
    transfer(first, variable, outer);
    for last in routine.blocks().into_iter().map(|block| block.terminator()) {
        if usage.writes && last.is(LLVMRet) {
            transfer(last, outer, variable);
        }
    }
}
