//! From an NDRange to dispatches, and the choice of a group size where the application makes none.

use std::array::from_fn;

#[derive(Clone, Copy, Debug)]
pub struct NdRange {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub group: [u32; 3],
}

/// A box of groups that all have one size.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Without the global offset.
    pub first_item: [u64; 3],
    pub first_group: [u64; 3],
    pub group: [u32; 3],
    pub count: [u64; 3],
}

impl NdRange {
    pub const SINGLE_ITEM: Self = Self { dimensions: 1, offset: [0; 3], global: [1; 3], group: [1; 3] };

    pub fn items(&self) -> u64 {
        self.global.iter().fold(1, |items, &size| size.saturating_mul(items))
    }

    pub fn is_uniform(&self) -> bool {
        (0..3).all(|axis| self.divides(axis))
    }

    pub fn group_count(&self, axis: usize) -> u64 {
        self.global[axis].div_ceil(self.group[axis].into())
    }

    /// Enough groups of the full size to cover the range.
    pub fn cover(&self) -> Part {
        Part {
            first_item: [0; 3],
            first_group: [0; 3],
            group: self.group,
            count: from_fn(|axis| self.group_count(axis)),
        }
    }

    /// Into how many shares it can be cut, with none of them empty.
    pub fn most_shares(&self) -> u64 {
        (0..3).map(|axis| self.global[axis] / u64::from(self.group[axis])).max().unwrap_or(1)
    }

    pub fn divides(&self, axis: usize) -> bool {
        self.global[axis].is_multiple_of(self.group[axis].into())
    }

    /// The whole groups, and the remainder on each combination of axes.
    ///
    /// Each group size needs a pipeline. If work-items cannot tell how they are grouped, `blind`, a remainder becomes
    /// groups one item wide, so that a few pipelines serve every global size.
    pub fn parts(self, blind: bool) -> impl Iterator<Item = Part> {
        let split: [(u64, u64); 3] = from_fn(|axis| match (self.global[axis], u64::from(self.group[axis])) {
            (global, 1) => (global, 0),
            (global, group) => (global / group, global % group),
        });
        let corners = if split.iter().all(|&(_, rest)| rest == 0) { 1 } else { 8 };
        let part = move |corner: usize| {
            let mut part = Part { first_item: [0; 3], first_group: [0; 3], group: self.group, count: [0; 3] };
            for (axis, (whole, rest)) in split.into_iter().enumerate() {
                part.count[axis] = whole;
                if corner >> axis & 1 == 1 {
                    (part.first_item[axis], part.first_group[axis]) = (self.global[axis] - rest, whole);
                    (part.group[axis], part.count[axis]) = if blind { (1, rest) } else { (rest as u32, rest.min(1)) };
                }
            }
            part
        };
        (0..corners).map(part).filter(|part| !part.count.contains(&0))
    }
}

impl Part {
    /// The most groups that one dispatch may have on each axis: within the device's limits, and under 2^31 items.
    fn reach(&self, limits: [u32; 3]) -> [u64; 3] {
        from_fn(|axis| limits[axis].min(i32::MAX as u32 / self.group[axis]).into())
    }

    pub fn is_one_dispatch(&self, limits: [u32; 3]) -> bool {
        self.count.iter().zip(self.reach(limits)).all(|(&count, reach)| count <= reach)
    }

    /// The most groups on each axis that keep a dispatch within `limits`, and within so many work-items or one group.
    pub fn limits_for_items(&self, items: u64, limits: [u32; 3]) -> [u32; 3] {
        let mut room = items / u64::from(self.group.iter().product::<u32>());
        [0, 1, 2].map(|axis| {
            let count = room.min(self.count[axis]).clamp(1, limits[axis].into());
            room /= count;
            count as u32
        })
    }

    pub fn dispatches(self, limits: [u32; 3]) -> impl Iterator<Item = Self> {
        let reach = self.reach(limits);
        let mut next = if self.count.contains(&0) { None } else { Some([0; 3]) };
        std::iter::from_fn(move || {
            let skipped: [u64; 3] = next?;
            let carry = (0..3).find(|&axis| self.count[axis] - skipped[axis] > reach[axis]);
            next = carry.map(|carry| {
                from_fn(|axis| if axis < carry { 0 } else { skipped[axis] + u64::from(axis == carry) * reach[axis] })
            });
            Some(self.inner(skipped, from_fn(|axis| reach[axis].min(self.count[axis] - skipped[axis]))))
        })
    }

    pub fn items(&self) -> u64 {
        (0..3).fold(1, |items, axis| (self.count[axis] * u64::from(self.group[axis])).saturating_mul(items))
    }

    /// One of `steps` shares, cut across the longest axis. It may be empty.
    pub fn share(self, step: u64, steps: u64) -> Self {
        if steps == 1 {
            return self;
        }
        let axis = (0..3).max_by_key(|&axis| self.count[axis]).unwrap_or(0);
        let bound = |step: u64| (u128::from(self.count[axis]) * u128::from(step) / u128::from(steps)) as u64;
        let (mut skipped, mut count) = ([0; 3], self.count);
        (skipped[axis], count[axis]) = (bound(step), bound(step + 1) - bound(step));
        self.inner(skipped, count)
    }

