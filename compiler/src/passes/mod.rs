//! The passes, one to a file. `pipeline.rs` has their order.

pub mod check_bounds;
pub mod coarsen;
pub mod expand_atomics;
pub mod find_effects;
pub mod fold_arrivals;
pub mod fold_divisors;
pub mod fold_queries;
pub mod guard_division;
pub mod inline;
pub mod link_library;
pub mod lower_copies;
pub mod lower_division;
pub mod lower_generic;
pub mod lower_integers;
pub mod lower_maths;
pub mod lower_printf;
pub mod lower_synchronisation;
pub mod lower_work_items;
pub mod mark_aliases;
pub mod optimise;
pub mod place_local;
pub mod place_parameters;
pub mod segments;
pub mod separate_offsets;
pub mod structure;
pub mod wrap_kernels;
