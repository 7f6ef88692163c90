//! Inlines functions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::calls::defined_callee;
use crate::intrinsic::Intrinsic;
use crate::llvm::Function;
use crate::program::Program;

/// What brings the program's own functions down to their true size.
pub const CLEAN_UP: &str = "sroa,early-cse,simplifycfg,instsimplify";

/// Inlines all but routines, running the function passes `clean_up` on each function before it is copied, and on the
/// entries.
pub fn inline_all(program: &Program, clean_up: &str) {
    let entries: Vec<_> = program.entries.iter().map(|entry| entry.function).collect();
    let kept: FxHashSet<_> = entries.iter().copied().collect();
    inline_some(program, &entries, clean_up, &|function| !kept.contains(&function));
}

/// The same for the functions that are wanted, in all that `roots` reach.
pub fn inline_some(program: &Program, roots: &[Function], clean_up: &str, is_wanted: &dyn Fn(Function) -> bool) {
    for function in program.module.functions() {
        if let Some(intrinsic) = Intrinsic::of(function) {
            intrinsic.describe(function);
        } else if !function.is_defined() || program.is_entry(function) || roots.contains(&function) {
            continue;
        } else {
            function.0.make_internal();
            function.remove_attribute(Function::ITSELF, "minsize");
            remove_constraints(function);
        }
        function.use_c_convention();
        for call in function.calls() {
            call.use_c_convention();
            call.remove_call_attribute(Function::ITSELF, "noinline");
            call.remove_call_attribute(Function::ITSELF, "convergent");
        }
    }
    let mut inliner = Inliner { clean_up, is_wanted, done: FxHashMap::default() };
    for &root in roots {
        inliner.inline_into(root);
    }
    program.module.run_passes("globaldce");
}

struct Inliner<'a> {
    clean_up: &'a str,
    is_wanted: &'a dyn Fn(Function) -> bool,
    /// Each with whether it is wanted.
    done: FxHashMap<Function, bool>,
}

impl Inliner<'_> {
    /// LLVM's inliner takes a block's calls first to last, and moves the rest of the block for each.
    fn inline_into(&mut self, function: Function) {
        if self.done.contains_key(&function) {
            return;
        }
        self.done.insert(function, false);
        let instructions = function.instructions().into_iter().rev();
        let calls: Vec<_> = instructions.filter_map(|call| Some((call, defined_callee(call)?))).collect();
        // Such as clang puts around each kernel. Its only caller will clean up for it.
        let is_wrapper = calls.len() == 1 && function.blocks().len() == 1 && function.0.users().len() == 1;
        for (call, callee) in calls {
            self.inline_into(callee);
            if self.done[&callee] && call.inline_call() && !callee.0.is_used() {
                self.done.remove(&callee);
                callee.erase();
            }
        }
        if !is_wrapper || !(self.is_wanted)(function) {
            function.run_passes(&[self.clean_up]);
        }
        self.done.insert(function, (self.is_wanted)(function));
    }
}

/// Makes the next run of LLVM's inliner take every call of this function.
pub fn demand_inlining(function: Function) {
    function.remove_attribute(Function::ITSELF, "noinline");
    function.add_attributes(&["alwaysinline"]);
    remove_constraints(function);
}

fn remove_constraints(function: Function) {
    function.remove_attribute(Function::ITSELF, "optnone");
    // To LLVM, `restrict` also means that no barrier lets another work-item's write be seen.
    for parameter in 1..=function.parameters().len() as u32 {
        function.remove_attribute(parameter, "noalias");
    }
}
