//! The choices that no rule makes well for every kernel. A kernel that runs for long tries each on its best code.

use std::iter::zip;

use scoria_interface::{Facts, Unrolling};

use super::Launch;
use super::pace::has_loops;
use crate::shader::grid::NdRange;

/// Larger code is not unrolled, and takes too long to compile on the chance of a gain.
const MOST_WORDS: usize = 50_000;
/// Shorter rows leave a compute unit partly idle, however many it is given.
pub const FULL_ROW: u32 = 32;
/// A sub-group of 32 then has eight words side by side on the second axis, and still four on the first.
const COLUMNS: [u32; 3] = [4, 32, 1];

#[derive(Clone, Copy, Debug)]
enum Tactic {
    Unroll(Unrolling),
    KeepArraysInMemory,
    /// Groups of one row of so many work-items. Long ones fill a compute unit, and short ones even out its load.
    Rows(u32),
    /// Tall groups, for a kernel whose neighbours in memory are neighbours on the second axis.
    Columns,
    /// The narrowest sub-groups have the most registers and diverge least, and the widest need the fewest instructions.
    SubGroups {
        widest: bool,
    },
}

const TACTICS: [Tactic; 8] = [
    Tactic::Unroll(Unrolling::More),
    Tactic::Unroll(Unrolling::Less),
    Tactic::KeepArraysInMemory,
    Tactic::Rows(256),
    Tactic::Rows(64),
    Tactic::Columns,
    Tactic::SubGroups { widest: false },
    Tactic::SubGroups { widest: true },
];

pub const COUNT: u8 = TACTICS.len() as u8;

/// The facts with one tactic changed, if that could change the code of a launch for which they hold.
pub fn apply(tactic: u8, facts: &Facts, launch: &Launch) -> Option<Facts> {
    let (code, device, facts) = (&launch.general().shader.code, launch.module.engine.device, facts.clone());
    // Work-items that count on keeping in step may do so only in the usual shape of their loops.
    if code.spirv.len() > MOST_WORDS || code.uses_volatile {
        return None;
    }
    match *TACTICS.get(usize::from(tactic))? {
        Tactic::Unroll(Unrolling::Less) if device.tuning().compiler.unrolls_on_trial => None,
        Tactic::Unroll(unrolling) => {
            (facts.unrolling == Unrolling::Usual && has_loops(&code.spirv)).then_some(Facts { unrolling, ..facts })
        }
        Tactic::KeepArraysInMemory => code.selects_elements.then_some(Facts { arrays_in_memory: true, ..facts }),
        Tactic::Rows(length) => regrouped(facts, launch, [length, 1, 1]),
        Tactic::Columns => regrouped(facts, launch, COLUMNS),
        Tactic::SubGroups { widest } => {
            let size = device.adapter.limits.subgroup_sizes[usize::from(widest)];
            let is_free = !code.uses_sub_groups && code.required_sub_group_size.is_none();
            let fits = facts.group_size.iter().product::<u32>() <= device.largest_group_with(size);
            (is_free && fits && size != device.adapter.limits.subgroup_size)
                .then_some(Facts { sub_group_size: Some(size), ..facts })
        }
    }
}

fn regrouped(facts: Facts, launch: &Launch, group_size: [u32; 3]) -> Option<Facts> {
    let limits = launch.module.engine.device.adapter.limits.group_size;
    let fits = group_size.iter().product::<u32>() <= launch.general().shader.largest_group()
        && zip(group_size, limits).all(|(side, limit)| side <= limit);
    let suits = fits && fills(&NdRange { group: group_size, ..launch.range });
    let ragged = facts.ragged || zip(facts.group_size, group_size).any(|(own, new)| !own.is_multiple_of(new));
    (launch.is_blind() && facts.group_size != group_size && suits).then_some(Facts { group_size, ragged, ..facts })
}

/// Whether few work-items are idle when a range is covered with whole groups.
pub fn fills(range: &NdRange) -> bool {
    zip(range.global, range.group).all(|(size, side)| size.next_multiple_of(side.into()) - size <= size / 8)
}
