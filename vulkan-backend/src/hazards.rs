//! The barrier planner: decides, from byte ranges alone, which commands must wait for earlier ones.

use std::ops::Range;

/// A range of addresses that a command reads, or writes and perhaps reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    pub range: Range<u64>,
    pub writes: bool,
    /// If it writes by nothing but atomic additions whose results it ignores. Such writes commute.
    pub sums: Option<Summand>,
}

/// The integers that an access adds to. Sums of different widths carry differently, and so do not commute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summand {
    Word,
    DoubleWord,
}

impl Access {
    pub fn new(range: Range<u64>, writes: bool) -> Self {
        Self { range, writes, sums: None }
    }

    /// An access that may touch any memory.
    pub fn anywhere(writes: bool) -> Self {
        Self::new(0..u64::MAX, writes)
    }
}

/// Sorted ranges that neither overlap nor touch.
#[derive(Debug, Default)]
struct RangeSet(Vec<Range<u64>>);

impl RangeSet {
    fn overlaps(&self, range: &Range<u64>) -> bool {
        // Commands often go through memory in order.
        if self.0.last().is_none_or(|last| last.end <= range.start) {
            return false;
        }
        let first = self.0.partition_point(|held| held.end <= range.start);
        self.0.get(first).is_some_and(|held| held.start < range.end)
    }

    fn insert(&mut self, range: &Range<u64>) {
        if self.0.last().is_none_or(|last| last.end < range.start) {
            return self.0.push(range.clone());
        }
        let first = self.0.partition_point(|held| held.end < range.start);
        let count = self.0[first..].iter().take_while(|held| held.start <= range.end).count();
        if count == 0 {
            return self.0.insert(first, range.clone());
        }
        self.0[first] = self.0[first].start.min(range.start)..self.0[first + count - 1].end.max(range.end);
        self.0.drain(first + 1..first + count);
    }
}

/// The union of some accesses.
#[derive(Debug, Default)]
pub struct Footprint {
    reads: RangeSet,
    writes: RangeSet,
    /// By [`Summand`].
    sums: [RangeSet; 2],
}

impl Footprint {
    /// Whether `access` shares a byte with an earlier one, and their order matters.
    pub fn conflicts_with(&self, Access { range, writes, sums }: &Access) -> bool {
        let other_sums = |kind: Summand| *sums != Some(kind) && self.sums[kind as usize].overlaps(range);
        !range.is_empty()
            && (self.writes.overlaps(range)
                || *writes && self.reads.overlaps(range)
                || other_sums(Summand::Word)
                || other_sums(Summand::DoubleWord))
    }

    pub fn add(&mut self, access: &Access) {
        let set = match access.sums {
            _ if access.range.is_empty() => return,
            Some(kind) => &mut self.sums[kind as usize],
            None if access.writes => &mut self.writes,
            None => &mut self.reads,
        };
        set.insert(&access.range);
    }

    fn clear(&mut self) {
        self.reads.0.clear();
        self.writes.0.clear();
        self.sums.iter_mut().for_each(|sums| sums.0.clear());
    }
}

/// All that a batch touches, to order it against other streams. It is sorted only when another stream asks.
#[derive(Default)]
pub(crate) struct AccessLog {
    unsorted: Vec<Access>,
    sorted: Footprint,
    /// How many of the unsorted ones have been handed out.
    taken: usize,
}

impl AccessLog {
    pub fn add(&mut self, accesses: &[Access]) {
        self.unsorted.extend_from_slice(accesses);
    }

    /// Those that were added since the last call.
    pub fn take_new(&mut self) -> &[Access] {
        let first = std::mem::replace(&mut self.taken, self.unsorted.len());
        &self.unsorted[first..]
    }

    /// Whether any of these conflicts with one that has been taken.
    pub fn conflicts_with(&mut self, accesses: &[Access]) -> bool {
        for access in self.unsorted.drain(..std::mem::take(&mut self.taken)) {
            self.sorted.add(&access);
        }
        accesses.iter().any(|access| self.sorted.conflicts_with(access))
    }

