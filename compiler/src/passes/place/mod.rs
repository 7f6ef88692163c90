//! Gives every variable, parameter and block its place in the shader.

pub mod add_stand_in;
pub mod find_effects;
pub mod find_grouping;
pub mod narrow_offsets;
pub mod place_constants;
pub mod place_local;
pub mod place_parameters;
pub mod structure;
pub mod widen_accesses;
