//! Tells LLVM which low bits a variant knows to be zero in its buffers' addresses and its integer arguments.
//!
//! Needs: rounding pinned, since this can make values constant.
//! Leaves: an alignment on each read of a buffer's address, and a mask on each read of an integer.

use scoria_interface::{ArgumentKind, Parameter};

use crate::error::Result;
use crate::intrinsic::{Intrinsic, parameter_read_by};
use crate::llvm::{Builder, Function};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    let (Some(_), [entry, ..]) = (program.facts(), &program.entries[..]) else { return Ok(()) };
    for read in Intrinsic::Parameter.calls(program.module) {
        let Some((Parameter::Argument(index), 0)) = parameter_read_by(read) else { continue };
        let alignment = 1u32 << program.argument_facts(index as usize).zeros;
        match entry.kernel.arguments[index as usize].kind {
            ArgumentKind::Buffer(_) => read.add_call_attribute(Function::RESULT, "align", alignment.into()),
            ArgumentKind::Value { integer: true, size: ..=8 } => {
                let build = Builder::before(read);
                read.replace(build.and(build.copy(read), read.ty().constant(-i64::from(alignment))));
            }
            _ => {}
        }
    }
    Ok(())
}
