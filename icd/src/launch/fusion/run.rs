//! A *run* is a queue's latest launches, as far back as they could be fused.

use std::sync::{Arc, Weak};

use scoria_interface::Binding;
use smallvec::SmallVec;

use super::footprint::{Area, Footprint};
use crate::launch::Launch;
use crate::launch::module::Module;

pub const MOST_MEMBERS: usize = 32;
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
    /// With how many low bits, at most 4, are zero in the array's address.
    pub bindings: SmallVec<[(Binding, u8); 4]>,
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.module.ptr_eq(&other.module) && self.function == other.function && self.bindings == other.bindings
    }
}

impl Run {
    /// Whether a launch could come next.
    ///
    /// One that repeats an earlier launch cannot. So a loop makes one run of each turn, and a kernel that is launched
    /// many times to be timed does its work each time.
    pub fn admits(&self, footprint: &Footprint) -> bool {
        let clashes = |(_, area): &(u32, Area)| self.areas.iter().any(|known| known.clashes(area));
        self.steps.is_empty()
            || self.steps.len() < MOST_MEMBERS
                && footprint.elements == self.elements
                && !self.fingerprints.contains(&footprint.fingerprint)
                && !footprint.areas.iter().any(clashes)
    }

    /// The step that a launch would be.
    pub fn step_for(&self, launch: &Launch, footprint: &Footprint) -> Step {
        let mut new = SmallVec::<[&Area; 4]>::new();
        let mut bindings = SmallVec::new();
        for &(argument, ref area) in &footprint.areas {
            let known = self.areas.iter().chain(new.iter().copied()).position(|known| known.is_same(area));
            let array = known.unwrap_or(self.areas.len() + new.len()) as u32;
            if known.is_none() {
                new.push(area);
            }
            if let Some(stride) = area.stride {
                let zeros = area.addresses.start.trailing_zeros().min(4) as u8;
                bindings.push((Binding { argument, array, stride }, zeros));
            }
        }
        Step { module: Arc::downgrade(&launch.module), function: launch.index, bindings }
    }

    pub fn push(&mut self, step: Step, launch: &Launch, footprint: &Footprint) {
        for (_, area) in &footprint.areas {
            match self.areas.iter_mut().find(|known| known.is_same(area)) {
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
