//! The choices that no rule makes well for every kernel. A kernel that runs for long tries each on its best code.

use scoria_interface::{Facts, Unrolling};

use super::Launch;
use super::pace::has_loops;
use crate::device::Description;
use crate::shader::grid::NdRange;

/// Larger code is not unrolled, and takes too long to compile on the chance of a gain.
const MOST_WORDS: usize = 50_000;
/// Shorter rows leave a compute unit partly idle, however many it is given.
pub const FULL_ROW: u32 = 32;
const SHORTEST_ROW: u64 = 4;

#[derive(Clone, Copy, Debug)]
enum Tactic {
    Unroll(Unrolling),
    KeepArraysInMemory,
    /// Groups of one row of so many work-items. Long ones fill a compute unit, and short ones even out its load.
    Rows(u32),
    /// Rows so short that a small range reaches every compute unit, each of which has its own way to memory.
    Spread,
    /// The narrowest sub-groups have the most registers and diverge least, and the widest need the fewest instructions.
    SubGroups {
        widest: bool,
    },
}

const TACTICS: [Tactic; 8] = [
    Tactic::Spread,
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
        Tactic::Spread => {
            let each = launch.range.items().div_ceil(device.adapter.compute_units.into());
            let length = each.max(SHORTEST_ROW).next_power_of_two();
            let is_shorter = length < facts.group_size.iter().product::<u32>().into();
            (is_shorter && has_loops(&code.spirv)).then(|| in_rows(facts, launch, length as u32))?
        }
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
    let suits = length <= longest && suits_rows(device, &NdRange { group: group_size, ..launch.range });
    let ragged = facts.ragged || !facts.group_size[0].is_multiple_of(length);
    (launch.is_blind() && facts.group_size != group_size && suits).then_some(Facts { group_size, ragged, ..facts })
}

/// Whether little of the device is idle when a range is covered with its groups, which are rows.
pub fn suits_rows(device: &Description, range: &NdRange) -> bool {
    let (width, length) = (range.global[0], range.group[0]);
    let is_spread = range.items() <= 2 * u64::from(length * device.adapter.compute_units);
    width.next_multiple_of(length.into()) - width <= width / 8 && (length >= FULL_ROW || is_spread)
}
