//! LLVM's own passes, in an order made for kernels that are wholly inlined.
//!
//! None of them unswitches loops or jumps past a collective call, which would separate work-items that are to meet
//! there. None looks at global variables as a whole, because local ones change behind a barrier's call.
//!
//! Needs: everything inlined, rounding pinned, and the fences of `keep_order` in place.
//! Leaves: short loops unrolled, and any of LLVM's intrinsics.

use std::cmp::Reverse;

use scoria_interface::Unrolling;

use crate::analysis::graph::Graph;
use crate::analysis::indexing::{loops_that_free_no_array, most_selected_elements};
use crate::error::Result;
use crate::flow::Loop;
use crate::intrinsic::Intrinsic;
use crate::llvm::{Builder, Function, Module, Opcode, Type, Value};
use crate::marks::{FREES_NO_ARRAY, PAST_BUDGET, UNROLLS_LITTLE_MARK};
use crate::program::Program;

const LARGE_KERNEL_INSTRUCTIONS: usize = 12_000;
/// Some of LLVM's passes walk all blocks for each load, value or loop. Past these numbers they are left out.
const MANY_BLOCKS: usize = 1000;
const MANY_LOOPS: usize = 1000;
/// How many of a kernel's loops may get several turns in one.
const MOST_PARTLY_UNROLLED: usize = 48;
/// On a call that is there only to keep a loop from being rotated.
const UNROTATED: &str = "scoria.unrotated";

pub fn run(program: &mut Program) -> Result<()> {
    let unrolls_freely = program.device.tuning.unrolls_freely;
    let unrolling = program.facts().map(|facts| facts.unrolling).unwrap_or_default();
    // For the costs of unrolling, in `passes.cpp`.
    let marks: &[&str] = match (unrolling, program.device.tuning.unrolls_on_trial) {
        _ if !unrolls_freely => &[UNROLLS_LITTLE_MARK],
        (Unrolling::Less | Unrolling::Usual, true) => &[UNROLLS_LITTLE_MARK, "scoria.unrolls_innermost"],
        (Unrolling::Less, false) => &[UNROLLS_LITTLE_MARK],
        (Unrolling::Usual, false) | (Unrolling::More, true) => &[],
        (Unrolling::More, false) => &["scoria.unrolls_much"],
    };
    for mark in marks {
        program.module.set_mark(mark);
    }
    for entry in &program.entries {
        let is_divided = entry.routine_of.is_some() || program.has_routines(entry);
        limit_growth(entry.function, is_divided, unrolls_freely);
        optimise(program.module, entry.function, most_selected_elements(program.facts()));
    }
    Ok(())
}

fn optimise(module: Module, function: Function, most_selected: u64) {
    const FIRST: &str = "sroa,early-cse<memssa>,correlated-propagation,simplifycfg,reassociate";
    const VARIABLES: &str = "sroa,infer-address-spaces";
    const PROPAGATE: &str = "sccp,bdce,instcombine,correlated-propagation,adce,memcpyopt,dse";
    const LAST: &str = "early-cse,instcombine,simplifycfg";
    let merge_values = || if function.blocks().len() > MANY_BLOCKS { "early-cse<memssa>" } else { "gvn" };

    let graph = Graph::of(function);
    if !(1..=MANY_LOOPS).contains(&graph.loops.all.len()) {
        let passes = [FIRST, "simplifycfg,instcombine", VARIABLES, merge_values(), PROPAGATE, VARIABLES, LAST];
        return function.run_passes(&passes);
    }

    // LLVM does not rotate a loop whose header has a collective call.
    let huge = graph.loops.all.iter().filter(|it| it.blocks.len() > MANY_BLOCKS);
    let hold = |it: &Loop| Intrinsic::Join.call(&Builder::before(graph.blocks[it.header].start()), Type::void(), &[]);
    for held in huge.map(hold) {
        held.set_metadata(UNROTATED, Value::metadata_node(&[]));
    }
    function.run_passes(&[
        FIRST,
        "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm)",
        "simplifycfg,instcombine,loop-simplify",
    ]);
    for held in Intrinsic::Join.calls(module).into_iter().filter(|call| call.has_metadata(UNROTATED)) {
        held.erase();
    }

    budget_unrolling(module, function, most_selected);
    function.run_passes(&["loop(indvars,loop-deletion,loop-unroll-full)", VARIABLES]);
    function.run_passes(&[merge_values(), PROPAGATE, "loop-mssa(licm)"]);
    budget_unrolling(module, function, most_selected);
    // Loops with `#pragma unroll N`, and those whose bounds only now are known.
    function.run_passes(&["loop-unroll<O2>", VARIABLES, LAST]);
}

/// Marks the loops that would gain too little for their size.
fn budget_unrolling(module: Module, function: Function, most_selected: u64) {
    let graph = Graph::of(function);
    let last_branches = |header: usize| {
        let latches = graph.predecessors[header].iter().filter(|&&from| graph.loops.starts_a_turn(from, header));
        latches.map(|&latch| graph.blocks[latch].terminator()).collect::<Vec<_>>()
    };
    for branch in graph.loops.all.iter().flat_map(|it| last_branches(it.header)) {
        branch.remove_metadata(FREES_NO_ARRAY);
        branch.remove_metadata(PAST_BUDGET);
    }
    if !graph.loops.all.is_empty() && function.entry().instructions().any(|it| it.is(Opcode::LLVMAlloca)) {
        let loops = loops_that_free_no_array(module, function, &graph, most_selected);
        for branch in loops.into_iter().flat_map(last_branches) {
            branch.set_metadata(FREES_NO_ARRAY, Value::metadata_node(&[]));
        }
    }
    // The deepest are likely to run most.
    let mut headers: Vec<_> = graph.loops.all.iter().map(|it| it.header).collect();
    headers.sort_by_cached_key(|&header| (Reverse(graph.loops.around(header).count()), header));
    for branch in headers.into_iter().skip(MOST_PARTLY_UNROLLED).flat_map(last_branches) {
        branch.set_metadata(PAST_BUDGET, Value::metadata_node(&[]));
    }
}

/// Vulkan drivers take far more than linear time over a large kernel, so only its smallest loops are unrolled, whatever
/// their pragmas ask. Some are tuned to treat the pragmas of every kernel so.
fn limit_growth(function: Function, is_divided: bool, unrolls_freely: bool) {
    let is_large = is_divided || function.instructions().len() > LARGE_KERNEL_INSTRUCTIONS;
    if is_large {
        function.add_attributes(&["optsize"]);
    }
    if is_large || !unrolls_freely {
        for branch in function.blocks().into_iter().map(|block| block.terminator()) {
            if !branch.forbids_unrolling() {
                branch.remove_metadata("llvm.loop");
            }
        }
    }
}
