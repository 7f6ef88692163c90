//! Settles what must hold whatever the optimiser does, and tells it what a variant knows.

pub mod assume_alignments;
pub mod check_bounds;
pub mod find_elements;
pub mod finish_ptx;
pub mod fold_arguments;
pub mod fold_arrivals;
pub mod fold_denormal_tests;
pub mod fold_divisors;
pub mod fold_formats;
pub mod fuse;
pub mod guard_broadcasts;
pub mod infer_spaces;
pub mod invert_divisors;
pub mod join_sub_groups;
pub mod keep_multiply_adds;
pub mod keep_order;
pub mod lower_synchronisation;
pub mod lower_work_items;
pub mod pin_rounding;
pub mod release_loads;
pub mod take_turns;
pub mod widen_sub_groups;
