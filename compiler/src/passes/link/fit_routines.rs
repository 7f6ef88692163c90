//! Tells each routine what inlining would have shown it: the arguments that are the same in all its calls, and where its
//! generic pointers point. Most programs hand the kernel's arguments down unchanged, and those need not be passed.
//!
//! The passes that keep work-items in step see one function at a time, so a routine that may reach memory through which
//! they exchange values also gets a fence at each end.
//!
//! Needs: everything inlined but routines.
//! Leaves: no parameter that is passed by value through a pointer.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::MemorySemantics;

use crate::address::BIAS;
use crate::analysis::calls::callers_first;
use crate::analysis::origins::sources;
use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Function, Module, Ordering, Space, Type, Value};
use crate::marks::HELD;
use crate::memory_model::semantics;
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    for entry in program.entries.iter().filter(|entry| program.has_routines(entry)) {
        let functions = callers_first(entry.function);
        for &routine in &functions[1..] {
            for (parameter, index) in routine.parameters().into_iter().zip(0..) {
                fit(routine, parameter, index);
            }
        }
        fence(&functions);
    }
    Ok(())
}

fn fit(routine: Function, parameter: Value, index: u32) {
    let (build, calls) = (Builder::before(routine.entry().start()), routine.calls());
    let arguments: Vec<_> = calls.iter().map(|call| call.operand(index)).collect();
    if let Some(ty) = routine.by_value_type(index) {
        let (module, alignment) = (build.module(), routine.parameter_alignment(index).unwrap_or(1));
        let copy = build.alloca(ty).aligned(alignment.max(module.alignment_of(ty)));
        parameter.replace_uses(copy);
        build.copy_memory(copy, parameter, module.size_of(ty), alignment);
        routine.remove_attribute(index + 1, "byval");
        for call in calls {
            call.remove_call_attribute(index + 1, "byval");
        }
    } else if arguments.iter().all(|&argument| is_same_everywhere(build.module(), argument, arguments[0])) {
        parameter.replace_uses(work_out(&build, arguments[0]));
    } else if parameter.ty() == Type::pointer(Space::Generic)
        && let Some(space) = only_space(arguments)
    {
        let narrowed = build.cast(LLVMAddrSpaceCast, parameter, Type::pointer(space));
        parameter.replace_uses(build.cast(LLVMAddrSpaceCast, narrowed, parameter.ty()));
        narrowed.set_operand(0, parameter);
    }
}

/// Whether two values are equal, and follow from nothing but the launch and the work-item's ids.
fn is_same_everywhere(module: Module, a: Value, b: Value) -> bool {
    if a.is_constant() || !a.is_instruction() {
        return a.is_constant() && a == b;
    }
    if a.is(LLVMGetElementPtr) {
        let offset = |address| Some(module.decompose_address(address)).filter(|(_, terms)| terms.is_empty());
        return b.is(LLVMGetElementPtr)
            && offset(a).is_some_and(|it| Some(it) == offset(b))
            && is_same_everywhere(module, a.operand(0), b.operand(0));
    }
    let is_cast = matches!(a.opcode(), Some(LLVMTrunc | LLVMZExt | LLVMSExt | LLVMBitCast | LLVMAddrSpaceCast));
    (is_cast || matches!(Intrinsic::called_by(a), Some(Intrinsic::Parameter | Intrinsic::Item)))
        && (a.opcode(), a.ty(), a.callee()) == (b.opcode(), b.ty(), b.callee())
        && a.operands().zip(b.operands()).all(|(a, b)| is_same_everywhere(module, a, b))
}

fn work_out(build: &Builder, value: Value) -> Value {
    match value.opcode() {
        _ if value.is_constant() => value,
        Some(LLVMCall) => build.copy(value),
        Some(LLVMGetElementPtr) => {
            let (offset, _) = build.module().decompose_address(value);
            build.offset(work_out(build, value.operand(0)), Value::u64(offset as u64))
        }
        cast => build.cast(cast.expect("an instruction"), work_out(build, value.operand(0)), value.ty()),
    }
}

/// The space that all these generic pointers lead into, if there is one.
fn only_space(mut waiting: Vec<Value>) -> Option<Space> {
    let (mut seen, mut found) = (FxHashSet::default(), None);
    while let Some(pointer) = waiting.pop() {
        let space = pointer.ty().space()?;
        if space != Space::Generic {
            if *found.get_or_insert(space) != space {
                return None;
            }
        } else if seen.insert(pointer) {
            waiting.extend(sources(pointer)?);
        }
    }
    found
}

/// `functions` has the kernel's own first.
fn fence(functions: &[Function]) {
    let instructions = || functions.iter().flat_map(|function| function.instructions());
    let is_local = |pointer: Value| pointer.ty().space() == Some(Space::Local);
    let has_local = instructions().any(|instruction| instruction.operands().any(is_local));
    let mut storage_in = FxHashMap::default();
    for &routine in functions[1..].iter().rev() {
        let storage_of = |instruction: Value| {
            let mut storage = MemorySemantics::empty();
            let is_volatile = instruction.address().is_some() && instruction.is_volatile();
            for pointer in instruction.operands() {
                let space = pointer.ty().space();
                if space == Some(Space::Local) || (space == Some(Space::Generic) && has_local) {
                    storage |= MemorySemantics::WORKGROUP_MEMORY;
                }
                if matches!(space, Some(Space::Global | Space::Generic))
                    && is_volatile
                    && !instruction.has_metadata(HELD)
                {
                    storage |= MemorySemantics::UNIFORM_MEMORY;
                }
            }
            storage
        };
        storage_in.insert(routine, routine.instructions().into_iter().map(storage_of).collect::<MemorySemantics>());
    }
    for &routine in functions[1..].iter().filter(|routine| !storage_in[routine].is_empty()) {
        let semantics = semantics(Ordering::LLVMAtomicOrderingAcquireRelease, storage_in[&routine]);
        let returns = routine.blocks().into_iter().map(|block| block.terminator()).filter(|it| it.is(LLVMRet));
        for place in returns.chain([routine.entry().start()]) {
            let build = Builder::before(place);
            let any_local = build.cast(LLVMIntToPtr, Value::u64(BIAS), Type::pointer(Space::Local));
            Intrinsic::Order.call(&build, Type::void(), &[any_local, Value::u32(semantics.bits())]);
        }
    }
}
