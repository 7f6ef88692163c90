//! Keeps a large kernel in proportion to its source. The functions whose copies would cost most become *routines*:
//! they are not inlined, the passes take each as an entry of its own, and `merge_routines` puts one copy of each into
//! the kernel.
//!
//! A call costs some tens of instructions, and what it points to stays in memory, so other kernels are left alone.
//!
//! Needs: built-ins linked. Recursion and calls through pointers are refused.
//! Leaves: an entry for each routine, which only one kernel reaches.

mod choice;
mod copies;

use rustc_hash::FxHashSet;

use crate::analysis::calls::callers_first;
use crate::analysis::sizes::Sizes;
use crate::error::Result;
use crate::llvm::Function;
use crate::program::{Entry, Program};
use crate::rewrite::inlining::{CLEAN_UP, inline_some};

/// A function with no more instructions than this, inlined and not yet simplified, is never shared.
const SMALL_FUNCTION: u64 = 200;

pub fn run(program: &mut Program) -> Result<()> {
    let (module, mut sizes) = (program.module, Sizes::default());
    let budget = choice::knob("CALLS_BUDGET", program.device.tuning.inlined_instructions.into()) as u64;
    let has_cold = module.definitions().into_iter().any(is_cold);
    let mut large = Vec::new();
    for entry in &program.entries {
        if sizes.of(entry.function)? > budget || has_cold {
            large.push(entry.function);
        }
    }
    if large.is_empty() {
        return Ok(());
    }
    let mut small = FxHashSet::default();
    for function in large.iter().flat_map(|&root| callers_first(root)) {
        if sizes.of(function)? <= SMALL_FUNCTION && !is_cold(function) {
            small.insert(function);
        }
    }
    // Sizes say little until the helpers are inlined and the variables are in registers.
    inline_some(program, &large, CLEAN_UP, &|function| small.contains(&function));

    for index in 0..program.entries.len() {
        let root = program.entries[index].function;
        if !large.contains(&root) {
            continue;
        }
        let kernel = program.entries[index].kernel.clone();
        copies::make_own(root);
        for function in choice::choose(root, budget) {
            function.0.set_name(&format!("{}.{}", root.name(), function.name()));
            function.0.make_external();
            function.add_attributes(Entry::ATTRIBUTES);
            for attribute in ["cold", "minsize", "optsize"] {
                function.remove_attribute(Function::ITSELF, attribute);
            }
            program.entries.push(Entry { routine_of: Some(root), ..Entry::new(function, kernel.clone()) });
        }
    }
    module.run_passes("globaldce");
    Ok(())
}

fn is_cold(function: Function) -> bool {
    function.has_attribute("cold")
}
