//! Inlines every call into the entries, but those of routines, simplifying each function before its callers copy it.
//!
//! Vulkan drivers inline everything anyway. Doing it here makes frames static and images constant, and lets
//! address spaces be inferred.
//!
//! Needs: built-ins linked. Recursion and calls through pointers are refused.
//! Leaves: no function with a body but the entries.

use crate::analysis::sizes::Sizes;
use crate::error::{Error, Result};
use crate::program::Program;
use crate::rewrite::inlining::{CLEAN_UP, inline_all};

/// The most instructions that a kernel may have once everything is inlined, before any is optimised away.
const MAX_INSTRUCTIONS: u64 = 200_000_000;

pub fn run(program: &mut Program) -> Result<()> {
    let mut sizes = Sizes::apart_from(program.entries.iter().map(|entry| entry.function));
    for entry in &program.entries {
        if sizes.of(entry.function)? > MAX_INSTRUCTIONS {
            let name = &entry.kernel.name;
            let message = format!("kernel '{name}' is past the limit of {MAX_INSTRUCTIONS} instructions when inlined");
            return Err(Error::program(message));
        }
    }
    inline_all(program, CLEAN_UP);
    // A block's literal holds its function's address, but calls name the function itself.
    for function in program.module.definitions().into_iter().filter(|&function| !program.is_entry(function)) {
        function.0.replace_uses(function.0.ty().zero());
        function.erase();
    }
    Ok(())
}