    pub fn clear(&mut self) {
        self.unsorted.clear();
        self.sorted.clear();
        self.taken = 0;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Compute,
    Transfer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Barrier {
    /// Orders dispatches against dispatches only, which leaves the copy engine out of it.
    Compute,
    Full,
}

#[derive(Debug, Default)]
pub(crate) struct Planner {
    /// Since the last barrier.
    pending: Footprint,
    /// Since the last full barrier.
    has_transfers: bool,
    has_compute_barriers: bool,
}

impl Planner {
    /// Takes the next command, and returns the barrier that must go before it.
    pub fn admit(&mut self, stage: Stage, accesses: &[Access]) -> Option<Barrier> {
        let conflicts = accesses.iter().any(|access| self.pending.conflicts_with(access));
        let barrier = match stage {
            Stage::Compute if conflicts && !self.has_transfers => Some(Barrier::Compute),
            // What a compute barrier made the planner forget is still unordered against transfers.
            Stage::Transfer if self.has_compute_barriers => Some(Barrier::Full),
            _ => conflicts.then_some(Barrier::Full),
        };
        if let Some(barrier) = barrier {
            self.pass(barrier);
        }
        self.has_transfers |= stage == Stage::Transfer;
        accesses.iter().for_each(|access| self.pending.add(access));
        barrier
    }

    /// Notes that a barrier was recorded.
    pub fn pass(&mut self, barrier: Barrier) {
        self.pending.clear();
        self.has_transfers = false;
        self.has_compute_barriers = barrier == Barrier::Compute;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Command = (Stage, Vec<Access>);

    fn commands() -> impl Strategy<Value = Vec<Command>> {
        let access = prop_oneof![
            30 => (0..200u64, 0..24u64, any::<bool>())
                .prop_map(|(start, size, writes)| Access::new(start..start + size, writes)),
            1 => any::<bool>().prop_map(Access::anywhere),
        ];
        let stage = prop_oneof![3 => Just(Stage::Compute), 1 => Just(Stage::Transfer)];
        prop::collection::vec((stage, prop::collection::vec(access, 0..4)), 0..40)
    }

    fn clash((_, earlier): &Command, (_, later): &Command) -> bool {
        let share_a_byte = |a: &Access, b: &Access| (0..256).any(|at| a.range.contains(&at) && b.range.contains(&at));
        earlier.iter().any(|a| later.iter().any(|b| (a.writes || b.writes) && share_a_byte(a, b)))
    }

    fn plan(commands: &[Command]) -> Vec<Option<Barrier>> {
        let mut planner = Planner::default();
        commands.iter().map(|(stage, accesses)| planner.admit(*stage, accesses)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_barrier_separates_every_conflict(commands in commands()) {
            let barriers = plan(&commands);
            for (later, second) in commands.iter().enumerate() {
                for (earlier, first) in commands[..later].iter().enumerate().filter(|(_, first)| clash(first, second)) {
                    let between = &barriers[earlier + 1..=later];
                    let dispatches = first.0 == Stage::Compute && second.0 == Stage::Compute;
                    let has = |barrier| between.contains(&Some(barrier));
                    prop_assert!(has(Barrier::Full) || dispatches && has(Barrier::Compute));
                }
            }
        }

        #[test]
        fn no_dispatch_waits_without_a_conflict(commands in commands()) {
            let mut since = 0;
            for (index, _) in plan(&commands).iter().enumerate().filter(|(_, barrier)| barrier.is_some()) {
                let command = &commands[index];
                let conflicts = commands[since..index].iter().any(|earlier| clash(earlier, command));
                prop_assert!(conflicts || command.0 == Stage::Transfer);
                since = index;
            }
        }
    }

    #[test]
    fn only_sums_of_one_width_commute() {
        let sum = |kind| Access { sums: Some(kind), ..Access::new(0..8, true) };
        let kinds = [sum(Summand::Word), sum(Summand::DoubleWord), Access::new(0..8, false), Access::new(0..8, true)];
        for (first, earlier) in kinds.iter().enumerate() {
            let mut footprint = Footprint::default();
            footprint.add(earlier);
            for (second, later) in kinds.iter().enumerate() {
                assert_eq!(footprint.conflicts_with(later), first != second || first == 3);
            }
        }
    }
}
