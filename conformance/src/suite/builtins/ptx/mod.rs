//! Inline PTX. These also run on NVIDIA's own platform, which checks the models.

mod floats;
mod integers;
mod memory;
mod statements;
mod table;
mod warps;

use floats::{approximations, conversions, float_arithmetic, float_predicates};
use integers::{arithmetic, bit_fields, carries, logic_and_shifts, predicates, truth_tables};
use memory::*;
use statements::*;
use warps::{exchange_within_a_warp, lane_registers, shuffles, votes};

use crate::cl::Range;
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, require};

pub fn register(suite: &mut Suite) {
    add_tests!(suite, "builtins/ptx", [arithmetic, carries, logic_and_shifts, truth_tables, bit_fields, predicates]);
    add_tests!(suite, "builtins/ptx", [float_arithmetic, approximations, float_predicates, conversions]);
    add_tests!(suite, "builtins/ptx", [loads_and_stores, shared_memory_and_barriers, atomics, float_atomics]);
    add_tests!(suite, "builtins/ptx", [lane_registers, votes, shuffles, exchange_within_a_warp]);
    add_tests!(suite, "builtins/ptx", [moves, position_registers, registers_and_braces, empty_assembly]);
    add_tests!(suite, "builtins/ptx", [carry_crosses_statements_and_functions, immediates_come_from_callers]);
    add_tests!(suite, "builtins/ptx", [long_atomics, double_atomics, truth_table_known_at_run_time, other_constraints]);
    add_tests!(suite, "builtins/ptx", [lock_released_before_break, asm_is_still_a_name, refusals]);
}

fn require_ptx(s: &Session) -> Result {
    require(s.is_scoria() || s.device.platform()?.name().starts_with("NVIDIA"), "a platform that takes PTX")
}

/// Runs `body` in 256 work-items `i`, in groups of 64, and gives `out`, which starts as zeros.
fn run_with<T: bytemuck::Pod>(s: &Session, functions: &str, ty: &str, body: &str) -> Result<Vec<T>> {
    require_ptx(s)?;
    let source = format!("{functions}\nkernel void k(global {ty} *out) {{ uint i = get_global_id(0); {body} }}");
    let (kernel, out) = (s.kernel(&source, "")?, s.zeros::<T>(256)?);
    s.queue.run(&kernel, Range::groups(256, 64), &[&out])?;
    s.read(&out)
}

fn run<T: bytemuck::Pod>(s: &Session, ty: &str, body: &str) -> Result<Vec<T>> {
    run_with(s, "", ty, body)
}

/// Checks that `body` leaves `model(i)` in each `out[i]`.
fn check_with(s: &Session, functions: &str, body: &str, model: impl Fn(u32) -> u32) -> Result {
    compare(&run_with::<u32>(s, functions, "uint", body)?, &Vec::from_iter((0..256).map(model)))
}

fn check(s: &Session, body: &str, model: impl Fn(u32) -> u32) -> Result {
    check_with(s, "", body, model)
}
