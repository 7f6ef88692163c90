//! Records which memory each kernel may read and write, from which the driver plans its barriers.
//!
//! Needs: no generic accesses or copies, and globals and parameters not placed yet.

use scoria_interface::{Effects, Parameter, Usage};

use super::lower_work_items::image_argument;
use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Opcode, Space};
use crate::origins::{Origin, Origins};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    for entry in &mut program.entries {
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
        entry.kernel.code.effects = effects;
    }
    Ok(())
}
