//! Brings out constants and alignments.
//!
//! Needs: the fences of `keep_order` in place.
//! Leaves: instructions in LLVM's usual forms, and loops neither rotated nor unrolled.

use crate::error::Result;
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    for function in program.module.definitions() {
        function.compact();
        function.run_passes(&["early-cse,instcombine,simplifycfg"]);
    }
    Ok(())
}
