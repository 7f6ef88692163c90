//! Gives sub-groups of 32 to a kernel with `volatile` local memory, on a device that has them but usually runs narrower
//! ones. Such a kernel is likely to leave out the barriers among 32 work-items, as x264's sums do.
//!
//! Needs: address spaces inferred.
//! Leaves: the IR as it is, and the size recorded for kernels that neither use sub-groups nor require a size.

use crate::analysis::grouping::uses_sub_groups;
use crate::error::Result;
use crate::llvm::{Function, Space, Value};
use crate::program::{Entry, Program};

const WARP: u32 = 32;

pub fn run(program: &mut Program) -> Result<()> {
    if program.device.sub_group_size >= WARP || !program.device.sub_group_sizes().contains(&WARP) {
        return Ok(());
    }
    let kernel_of = |entry: &Entry| entry.routine_of.unwrap_or(entry.function);
    let kernels_that = |test: fn(Function) -> bool| {
        Vec::from_iter(program.entries.iter().filter(|entry| test(entry.function)).map(kernel_of))
    };
    let [exchanging, aware] = [has_volatile_local, uses_sub_groups].map(kernels_that);
    for entry in &mut program.entries {
        if exchanging.contains(&kernel_of(entry)) && !aware.contains(&kernel_of(entry)) {
            entry.kernel.code.required_sub_group_size.get_or_insert(WARP);
        }
    }
    Ok(())
}

fn has_volatile_local(function: Function) -> bool {
    let is_local = |access: &Value| access.address().is_some_and(|it| it.ty().space() == Some(Space::Local));
    function.instructions().into_iter().filter(is_local).any(|access| access.is_volatile() && !access.is_atomic())
}
