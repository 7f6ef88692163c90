//! Makes a region the body of one loop, whose turns all end in one block.
//!
//! Work-items in lock step run the code behind a loop's exit only once all have left the loop. Here, each runs its way
//! through the region, meets the others at the end, and only then goes round again or leaves.

use rustc_hash::{FxHashMap, FxHashSet};

use super::untangle::dispatch;
use crate::intrinsic::{Intrinsic, opaque_word};
use crate::llvm::{Block, Builder, Predicate, Type, Value};

pub struct Region {
    /// Where work-items come in.
    pub entry: Block,
    /// The entry too. None ends the function.
    pub blocks: Vec<Block>,
    /// The headers of loops in the region. Going to one ends a turn, and the next starts there.
    pub resumes: Vec<Block>,
}

/// Gives the blocks that it adds to the region. No value may cross blocks but through memory.
pub fn funnel(region: &Region) -> Vec<Block> {
    let (function, word) = (region.entry.function(), Type::int(32));
    let inside: FxHashSet<_> = region.blocks.iter().copied().collect();
    let mut ways_in = region.entry.predecessors();
    ways_in.retain(|from| !inside.contains(from));
    let next = Builder::before(function.entry().start()).alloca(word);
    let [start, top, end, out] = [(); 4].map(|()| Builder::at_end(function.append_block()));

    // Places within the region get the lower numbers.
    let resumed = distinct([region.entry].into_iter().chain(region.resumes.iter().copied()));
    let exits = distinct(region.blocks.iter().flat_map(|block| block.successors()).filter(|to| !inside.contains(to)));
    let places: Vec<_> = resumed.iter().chain(&exits).copied().zip(0..).collect();
    let mut detours = FxHashMap::default();
    for &(place, number) in &places {
        let detour = end.new_block();
        detour.store(Value::u32(number), next);
        detour.jump(end.block());
        detours.insert(place, detour.block());
    }
    for &block in &region.blocks {
        for (to, index) in block.successors().into_iter().zip(0..) {
            if !inside.contains(&to) || resumed.contains(&to) {
                block.set_successor(index, detours[&to]);
            }
        }
    }
    for from in ways_in {
        from.redirect(region.entry, start.block());
    }
    start.store(Value::u32(0), next);
    start.jump(top.block());

    // Neither LLVM nor a driver may see which way leads out, or it would take that way straight there.
    Intrinsic::Join.call(&end, Type::void(), &[]);
    let chosen = opaque_word(&end, end.load(word, next), 16);
    end.store(chosen, next);
    end.branch(end.compare(Predicate::LLVMIntULT, chosen, Value::u32(resumed.len() as u32)), top.block(), out.block());
    let (resumed, exits) = places.split_at(resumed.len());
    dispatch(top, next, resumed);
    if exits.is_empty() {
        out.unreachable();
    } else {
        dispatch(out, next, exits);
    }
    function.blocks().into_iter().skip_while(|&block| block != start.block()).collect()
}

fn distinct(blocks: impl Iterator<Item = Block>) -> Vec<Block> {
    let mut seen = FxHashSet::default();
    blocks.filter(|&block| seen.insert(block)).collect()
}
