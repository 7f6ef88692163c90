//! Inlines functions.

use rustc_hash::FxHashSet;

use crate::intrinsic::Intrinsic;
use crate::llvm::Function;
use crate::program::Program;

/// Inlines, running the function passes `clean_up` on each function before it is copied, and on the entries.
pub fn inline_all(program: &Program, clean_up: &str) {
    for function in program.module.functions() {
        if let Some(intrinsic) = Intrinsic::of(function) {
            intrinsic.describe(function);
        } else if !function.is_defined() || program.is_entry(function) {
            continue;
        } else {
            function.0.make_internal();
            function.remove_attribute(Function::ITSELF, "minsize");
            demand_inlining(function);
        }
        function.use_c_convention();
        for call in function.calls() {
            call.use_c_convention();
            call.remove_call_attribute(Function::ITSELF, "noinline");
            call.remove_call_attribute(Function::ITSELF, "convergent");
        }
    }
    let mut done = FxHashSet::default();
    for entry in &program.entries {
        inline_into(entry.function, clean_up, &mut done);
    }
    program.module.run_passes("globaldce");
}

/// LLVM's inliner takes a block's calls first to last, and moves the rest of the block for each.
fn inline_into(function: Function, clean_up: &str, done: &mut FxHashSet<Function>) {
    if !done.insert(function) {
        return;
    }
    for call in function.instructions().into_iter().rev() {
        if let Some(callee) = call.callee().filter(|callee| callee.is_defined()) {
            inline_into(callee, clean_up, done);
            if call.inline_call() && !callee.0.is_used() {
                done.remove(&callee);
                callee.erase();
            }
        }
    }
    function.run_passes(&[clean_up]);
}

/// Makes the next run of LLVM's inliner take every call of this function.
pub fn demand_inlining(function: Function) {
    function.remove_attribute(Function::ITSELF, "noinline");
    function.remove_attribute(Function::ITSELF, "optnone");
    function.add_attributes(&["alwaysinline"]);
    // To LLVM, `restrict` also means that no barrier lets another work-item's write be seen.
    for parameter in 1..=function.parameters().len() as u32 {
        function.remove_attribute(parameter, "noalias");
    }
}
