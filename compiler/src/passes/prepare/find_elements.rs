//! Records whether each kernel is element-wise, so that the driver can tell which launches may be fused.
//!
//! Needs: rounding pinned, and nothing that depends on a variant's facts.
//! Leaves: the IR as it is.

use crate::analysis::elements;
use crate::error::Result;
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    // Each launch reports its own faults.
    if program.device.check_bounds {
        return Ok(());
    }
    for entry in &mut program.entries {
        let found = elements::find(program.module, entry.function, &entry.kernel);
        entry.kernel.code.element_wise = found.map(|elements| elements.pattern);
    }
    Ok(())
}
