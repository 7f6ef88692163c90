//! The OpenCL C built-in functions, as LLVM bitcode for `spir64-unknown-unknown`.
//!
//! The bitcode is cut into small shards, so that a program pays only for what it calls. Every definition is
//! `linkonce_odr` or internal, and may call built-ins of other shards: link until no declaration is left.

pub mod contract;
mod sharding;

use std::cmp::Ordering;

pub use sharding::{SHARD_COUNT, base_name, shard_of};

/// The built-ins that clang does not declare. Every program includes this after `opencl-c-base.h`.
pub const DECLARATIONS: &str = include_str!("../source/declarations.h");

/// More of those, for the few programs that call them. Each has one of [`RARE_STEMS`] in its name.
pub const RARE_DECLARATIONS: &str = include_str!("../source/rare_declarations.h");
pub const RARE_STEMS: [&str; 3] = ["intel_sub_group_", "work_group_reduce_", "work_group_scan_"];

static SHARDS: [&[u8]; SHARD_COUNT] = include!(concat!(env!("OUT_DIR"), "/shards.rs"));

/// The bitcode of the shard that [`shard_of`] named.
pub fn shard(index: usize) -> &'static [u8] {
    SHARDS[index]
}

/// One to a line, in sorted order.
static SYMBOLS: &str = include_str!(concat!(env!("OUT_DIR"), "/symbols.txt"));

/// Every function that the library defines, in sorted order.
pub fn symbols() -> impl Iterator<Item = &'static str> {
    SYMBOLS.lines()
}

/// Whether the library defines this function. No shard is opened to find out.
pub fn defines(symbol: &str) -> bool {
    let mut lines = SYMBOLS;
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].rfind('\n').map_or(0, |end| end + 1);
        let (middle, later) = lines[start..].split_once('\n').unwrap_or((&lines[start..], ""));
        match symbol.cmp(middle) {
            Ordering::Less => lines = &lines[..start],
            Ordering::Equal => return true,
            Ordering::Greater => lines = later,
        }
    }
    false
}
