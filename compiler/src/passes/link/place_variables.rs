//! Lays out the program's variables and constants in their segments. That is done before anything is dropped, so that
//! each kernel and variant finds them at the same offsets, though it is compiled alone.
//!
//! Needs: only entries visible outside the module.
//! Leaves: variables placed, constants named by their offsets, and nothing else that the entries cannot reach.

use scoria_interface::SegmentId;

use crate::error::Result;
use crate::llvm::{Global, Space};
use crate::marks::OWN_CONSTANT;
use crate::program::Program;
use crate::rewrite::segments::place;

/// LLVM may raise a constant's alignment in one kernel alone. No access needs more than this.
const WIDEST_ACCESS: u32 = 16;

pub fn run(program: &mut Program) -> Result<()> {
    let is_variable = |global: &Global| global.space() == Space::Global && global.initialiser().is_some();
    let variables = program.module.globals().into_iter().filter(is_variable).collect();
    program.output.variables = place(program, variables, SegmentId::Variables)?;
    // LLVM neither drops a mergeable global nor raises its alignment.
    for global in program.layout.keys() {
        global.0.make_mergeable();
    }
    let is_left = |global: &Global| global.initialiser().is_some() && !program.layout.contains_key(global);
    let mut constants: Vec<_> = program.module.globals().into_iter().filter(is_left).collect();
    for global in &constants {
        global.0.make_internal();
    }
    constants.retain(|global| global.space() != Space::Local);
    for global in &constants {
        global.0.aligned(global.0.alignment().max(WIDEST_ACCESS));
    }
    program.output.constants = place(program, constants.clone(), SegmentId::Constants)?;
    // LLVM may yet drop a constant, so its name must carry its place.
    for global in constants {
        let (_, offset) = program.layout.remove(&global).expect("it has been placed");
        global.0.set_name(&format!("{OWN_CONSTANT}{offset}.{}", global.0.name()));
    }
    program.module.run_passes("globaldce");
    Ok(())
}
