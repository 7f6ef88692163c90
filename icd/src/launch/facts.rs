//! What a variant may assume of the launches that it serves.

use std::iter::zip;
use std::ops::Range;

use scoria_interface::{ArgumentFacts, ArgumentKind, Code, Facts, Format, ImageProperty, SMALL_BUFFER_BYTES};
use smallvec::SmallVec;

use super::Launch;
use super::arguments::number;
use crate::base::layout::intersect;
use crate::command::Command;
use crate::device::Description;

/// For each compute unit. Coarsening must leave enough invocations to fill the device.
const LEAST_INVOCATIONS: u64 = 256;

/// The addresses that an argument may lead to.
struct Reach {
    argument: usize,
    range: Range<u64>,
    is_written: bool,
}

/// Everything that is true of a plain launch.
pub fn of(launch: &Launch, slot: usize) -> Facts {
    let (function, general, device) = (launch.function(), launch.general(), launch.module.engine.device);
    let zeros = |value: u64| value.trailing_zeros().min(4) as u8;
    let mut arguments =
        SmallVec::<[ArgumentFacts; 12]>::from_elem(Default::default(), function.signature.arguments.len());
    let mut reaches = SmallVec::<[Reach; 32]>::new();
    for (index, (facts, argument)) in zip(&mut arguments, &function.signature.arguments).enumerate() {
        let range = launch.addresses(index, slot);
        match argument.kind {
            ArgumentKind::Buffer(_) => {
                let is_small = range.as_ref().is_some_and(|range| range.end - range.start <= SMALL_BUFFER_BYTES);
                facts.zeros = zeros(launch.pointer(index, slot));
                facts.small = is_small && device.tuning().narrows_offsets;
                facts.distinct = true;
            }
            kind @ (ArgumentKind::Local { .. } | ArgumentKind::Value { integer: true, size: ..=8 }) => {
                let value = number(launch.value(index));
                facts.zeros = zeros(value);
                facts.value = matches!(kind, ArgumentKind::Value { .. }).then_some(value);
            }
            kind => facts.format = format(launch, index, kind),
        }
        if let Some(range) = range.or_else(|| launch.arguments.is_wild(function, index).then_some(0..u64::MAX)) {
            let is_written = general.usages[index].writes || launch.untraced().writes;
            reaches.push(Reach { argument: index, range, is_written });
        }
    }
    note_clashes(&reaches, &mut arguments);
    Facts {
        group_size: launch.range.group,
        width_zeros: zeros(launch.range.global[0]),
        ragged: !launch.range.divides(0),
        arguments,
        most_lanes: most_lanes(device, launch.range.items()),
        folds_values: true,
        ..Facts::default()
    }
}

/// Two arguments that share a byte are not distinct, if either is written.
fn note_clashes(reaches: &[Reach], arguments: &mut [ArgumentFacts]) {
    for written in reaches.iter().filter(|reach| reach.is_written) {
        for other in reaches {
            if intersect(&written.range, &other.range) && other.argument != written.argument {
                arguments[written.argument].distinct = false;
                arguments[other.argument].distinct = false;
            }
        }
    }
}

fn format(launch: &Launch, index: usize, kind: ArgumentKind) -> Option<Format> {
    if let ArgumentKind::Sampler = kind {
        return number(launch.value(index)).try_into().ok().map(Format::Sampler);
    }
    let geometry = &launch.arguments.memories[index].as_ref()?.image()?.geometry;
    let get = |property| geometry.property(property).try_into().ok();
    Some(Format::Image { order: get(ImageProperty::ChannelOrder)?, data_type: get(ImageProperty::ChannelType)? })
}

pub fn most_lanes(device: &Description, items: u64) -> u32 {
    let compute_units = u64::from(device.adapter.compute_units);
    1 << (items / (LEAST_INVOCATIONS * compute_units)).clamp(1, Facts::ALL_LANES.into()).ilog2()
}

/// Without the values of any arguments but those that the code divides by.
pub fn plain(mut facts: Facts, general: &Code) -> Facts {
    for (argument, index) in facts.arguments.iter_mut().zip(0..) {
        argument.value = argument.value.filter(|_| general.divisors.contains(&index));
    }
    Facts { folds_values: false, ..facts }
}

