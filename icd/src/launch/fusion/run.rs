//! A *run* is a queue's latest launches, as far back as they could be fused.

use std::sync::{Arc, Weak};

use scoria_interface::Binding;
use smallvec::SmallVec;

use super::footprint::{Area, Footprint};
use crate::launch::Launch;
use crate::launch::module::Module;

const MOST_MEMBERS: usize = 32;
/// What a launch costs the host and the device, beside its work.
const OVERHEAD_NANOS: u64 = 2_000;

#[derive(Default)]
pub struct Run {
    pub steps: Vec<Step>,
    pub elements: u64,
    /// All that its launches touch, with none clashing. Their indices are the numbers of the chain's arrays.
    pub areas: Vec<Area>,
    /// An estimate of its time, unfused.
    pub nanos: u64,
    fingerprints: Vec<u64>,
}

/// As much of one launch as fused code depends on.
#[derive(Clone)]
pub struct Step {
    pub module: Weak<Module>,
    pub function: usize,
    pub uses: SmallVec<[Use; 4]>,
}

/// Which of the run's areas an argument leads to.
#[derive(Clone, Copy, PartialEq)]
pub struct Use {
    argument: u32,
    pub array: u32,
    stride: Option<u32>,
    /// How many low bits, at most 4, are zero in the area's address.
    pub zeros: u8,
}

impl Use {
    pub fn binding(&self) -> Option<Binding> {
        Some(Binding { argument: self.argument, array: self.array, stride: self.stride? })
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.module.ptr_eq(&other.module) && self.function == other.function && self.uses == other.uses
    }
}

impl Run {
    /// The step that a launch would be, if it could come next.
    ///
    /// One that repeats an earlier launch cannot. So a loop makes one run of each turn, and a kernel that is launched
    /// many times to be timed does its work each time.
    pub fn step_for(&self, launch: &Launch, footprint: &Footprint) -> Option<Step> {
        let has_other_count = !self.steps.is_empty() && footprint.elements != self.elements;
        if self.steps.len() == MOST_MEMBERS || has_other_count || self.fingerprints.contains(&footprint.fingerprint) {
            return None;
        }
        let (mut uses, mut count) = (SmallVec::<[Use; 4]>::new(), self.areas.len() as u32);
        for &(argument, ref area) in &footprint.areas {
            let mut array = None;
            for (known, index) in self.areas.iter().zip(0..) {
                if known.is_same(area) {
                    array = Some(index);
                } else if known.clashes(area) {
                    return None;
                }
            }
            let mut own = footprint.areas.iter().zip(&uses);
            let array = array.or_else(|| Some(own.find(|((_, earlier), _)| earlier.is_same(area))?.1.array));
            let zeros = area.addresses.start.trailing_zeros().min(4) as u8;
            uses.push(Use { argument, array: array.unwrap_or(count), stride: area.stride, zeros });
            count += u32::from(array.is_none());
        }
        Some(Step { module: Arc::downgrade(&launch.module), function: launch.index, uses })
    }

    pub fn push(&mut self, step: Step, launch: &Launch, footprint: &Footprint) {
        for ((_, area), Use { array, .. }) in footprint.areas.iter().zip(&step.uses) {
            match self.areas.get_mut(*array as usize) {
                Some(known) => known.writes |= area.writes,
                None => self.areas.push(area.clone()),
            }
        }
        self.steps.push(step);
        self.fingerprints.push(footprint.fingerprint);
        self.elements = footprint.elements;
        self.nanos += OVERHEAD_NANOS + launch.function().tuner.pace.estimate(launch.range.items());
    }

    pub fn clear(&mut self) {
        self.steps.clear();
        self.areas.clear();
        self.fingerprints.clear();
        self.nanos = 0;
    }
}
