//! Records whether each kernel uses sub-groups, and whether it can tell how its work-items are grouped. A variant
//! may get a size for sub-groups that it does not use.
//!
//! Needs: parameters placed, and no generic accesses.
//! Leaves: the IR as it is.

use crate::analysis::grouping::{sees_groups, uses_sub_groups};
use crate::error::Result;
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    let tried_size = program.facts().and_then(|facts| facts.sub_group_size);
    for entry in &mut program.entries {
        let code = &mut entry.kernel.code;
        code.uses_sub_groups = uses_sub_groups(entry.function);
        if !code.uses_sub_groups {
            code.required_sub_group_size = code.required_sub_group_size.or(tried_size);
        }
        code.sees_groups = sees_groups(entry.function, code);
    }
    Ok(())
}