/// Whether `weaker` holds wherever `facts` do.
pub fn implies(facts: &Facts, weaker: &Facts) -> bool {
    let holds = |(ours, theirs): (&ArgumentFacts, &ArgumentFacts)| {
        ours.zeros >= theirs.zeros
            && ours.distinct >= theirs.distinct
            && ours.small >= theirs.small
            && theirs.value.is_none_or(|it| ours.value == Some(it))
            && theirs.format.is_none_or(|it| ours.format == Some(it))
    };
    facts.group_size == weaker.group_size
        && facts.width_zeros >= weaker.width_zeros
        && facts.most_lanes == weaker.most_lanes
        && facts.ragged <= weaker.ragged
        && facts.arguments.iter().zip(&weaker.arguments).all(holds)
}

/// Whether a variant for `theirs` is right for a launch of this width, whatever size of range it was made for. With
/// `shortest_row`, the kernel cannot see its groups and may run in other rows than its own, of at least that length.
pub fn hold_resized(facts: &Facts, width: u64, shortest_row: Option<u32>, theirs: &Facts) -> bool {
    let mut resized = Facts { most_lanes: theirs.most_lanes, ..facts.clone() };
    if let ([own, 1, 1], [length, 1, 1]) = (facts.group_size, theirs.group_size)
        && shortest_row.is_some_and(|shortest| length >= own.min(shortest))
    {
        resized.group_size = theirs.group_size;
        resized.ragged = !width.is_multiple_of(length.into());
    }
    implies(&resized, theirs)
}

/// The most that holds for launches of both kinds, which agree on the group size and on coarsening.
pub fn common(a: &Facts, b: &Facts) -> Facts {
    let both = |(a, b): (&ArgumentFacts, &ArgumentFacts)| ArgumentFacts {
        zeros: a.zeros.min(b.zeros),
        distinct: a.distinct && b.distinct,
        small: a.small && b.small,
        value: if a.value == b.value { a.value } else { None },
        format: if a.format == b.format { a.format } else { None },
    };
    Facts {
        group_size: a.group_size,
        width_zeros: a.width_zeros.min(b.width_zeros),
        ragged: a.ragged || b.ragged,
        arguments: a.arguments.iter().zip(&b.arguments).map(both).collect(),
        most_lanes: a.most_lanes,
        folds_values: a.folds_values && b.folds_values,
        ..Facts::default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn facts() -> impl Strategy<Value = Facts> {
        let format = prop::option::of((0..2u16).prop_map(Format::Sampler));
        let argument = (0..3u8, any::<[bool; 2]>(), prop::option::of(0..2u64), format).prop_map(
            |(zeros, [distinct, small], value, format)| ArgumentFacts { zeros, distinct, small, value, format },
        );
        (0..3u8, any::<bool>(), prop::collection::vec(argument, 1)).prop_map(|(width_zeros, ragged, arguments)| Facts {
            group_size: [64, 1, 1],
            width_zeros,
            ragged,
            arguments: arguments.into(),
            most_lanes: 1,
            ..Facts::default()
        })
    }

    #[test]
    fn only_a_kernel_that_cannot_see_its_groups_runs_in_others() {
        let rows = |length, ragged| Facts { group_size: [length, 1, 1], ragged, most_lanes: 1, ..Facts::default() };
        let own = Facts { most_lanes: 8, ..rows(64, false) };
        assert!(hold_resized(&own, 320, None, &rows(64, false)));
        assert!(!hold_resized(&own, 320, None, &rows(32, false)));
        assert!(hold_resized(&own, 320, Some(32), &rows(32, false)));
        assert!(!hold_resized(&own, 320, Some(32), &rows(16, false)));
        assert!(!hold_resized(&own, 320, Some(32), &rows(128, false)));
        assert!(hold_resized(&own, 320, Some(32), &rows(128, true)));
        assert!(!hold_resized(&own, 320, Some(32), &Facts { width_zeros: 4, ..rows(32, false) }));
    }

    #[test]
    fn a_write_makes_both_of_two_overlapping_arguments_indistinct() {
        let spans = [(0..8, false), (4..12, false), (11..16, true), (16..20, true), (20..24, false), (20..24, false)];
        let reach = |(argument, (range, is_written))| Reach { argument, range, is_written };
        let mut arguments = [ArgumentFacts { distinct: true, ..ArgumentFacts::default() }; 6];
        note_clashes(&Vec::from_iter(spans.into_iter().enumerate().map(reach)), &mut arguments);
        assert_eq!(arguments.map(|argument| argument.distinct), [true, false, false, true, true, true]);
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]

        #[test]
        fn common_facts_are_the_strongest_that_hold_for_both(a in facts(), b in facts(), other in facts()) {
            let both = common(&a, &b);
            prop_assert!(implies(&a, &both) && implies(&b, &both));
            prop_assert_eq!(implies(&both, &other), implies(&a, &other) && implies(&b, &other));
        }
    }
}
