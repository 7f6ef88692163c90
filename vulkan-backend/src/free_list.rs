//! A best-fit allocator of ranges. Its cost grows with the logarithm of the number of gaps, not with what is in use.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Default)]
pub(crate) struct FreeList {
    ends_by_start: BTreeMap<u64, u64>,
    sizes_and_starts: BTreeSet<(u64, u64)>,
}

impl FreeList {
    /// Takes `size` from the front of the smallest gap that has it.
    pub fn take(&mut self, size: u64) -> Option<Range<u64>> {
        let &(gap, start) = self.sizes_and_starts.range((size, 0)..).next()?;
        self.remove(&(start..start + gap));
        self.insert(start + size..start + gap);
        Some(start..start + size)
    }

    /// Frees a range. If that makes all of `whole` free, withdraws `whole` from the list and returns true.
    pub fn give(&mut self, mut range: Range<u64>, whole: &Range<u64>) -> bool {
        if let Some((&start, &end)) = self.ends_by_start.range(..range.start).next_back()
            && end == range.start
        {
            self.remove(&(start..end));
            range.start = start;
        }
        if let Some(&end) = self.ends_by_start.get(&range.end) {
            self.remove(&(range.end..end));
            range.end = end;
        }
        let emptied = range == *whole;
        if !emptied {
            self.insert(range);
        }
        emptied
    }

    /// Adds a gap that touches no other.
    pub fn insert(&mut self, gap: Range<u64>) {
        if !gap.is_empty() {
            self.ends_by_start.insert(gap.start, gap.end);
            self.sizes_and_starts.insert((gap.end - gap.start, gap.start));
        }
    }

    fn remove(&mut self, gap: &Range<u64>) {
        self.ends_by_start.remove(&gap.start);
        self.sizes_and_starts.remove(&(gap.end - gap.start, gap.start));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_a_bitmap(steps in prop::collection::vec((any::<bool>(), 1..40usize), 1..200)) {
            let whole = 0..256;
            let (mut list, mut used, mut live) = (FreeList::default(), [false; 256], Vec::<Range<u64>>::new());
            list.insert(whole.clone());
            for (frees, number) in steps {
                if frees && !live.is_empty() {
                    let range = live.swap_remove(number % live.len());
                    used[range.start as usize..range.end as usize].fill(false);
                    prop_assert_eq!(list.give(range, &whole), live.is_empty());
                    if live.is_empty() {
                        list.insert(whole.clone());
                    }
                } else if let Some(range) = list.take(number as u64) {
                    let taken = &mut used[range.start as usize..range.end as usize];
                    prop_assert!(taken.len() == number && !taken.contains(&true));
                    taken.fill(true);
                    live.push(range);
                } else {
                    prop_assert!(used.windows(number).all(|window| window.contains(&true)));
                }
            }
        }
    }
}
