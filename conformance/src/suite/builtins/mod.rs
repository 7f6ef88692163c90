//! The built-in functions of OpenCL C, against models on the host.

pub mod accuracy;
mod atomics;
mod blocks;
mod conversions;
mod evaluate;
mod groups;
mod integers;
mod maths;
mod ptx;
mod quad;
mod types;
mod vectors;

use super::Suite;

pub fn register(suite: &mut Suite) {
    accuracy::register(suite);
    atomics::register(suite);
    blocks::register(suite);
    conversions::register(suite);
    groups::register(suite);
    integers::register(suite);
    ptx::register(suite);
    vectors::register(suite);
}
