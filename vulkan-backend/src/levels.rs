//! Commands that are put off, so that independent chains of them can share their barriers.
//!
//! A barrier holds back all that follows it, so chains that are recorded one after another also run so. Here each
//! command goes one level above the last that it conflicts with. Recorded level by level, the chains run side by side.

use ash::vk;

use crate::{Access, Footprint, Region};

/// It has no descriptors.
pub(crate) struct Dispatch {
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub pushed: Vec<u8>,
    pub count: [u32; 3],
}

/// Commands of which no two conflict.
#[derive(Default)]
pub(crate) struct Level {
    footprint: Footprint,
    /// Each with its source first.
    pub copies: Vec<[Region; 2]>,
    pub dispatches: Vec<Dispatch>,
    pub dispatch_accesses: Vec<Access>,
}

#[derive(Default)]
pub(crate) struct Levels(pub Vec<Level>);

impl Levels {
    /// The lowest level that is above all those that some accesses conflict with.
    #[inline]
    pub fn lowest_for(&self, accesses: &[Access]) -> usize {
        let conflicts = |level: &Level| accesses.iter().any(|access| level.footprint.conflicts_with(access));
        self.0.iter().rposition(conflicts).map_or(0, |index| index + 1)
    }

    /// Makes room for a command, at a level that [`Self::lowest_for`] gave.
    pub fn enter(&mut self, index: usize, accesses: &[Access]) -> &mut Level {
        if index == self.0.len() {
            self.0.push(Level::default());
        }
        let level = &mut self.0[index];
        accesses.iter().for_each(|access| level.footprint.add(access));
        level
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_goes_just_above_its_last_conflict() {
        let mut levels = Levels::default();
        let mut place = |reads: u64, writes: u64| {
            let accesses = [(reads, false), (writes, true)].map(|(at, writes)| Access::new(at..at + 1, writes));
            let index = levels.lowest_for(&accesses);
            levels.enter(index, &accesses);
            index
        };
        assert_eq!([place(0, 0), place(0, 0), place(0, 0)], [0, 1, 2]);
        assert_eq!([place(1, 1), place(1, 1)], [0, 1]);
        assert_eq!([place(1, 2), place(1, 3), place(4, 1), place(0, 5), place(6, 7)], [2, 2, 3, 3, 0]);
    }
}
