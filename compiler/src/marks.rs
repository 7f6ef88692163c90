//! The names by which one pass leaves word for a later one in the IR.

/// On a module that was built with `-cl-fp32-correctly-rounded-divide-sqrt`. Stored programs hold this name.
pub const EXACT_DIVIDE_MARK: &str = "scoria.exact_divide";

/// On a module whose loops get no more than one turn in one. The shim reads it too.
pub const UNROLLS_LITTLE_MARK: &str = "scoria.unrolls_little";

/// On a division or square root that must be correctly rounded.
pub const EXACT: &str = "scoria.exact";

/// On the `select` that guards a division. Its last operand is the divisor as it was written.
pub const GUARD: &str = "scoria.guard";

/// On a load that is `volatile` only while calls are inlined.
pub const HELD: &str = "scoria.held";

/// On a load of memory that nothing writes while the kernel runs.
pub const READ_ONLY: &str = "scoria.read_only";

/// On the last branch of a loop whose private arrays would stay in memory if it were unrolled. The shim reads it.
pub const FREES_NO_ARRAY: &str = "scoria.frees_no_array";

/// On the last branch of a loop that is unrolled wholly or not at all. The shim reads it.
pub const PAST_BUDGET: &str = "scoria.past_budget";

/// The variable that holds PTX's carry flag, until each kernel has its own.
pub const CARRY_FLAG: &str = "scoria.carry";

/// Starts the name of each of the program's own constants, and is followed by its offset in their segment, a dot
/// and the name that it had.
pub const OWN_CONSTANT: &str = "scoria.constant.";

/// The name of the variable through which a routine and its callers copy what a parameter points to.
pub fn passed_variable(routine: &str, parameter: usize) -> String {
    format!("scoria.passed.{parameter}.{routine}")
}
