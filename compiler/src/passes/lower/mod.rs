//! Down to the operations that Vulkan has. Nothing from here on may bring back what was lowered.

pub mod dissolve_sub_groups;
pub mod expand_atomics;
pub mod find_dot_products;
pub mod hide_operands;
pub mod keep_roundings;
pub mod leave_divisions;
pub mod lower_conversions;
pub mod lower_division;
pub mod lower_generic;
pub mod lower_integers;
pub mod lower_maths;
pub mod merge_routines;
pub mod restore_operations;
pub mod split_rotations;
