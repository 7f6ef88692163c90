//! Records which memory each kernel may read and write, from which the driver plans its barriers, and marks
//! the loads of memory that nothing writes while the kernel runs.
//!
//! Needs: no generic accesses or copies, and globals and parameters not placed yet.
//! Leaves: each kernel's effects recorded, and `scoria.read_only` on those loads.

use std::collections::BTreeMap;

use scoria_interface::{Effects, Parameter, Sum, Usage};

use crate::analysis::origins::{Origin, Origins};
use crate::error::Result;
use crate::intrinsic::{Intrinsic, image_argument};
use crate::llvm::{AtomicOp, Function, Opcode, Space, Value};
use crate::marks::READ_ONLY;
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    let apart: Vec<_> = program.entries.iter().map(|entry| program.separate_arguments(entry)).collect();
    for (entry, apart) in program.entries.iter_mut().zip(apart) {
        let arguments = vec![Usage::default(); entry.kernel.arguments.len()];
        let mut effects = Effects { arguments, ..Effects::default() };
        let origins = Origins::trace(entry.function);
        for instruction in entry.function.instructions() {
            match Intrinsic::called_by(instruction) {
                Some(Intrinsic::ImageWrite) => effects.arguments[image_argument(instruction)? as usize].writes = true,
                Some(Intrinsic::ImageRead | Intrinsic::ImageSample) => {
                    effects.arguments[image_argument(instruction)? as usize].reads = true;
                }
                _ => {}
            }
            let Some(address) = instruction.address() else { continue };
            entry.kernel.code.uses_atomics |= instruction.is_atomic();
            entry.kernel.code.uses_volatile |= instruction.is_volatile();
            if matches!(address.ty().space(), Some(Space::Local | Space::Private)) {
                continue;
            }
            for origin in origins.of(address) {
                let usage = match origin {
                    Origin::Parameter(Parameter::Argument(index)) => &mut effects.arguments[index as usize],
                    Origin::Global(global) if global.space() == Space::Global => &mut effects.variables,
                    Origin::Unknown => &mut effects.untraced,
                    _ => continue,
                };
                usage.reads |= !instruction.is(Opcode::LLVMStore);
                usage.writes |= !instruction.is(Opcode::LLVMLoad);
            }
        }
        effects.sums = sums(entry.function, &origins);
        mark_read_only(entry.function, &origins, &effects, &apart);
        entry.kernel.code.effects = effects;
    }
    Ok(())
}

fn sums(function: Function, origins: &Origins) -> Vec<Sum> {
    let mut widths = BTreeMap::new();
    for access in function.instructions() {
        let Some(address) = access.address() else { continue };
        let is_sum = access.is(Opcode::LLVMAtomicRMW)
            && matches!(access.atomic_op(), AtomicOp::LLVMAtomicRMWBinOpAdd | AtomicOp::LLVMAtomicRMWBinOpSub)
            && !access.is_used();
        let bits = is_sum.then(|| access.ty().bits()).filter(|bits| matches!(bits, 32 | 64));
        for origin in origins.of(address) {
            if let Origin::Parameter(Parameter::Argument(index)) = origin {
                widths.entry(index).and_modify(|known| *known = bits.filter(|_| *known == bits)).or_insert(bits);
            }
        }
    }
    widths.into_iter().filter_map(|(argument, bits)| Some(Sum { argument, bits: bits? })).collect()
}

fn mark_read_only(function: Function, origins: &Origins, effects: &Effects, apart: &[u32]) {
    let is_unwritten = |origin| match origin {
        Origin::Parameter(Parameter::Argument(index)) => {
            apart.contains(&index) && !effects.arguments[index as usize].writes && !effects.untraced.writes
        }
        _ => false,
    };
    for load in function.instructions() {
        if load.is(Opcode::LLVMLoad) && !load.is_volatile() && !load.is_atomic() {
            let (address, space) = (load.operand(0), load.operand(0).ty().space());
            if space == Some(Space::Constant)
                || (space == Some(Space::Global) && origins.of(address).into_iter().all(is_unwritten))
            {
                load.set_metadata(READ_ONLY, Value::metadata_node(&[]));
            }
        }
    }
}
