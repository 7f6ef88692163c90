//! Finds the loops that index private arrays and would free none by being unrolled.
//!
//! An array moves into registers only once every index is constant. One that is also indexed by data stays in memory,
//! however far its other loops are unrolled.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_interface::Facts;

use super::graph::Graph;
use super::origins::{Origin, Origins};
use crate::flow::{Dominators, Loop};
use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::*;
use crate::llvm::{Function, Module, Space, Value};

/// The most elements of an array in memory for which it pays to hand what one turn stores straight to later turns.
const MAX_FORWARDED_ELEMENTS: u64 = 128;
/// No device has registers for more.
const MAX_ELEMENTS: u64 = 256;

/// The loads and stores of each private variable.
type Accesses = FxHashMap<Value, Vec<Value>>;

/// The most elements of an array that is kept in registers though an index varies.
pub fn most_selected_elements(facts: Option<&Facts>) -> u64 {
    if facts.is_some_and(|facts| facts.arrays_in_memory) { 0 } else { 16 }
}

/// The headers of those loops.
pub fn loops_that_free_no_array(
    module: Module,
    function: Function,
    graph: &Graph,
    most_selected: u64,
) -> FxHashSet<usize> {
    let accesses = private_accesses(function);
    let varying = values_that_follow_data(graph, &accesses);
    let (mut indexing, mut freeing) = (FxHashSet::default(), FxHashSet::default());
    for (variable, accesses) in &accesses {
        let widest = accesses.iter().map(|access| module.size_of(access.accessed_type())).max().unwrap_or(1);
        let elements = module.size_of(variable.allocated_type()) / widest.max(1);
        let (mut counted, mut by_data) = (FxHashSet::default(), FxHashSet::default());
        let mut is_indexed_by_data = false;
        for &access in accesses {
            let loops = graph.loops.around(graph.block_of(access)).map(|it| it.header);
            if access.address().is_some_and(|address| varying.contains(&address)) {
                is_indexed_by_data = true;
                by_data.extend(loops);
            } else {
                counted.extend(loops);
            }
        }
        let most_elements = if is_indexed_by_data { most_selected } else { MAX_ELEMENTS };
        if elements <= most_elements {
            freeing.extend(counted.iter().copied());
        } else if elements <= MAX_FORWARDED_ELEMENTS {
            freeing.extend(counted.difference(&by_data).copied());
        }
        indexing.extend(counted.into_iter().chain(by_data));
    }
    &indexing - &freeing
}

fn private_accesses(function: Function) -> Accesses {
    let (origins, mut accesses) = (Origins::trace(function), Accesses::default());
    for access in function.instructions() {
        for origin in access.address().map(|address| origins.of(address)).unwrap_or_default() {
            if let Origin::Alloca(variable) = origin {
                accesses.entry(variable).or_default().push(access);
            }
        }
    }
    accesses
}

/// The values that would not be constant even if every loop were unrolled.
fn values_that_follow_data(graph: &Graph, accesses: &Accesses) -> FxHashSet<Value> {
    let is_shared = |address: Value| matches!(address.ty().space(), Some(Space::Global | Space::Local));
    let is_data = |it: &Value| Intrinsic::called_by(*it).is_some() || it.address().is_some_and(is_shared);
    let mut waiting: Vec<_> = graph.blocks.iter().flat_map(|block| block.instructions()).filter(is_data).collect();

    let mut stored_in = FxHashMap::default();
    for (&variable, accesses) in accesses {
        stored_in.extend(accesses.iter().filter(|access| access.is(LLVMStore)).map(|&store| (store, variable)));
    }
    let joins = joins_by_fork(graph);
    let (mut found, mut holds_data, mut left_early) = <(FxHashSet<_>, FxHashSet<_>, FxHashSet<_>)>::default();
    while let Some(value) = waiting.pop() {
        if !found.insert(value) {
            continue;
        }
        waiting.extend(value.users());
        if let Some(variable) = stored_in.get(&value).filter(|&&variable| holds_data.insert(variable)) {
            waiting.extend(&accesses[variable]);
        }
        if value.is(LLVMBr) || value.is(LLVMSwitch) {
            let block = graph.block_of(value);
            waiting.extend(joins[block].iter().flat_map(|&join| graph.blocks[join].phis()));
            let is_left = |it: &&Loop| graph.successors[block].iter().any(|&to| !it.holds(to));
            for left in graph.loops.around(block).take_while(is_left).filter(|it| left_early.insert(it.header)) {
                waiting.extend(users_outside(graph, left));
            }
        }
    }
    found
}

/// For each block, those where its ways meet again.
fn joins_by_fork(graph: &Graph) -> Vec<Vec<usize>> {
    let (dominators, mut joins) = (Dominators::find(&graph.successors), vec![Vec::new(); graph.blocks.len()]);
    for join in (0..graph.blocks.len()).filter(|&block| graph.loops.headed_by(block).is_none()) {
        if let Some(fork) = dominators.immediate(join) {
            joins[fork].push(join);
        }
    }
    joins
}

fn users_outside(graph: &Graph, it: &Loop) -> Vec<Value> {
    let users = it.blocks.iter().flat_map(|&block| graph.blocks[block].instructions()).flat_map(Value::users);
    users.filter(|&user| !it.holds(graph.block_of(user))).collect()
}
