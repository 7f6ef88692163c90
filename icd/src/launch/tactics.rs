//! The choices that no rule makes well for every kernel. A kernel that runs for long tries each on its best code.

use scoria_interface::{Facts, Unrolling};

use super::Launch;
use super::pace::has_loops;

/// Larger code is not unrolled, and takes too long to compile on the chance of a gain.
const MOST_WORDS: usize = 50_000;
/// Shorter rows leave a compute unit partly idle, however many it is given.
pub const FULL_ROW: u32 = 32;

#[derive(Clone, Copy, Debug)]
enum Tactic {
    Unroll(Unrolling),
    KeepArraysInMemory,
    /// Groups of one row of so many work-items. Long ones fill a compute unit, and short ones even out its load.
    Rows(u32),
    /// The narrowest sub-groups have the most registers and diverge least, and the widest need the fewest instructions.
    SubGroups {
        widest: bool,
    },
}

const TACTICS: [Tactic; 7] = [
    Tactic::Unroll(Unrolling::More),
    Tactic::Unroll(Unrolling::Less),
    Tactic::KeepArraysInMemory,
    Tactic::Rows(256),
    Tactic::Rows(64),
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
        Tactic::Rows(length) => in_rows(facts, launch, length),
        Tactic::SubGroups { widest } => {
            let size = device.adapter.limits.subgroup_sizes[usize::from(widest)];
            let is_free = !code.uses_sub_groups && code.required_sub_group_size.is_none();
            let fits = facts.group_size.iter().product::<u32>() <= device.largest_group_with(size);
            (is_free && fits && size != device.adapter.limits.subgroup_size)
                .then_some(Facts { sub_group_size: Some(size), ..facts })
        }
    }
}

fn in_rows(facts: Facts, launch: &Launch, length: u32) -> Option<Facts> {
    let (device, group_size) = (launch.module.engine.device, [length, 1, 1]);
    let longest = launch.general().shader.largest_group().min(device.adapter.limits.group_size[0]);
    let suits = length <= longest && fills_rows(launch.range.global[0], length);
    let ragged = facts.ragged || !facts.group_size[0].is_multiple_of(length);
    (launch.is_blind() && facts.group_size != group_size && suits).then_some(Facts { group_size, ragged, ..facts })
}

/// Whether few work-items are idle when a range of this width is covered with rows of this length.
pub fn fills_rows(width: u64, length: u32) -> bool {
    width.next_multiple_of(length.into()) - width <= width / 8
}
