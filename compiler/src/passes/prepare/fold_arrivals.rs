//! Tells the library where it may have the whole work-group meet, in a built-in that work-items call on their own.
//!
//! That takes a barrier, which all must reach, and some local memory, which the kernel must be able to spare. Only a
//! kernel's first block is sure to be reached by all without one of them waiting for another.
//!
//! Needs: everything inlined.
//! Leaves: no `__scoria_all_arrive`.

use scoria_interface::ArgumentKind;

use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::llvm::Space;
use crate::program::{Entry, Program};

pub fn run(program: &mut Program) -> Result<()> {
    let has_local_variables = program.module.globals().iter().any(|global| global.space() == Space::Local);
    let has_local_arguments =
        |entry: &Entry| entry.kernel.arguments.iter().any(|it| matches!(it.kind, ArgumentKind::Local { .. }));
    for call in Intrinsic::AllArrive.calls(program.module) {
        let entry = program.entries.iter().find(|entry| entry.function.entry() == call.block());
        let may_meet = !has_local_variables
            && entry.is_some_and(|entry| entry.routine_of.is_none() && !has_local_arguments(entry));
        call.replace(call.ty().constant(may_meet.into()));
    }
    Ok(())
}
