//! Translates what `lower_ptx` had to leave until after inlining: the carry flag and `lop3`.
//!
//! Needs: everything inlined.
//! Leaves: no `scoria.truth_table`, and no global for the carry.

mod carry;
mod truth_table;

use crate::error::Result;
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    carry::place(program.module);
    truth_table::expand(program.module);
    Ok(())
}
