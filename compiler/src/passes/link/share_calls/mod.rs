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

use choice::HUGE_KERNEL;
use rustc_hash::FxHashMap;

use crate::analysis::calls::callers_first;
use crate::analysis::sizes::Sizes;
use crate::error::Result;
use crate::llvm::Function;
use crate::program::{Entry, Program};
use crate::rewrite::inlining::{CLEAN_UP, inline_some};

/// A function with no more instructions than this, inlined and not yet simplified, is never shared.
const SMALL_FUNCTION: u64 = 200;
/// No function of the library has more.
const BUILT_IN: u64 = 10_000;
/// A kernel that seems up to so many times too large is inlined on trial.
const MOST_FOLDING: f64 = 5.0;

pub fn run(program: &mut Program) -> Result<()> {
    let (module, mut sizes) = (program.module, Sizes::default());
    let has_cold = module.definitions().into_iter().any(is_cold);
    let mut large = Vec::new();
    for (index, entry) in program.entries.iter().enumerate() {
        let size = sizes.of(entry.function)?;
        if has_cold || size > program.device.tuning.inlined_instructions.into() {
            let budget = budget(program, entry.function);
            large.extend((has_cold || size as f64 > budget).then_some((index, budget)));
        }
    }
    if large.is_empty() {
        return Ok(());
    }
    let roots: Vec<_> = large.iter().map(|&(index, _)| program.entries[index].function).collect();
    let mut size_of = FxHashMap::default();
    for function in roots.iter().flat_map(|&root| callers_first(root)) {
        size_of.insert(function, sizes.of(function)?);
    }
    let is_helper = |function: Function| {
        let size = size_of[&function];
        (size <= SMALL_FUNCTION && !is_cold(function)) || (size <= BUILT_IN && copies::hides_constant(function))
    };
    // Sizes say little until the helpers are inlined and the variables are in registers.
    inline_some(program, &roots, CLEAN_UP, &is_helper);
    for (index, budget) in large {
        divide(program, index, budget);
    }
    module.run_passes("globaldce");
    Ok(())
}

/// The size past which a kernel shares functions.
///
/// The general code should start soon, and a kernel that runs for long gets a variant, which should be fast. But where
/// there is floating point, the two are sure to give the same bits only if they are inlined alike. Bounds
/// cannot be checked through a routine's parameter.
fn budget(program: &Program, root: Function) -> f64 {
    let has_floats = |function: Function| function.instructions().iter().any(|it| it.ty().is_float());
    if program.facts().is_some() || program.device.check_bounds || callers_first(root).into_iter().any(has_floats) {
        return HUGE_KERNEL;
    }
    program.device.tuning.inlined_instructions.into()
}

fn divide(program: &mut Program, index: usize, budget: f64) {
    let root = program.entries[index].function;
    copies::make_own(root);
    let routines = choice::choose(root, budget, program.device.tuning.inlined_instructions.into());
    if routines.is_empty() {
        return;
    }
    // Much may fold away once the arguments are known, which only inlining shows.
    if choice::inlined_size(root) <= MOST_FOLDING * budget && !routines.iter().copied().any(is_cold) {
        let whole = root.copy();
        copies::make_own(whole);
        inline_some(program, &[whole], CLEAN_UP, &|_| true);
        whole.run_passes(&["sccp,simplifycfg,adce"]);
        if choice::inlined_size(whole) <= budget {
            let name = root.name().to_owned();
            root.erase();
            whole.0.set_name(&name);
            program.entries[index].function = whole;
            return;
        }
        whole.erase();
    }
    for function in routines {
        function.0.set_name(&format!("{}.{}", root.name(), function.name()));
        function.0.make_external();
        function.add_attributes(Entry::ATTRIBUTES);
        // Any call may overwrite the frame of another routine, so none can promise to leave memory alone.
        for attribute in ["cold", "minsize", "optsize", "memory", "speculatable"] {
            function.remove_attribute(Function::ITSELF, attribute);
            for call in function.calls() {
                call.remove_call_attribute(Function::ITSELF, attribute);
            }
        }
        let kernel = program.entries[index].kernel.clone();
        program.entries.push(Entry { routine_of: Some(root), ..Entry::new(function, kernel) });
    }
}

fn is_cold(function: Function) -> bool {
    function.has_attribute("cold")
}
