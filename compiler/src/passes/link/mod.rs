//! From the program as it was written to one function for each kernel.

pub mod copy_pointees;
pub mod fit_routines;
pub mod flush_denormals;
pub mod guard_division;
pub mod hold_loads;
pub mod inline;
pub mod keep_exits;
pub mod link_library;
pub mod loop_tail_calls;
pub mod lower_printf;
pub mod lower_ptx;
pub mod place_variables;
pub mod share_calls;
pub mod wrap_kernels;
