//! Moves the values that cross blocks into variables, so that branches can be changed freely.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::untangle::find_tangles;
use crate::flow::{FEW_ENTRIES, Loops};
use crate::llvm::{Block, Builder, Function, Opcode, Value};

/// Moves phis, and values that are used outside their block, into variables.
pub fn demote(function: Function) {
    let variables = Builder::before(function.entry().start());
    let (blocks, tangles) = find_tangles(function);
    let exits = crowded_exits(function);
    for tangle in tangles.iter().filter(|tangle| tangle.entries.len() > FEW_ENTRIES) {
        demote_together(tangle.entries.iter().map(|&entry| blocks[entry]), &variables, split_edge);
    }
    // A block on the way out would be one more exit, so these values are stored before the loop is left.
    demote_together(exits.into_iter(), &variables, |from, _| from);
    for block in blocks {
        for phi in block.phis() {
            let variable = variables.alloca(phi.ty());
            for (value, from) in phi.incoming() {
                Builder::before(from.terminator()).store(value, variable);
            }
            phi.replace(Builder::before(block.start()).load(phi.ty(), variable));
        }
    }
    // The entry block dominates all others in any arrangement.
    for block in function.blocks().into_iter().skip(1) {
        for value in block.instructions().collect::<Vec<_>>() {
            if value.users().iter().any(|user| user.block() != block) {
                pass_through(value, variables.alloca(value.ty()));
            }
        }
    }
}

/// Stores a value in a variable, from which its users in other blocks then load it.
fn pass_through(value: Value, variable: Value) {
    let (home, users) = (value.block(), value.users());
    Builder::before(home.terminator()).store(value, variable);
    for user in users {
        let incoming = if user.is(Opcode::LLVMPHI) { user.incoming() } else { Vec::new() };
        for (_, index) in user.operands().zip(0..).filter(|&(operand, _)| operand == value) {
            let place = incoming.get(index as usize).map_or(user, |(_, from)| from.terminator());
            if place.block() != home {
                user.set_operand(index, Builder::before(place).load(value.ty(), variable));
            }
        }
    }
}

/// The blocks to which loops with many ways out lead. No branch has two of them to choose from.
fn crowded_exits(function: Function) -> Vec<Block> {
    let (blocks, successors) = function.graph();
    let mut exits = BTreeSet::new();
    for it in Loops::find(&successors).all {
        let targets = it.blocks.iter().flat_map(|&block| &successors[block]);
        let own: BTreeSet<_> = targets.copied().filter(|&to| !it.holds(to)).collect();
        if own.len() > FEW_ENTRIES {
            exits.extend(own);
        }
    }
    for targets in &successors {
        let rivals: Vec<_> = targets.iter().filter(|to| exits.contains(to)).skip(1).collect();
        for rival in rivals {
            exits.remove(rival);
        }
    }
    exits.into_iter().map(|exit| blocks[exit]).collect()
}

/// Moves the phis of some blocks into variables that they share, since only one is being reached at a time. Variables
/// of their own would all be live wherever the ways to those blocks run together. `storing_block` gives the block in
/// which an edge's values are stored.
fn demote_together(
    entries: impl Iterator<Item = Block>,
    variables: &Builder,
    storing_block: fn(Block, Block) -> Block,
) {
    let mut shared = FxHashMap::default();
    for entry in entries {
        let (mut taken, mut edges) = (FxHashMap::default(), FxHashMap::default());
        for phi in entry.phis() {
            let number = *taken.entry(phi.ty()).and_modify(|count| *count += 1).or_insert(0);
            let variable = *shared.entry((phi.ty(), number)).or_insert_with(|| variables.alloca(phi.ty()));
            for (value, from) in phi.incoming() {
                let edge = *edges.entry(from).or_insert_with(|| storing_block(from, entry));
                Builder::before(edge.terminator()).store(value, variable);
            }
            phi.replace(Builder::before(entry.start()).load(phi.ty(), variable));
        }
    }
}

/// Puts a new block on the way between two, without telling their phis.
fn split_edge(from: Block, to: Block) -> Block {
    let edge = Builder::at_end(from.function().append_block());
    edge.jump(to);
    edge.block().move_after(from);
    from.redirect(to, edge.block());
    edge.block()
}