    fn inner(self, skipped: [u64; 3], count: [u64; 3]) -> Self {
        Self {
            first_item: from_fn(|axis| self.first_item[axis] + skipped[axis] * u64::from(self.group[axis])),
            first_group: from_fn(|axis| self.first_group[axis] + skipped[axis]),
            group: self.group,
            count,
        }
    }
}

/// A group size of at most `target` items, whose side on each axis is what `fit` makes of the axis and the room left.
/// Rows stay long enough for coalesced accesses, and are stacked for locality.
fn shape(target: u32, limits: [u32; 3], fit: impl Fn(usize, u32) -> u32) -> [u32; 3] {
    const ROW: u32 = 64;
    let side = |axis: usize, room: u32| fit(axis, room.min(limits[axis]));
    let x = side(0, target.min(ROW));
    let y = side(1, target / x);
    let z = side(2, target / (x * y));
    [side(0, target / (y * z)), y, z]
}

/// The largest power of two that divides `size` and has room.
fn dividing_power(size: u64, room: u32) -> u32 {
    1 << size.trailing_zeros().min(room.ilog2())
}

/// A group size that divides the global size.
pub fn dividing_group(global: [u64; 3], target: u32, limits: [u32; 3]) -> [u32; 3] {
    shape(target, limits, |axis, room| {
        // A power of two fills its sub-groups, and is likely to have a pipeline already.
        let power = dividing_power(global[axis], room);
        let largest = || (1..=room).rfind(|&side| global[axis].is_multiple_of(side.into())).unwrap_or(1);
        if power >= 64 || 2 * power > room { power } else { largest() }
    })
}

/// A group size for a kernel that cannot tell, in powers of two. Where it can, it leaves a remainder on the first
/// axis alone, which a variant can cope with.
pub fn blind_group(global: [u64; 3], target: u32, limits: [u32; 3]) -> [u32; 3] {
    let within = |axis: usize, room: u32| 1 << global[axis].clamp(1, room.into()).ilog2();
    let fit = |axis, room| if axis == 0 { within(axis, room) } else { dividing_power(global[axis], room) };
    let ragged = shape(target, limits, fit);
    if 4 * ragged.iter().product::<u32>() >= target { ragged } else { shape(target, limits, within) }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    fn positions([x, y, z]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
        (0..x * y * z).map(move |index| [index % x, index / x % y, index / (x * y)])
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]

        #[test]
        fn every_item_runs_once_in_its_own_group(
            global in [1..20u64, 1..8, 1..6],
            group in [1..7u32, 1..4, 1..4],
            limits in [1..5u32, 1..4, 1..4],
            steps in 1..4u64,
            blind: bool,
        ) {
            let range = NdRange { dimensions: 3, offset: [0; 3], global, group };
            let shares = (0..steps).flat_map(|step| range.parts(blind).map(move |part| part.share(step, steps)));
            let mut seen = BTreeMap::<_, [u64; 3]>::new();
            for part in shares.flat_map(|part| part.dispatches(limits)) {
                prop_assert!(part.is_one_dispatch(limits));
                for local in positions(from_fn(|axis| part.count[axis] * u64::from(part.group[axis]))) {
                    let item: [u64; 3] = from_fn(|axis| part.first_item[axis] + local[axis]);
                    let id = from_fn(|axis| part.first_group[axis] + local[axis] / u64::from(part.group[axis]));
                    prop_assert!(blind || id == from_fn(|axis| item[axis] / u64::from(group[axis])));
                    prop_assert!(seen.insert(item, id).is_none());
                }
            }
            prop_assert!(seen.len() as u64 == range.items() && positions(global).all(|item| seen.contains_key(&item)));
        }

        #[test]
        fn chosen_groups_are_within_limits(global in [1..100_000u64, 1..300, 1..300], target in 0..9u32) {
            let (target, limits) = (1 << target, [1024, 1024, 64]);
            let dividing = dividing_group(global, target, limits);
            let range = NdRange { dimensions: 3, offset: [0; 3], global, group: dividing };
            prop_assert!(range.is_uniform());
            for group in [dividing, blind_group(global, target, limits)] {
                prop_assert!((1..=target).contains(&group.iter().product()) && group[2] <= limits[2]);
            }
        }
    }

    #[test]
    fn chooses_usual_groups() {
        let limits = [1024, 1024, 64];
        assert_eq!(dividing_group([1 << 20, 1, 1], 256, limits), [256, 1, 1]);
        assert_eq!(dividing_group([1920, 1080, 1], 256, limits), [64, 4, 1]);
        assert_eq!(dividing_group([1000, 1, 1], 256, limits), [250, 1, 1]);
        assert_eq!(blind_group([1_000_003, 1, 1], 256, limits), [256, 1, 1]);
    }

    #[test]
    fn a_dispatch_spans_under_two_billion_items() {
        let range = NdRange { dimensions: 1, offset: [0; 3], global: [1 << 32, 1, 1], group: [256, 1, 1] };
        let counts = range.parts(false).flat_map(|part| part.dispatches([u32::MAX; 3])).map(|part| part.count[0]);
        assert!(counts.eq([(1 << 23) - 1, (1 << 23) - 1, 2]));
    }
}
