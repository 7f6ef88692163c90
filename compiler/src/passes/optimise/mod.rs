//! Makes the code fast.

pub mod coarsen;
pub mod flatten_switches;
pub mod fold_queries;
pub mod keep_own_slots;
pub mod lower_copies;
pub mod mark_aliases;
pub mod merge_accesses;
#[expect(clippy::module_inception, reason = "a file is named after its pass")]
pub mod optimise;
pub mod select_elements;
pub mod separate_offsets;
pub mod simplify;
pub mod unroll_strides;
