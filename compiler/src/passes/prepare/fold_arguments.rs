//! Makes constants of the integer arguments that have kept their values, such as sizes, strides and flags. Loops over
//! them can then be unrolled, and branches on them go.
//!
//! Needs: rounding pinned.
//! Leaves: in a variant that folds values, no read of an argument whose value is known.

use scoria_interface::Parameter;

use crate::error::Result;
use crate::intrinsic::{Intrinsic, parameter_read_by};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    if !program.facts().is_some_and(|facts| facts.folds_values) {
        return Ok(());
    }
    for read in Intrinsic::Parameter.calls(program.module) {
        if let Some((Parameter::Argument(index), 0)) = parameter_read_by(read)
            && let Some(value) = program.argument_facts(index as usize).value
        {
            read.replace(read.ty().constant(value as i64));
        }
    }
    Ok(())
}
