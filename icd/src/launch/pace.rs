//! How long a kernel's launches take, from the timings of earlier ones.
//!
//! A device runs a *wave* of work-items at once. Fewer take hardly less time, and more take longer in proportion. Until
//! a launch like it has been timed, one whose code has a loop may take any time. It then ends its batch, and if it is
//! large it is cut into a few steps. Nothing waits for a timing.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use scoria_interface::ArgumentKind;

use super::Launch;
use super::arguments::number;
use crate::command::forecast::{Forecast, Load, STEP_NANOS, Share};

/// A shorter launch stays whole, and so can have variants.
const SHORTEST_CUT_NANOS: u64 = 400_000_000;
/// A full batch of launches this short is still a short job.
pub const HARMLESS_NANOS: u64 = 1_000_000;
/// Timings cannot tell shorter launches apart.
const RESOLUTION_NANOS: u64 = 1_000;
/// More than a wave takes for each word of code that has no loop.
const NANOS_PER_WORD: u64 = 50;

#[derive(Default)]
pub struct Pace {
    latest: Timing,
    /// The one that says most of a large launch. Of a launch in steps, the slowest step.
    widest: Timing,
    /// Of the launch whose steps are ending.
    slowest_step: Timing,
    /// The largest [`magnitude`] of any timed launch.
    magnitude: AtomicU32,
    has_loops: OnceLock<bool>,
}

/// No work-items stand for no timing.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub items: u64,
    pub nanos: u64,
}

#[derive(Default)]
struct Timing {
    items: AtomicU64,
    nanos: AtomicU64,
}

impl Timing {
    fn get(&self) -> Sample {
        Sample { items: self.items.load(Relaxed), nanos: self.nanos.load(Relaxed) }
    }

    fn set(&self, sample: Sample) {
        self.nanos.store(sample.nanos, Relaxed);
        self.items.store(sample.items, Relaxed);
    }
}

impl Sample {
    fn scaled_to(self, items: u64) -> u64 {
        if items == self.items { self.nanos } else { (self.nanos as f64 * items as f64 / self.items as f64) as u64 }
    }

    fn is_slower_than(self, other: Self) -> bool {
        other.items == 0 || self.nanos > other.scaled_to(self.items)
    }
}

/// What a launch's time depends on.
#[derive(Clone, Copy)]
pub struct Size {
    items: u64,
    wave: u64,
    /// The groups along its longest axis, across which it is cut.
    slices: u64,
    magnitude: u32,
    /// The most that a wave can take, if the code has no loop.
    wave_nanos: Option<u64>,
}

impl Size {
    pub fn of(launch: &Launch) -> Self {
        let (device, function) = (launch.module.engine.device, launch.function());
        let spirv = &launch.general().shader.code.spirv;
        let has_loops = *function.tuner.pace.has_loops.get_or_init(|| has_loops(spirv));
        let group_items = launch.range.group.iter().product::<u32>();
        let (most_groups, most_items) = (device.tuning().groups_per_unit, device.tuning().items_per_unit);
        Self {
            items: launch.range.items(),
            wave: u64::from(device.adapter.compute_units) * u64::from(most_items.min(most_groups * group_items)),
            slices: launch.range.most_shares(),
            magnitude: if has_loops { magnitude(launch) } else { 0 },
            wave_nanos: (!has_loops).then_some(spirv.len() as u64 * NANOS_PER_WORD),
        }
    }

    /// The steps for a launch that takes this long. One of less than a wave would leave the device idle and end no sooner.
    fn steps_for(&self, nanos: u64) -> u64 {
        if nanos < SHORTEST_CUT_NANOS {
            return 1;
        }
        nanos.div_ceil(STEP_NANOS).min(self.items / self.wave).min(self.slices).max(1)
    }

    /// The steps that cost little even if the launch turns out short: a few, or one for every so many waves.
    fn affordable_steps(&self) -> u64 {
        let waves = self.items / self.wave;
        (waves / 4).min(16).max(waves / 128).clamp(1, 64)
    }
}

impl Pace {
    pub fn latest(&self) -> Sample {
        self.latest.get()
    }

    /// The likely time of so many work-items, for choices of speed. A small launch says little of a much larger one.
    pub fn estimate(&self, items: u64) -> u64 {
        let latest = self.latest();
        if latest.items == 0 { items / 16 } else { latest.scaled_to(items.min(latest.items.saturating_mul(16))) }
    }

    /// The time of a launch that is like those that were timed, if they were short. It spares most launches a forecast.
    pub fn harmless_nanos(&self, launch: &Launch) -> Option<u64> {
        let (widest, items) = (self.widest.get(), launch.range.items());
        let is_short = items > 0 && items == widest.items && widest.nanos < HARMLESS_NANOS;
        let is_no_harder = || self.has_loops.get() == Some(&false) || magnitude(launch) <= self.magnitude.load(Relaxed);
        (is_short && is_no_harder()).then_some(widest.nanos)
    }

    pub fn forecast(&self, size: &Size) -> Forecast {
        let (latest, widest) = (self.latest(), self.widest.get());
        let is_like_latest = size.items < widest.items / 2 && size.items / 2 <= latest.items;
        let sample = if is_like_latest { latest } else { widest };
        let (mut known, mut feared) = (0, u64::MAX);
        if sample.items > 0 {
            known = Sample { items: sample.items.max(size.wave), ..sample }.scaled_to(size.items.max(size.wave));
            let in_proportion = Sample { nanos: sample.nanos.max(RESOLUTION_NANOS), ..sample }.scaled_to(size.items);
            let growth = size.magnitude.saturating_sub(self.magnitude.load(Relaxed)).min(63);
            feared = known.max(in_proportion).saturating_mul(1 << growth);
        }
        if let Some(wave_nanos) = size.wave_nanos {
            feared = feared.min(wave_nanos.saturating_mul(size.items / size.wave + 1));
        }
        let steps = size.steps_for(known);
        let known_load = Load { steps, nanos: known / steps };
        if feared < HARMLESS_NANOS || feared / 2 <= known {
            return Forecast { known: known_load, feared: known_load };
        }
        let steps = size.steps_for(feared).min(size.affordable_steps()).max(steps);
        Forecast { known: known_load, feared: Load { steps, nanos: (feared / steps).min(STEP_NANOS) } }
    }

    /// Takes the timing of one share of a launch.
    pub fn learn(&self, size: &Size, share: Share, sample: Sample) {
        self.latest.set(sample);
        self.magnitude.fetch_max(size.magnitude, Relaxed);
        let widest = self.widest.get();
        if share.steps == 1 {
            if sample.items >= size.wave.min(widest.items / 2) || sample.nanos > widest.nanos {
                self.widest.set(sample);
            }
            return;
        }
        if share.step == 0 || sample.is_slower_than(self.slowest_step.get()) {
            self.slowest_step.set(sample);
        }
        let slowest = self.slowest_step.get();
        if share.step + 1 == share.steps || widest.items < size.wave / 2 || slowest.is_slower_than(widest) {
            self.widest.set(slowest);
        }
    }
}

/// The bits of all a launch's integer arguments. Each further one may double the turns of a loop.
fn magnitude(launch: &Launch) -> u32 {
    let mut bits = 0;
    for (index, argument) in launch.function().signature.arguments.iter().enumerate() {
        if let ArgumentKind::Value { integer: true, .. } = argument.kind {
            bits += u64::BITS - number(launch.value(index)).leading_zeros();
        }
    }
    bits
}

pub fn has_loops(spirv: &[u32]) -> bool {
    const HEADER_WORDS: usize = 5;
    const OP_LOOP_MERGE: u32 = 246;
    let mut position = HEADER_WORDS;
    while let Some(&word) = spirv.get(position) {
        if word & 0xffff == OP_LOOP_MERGE {
            return true;
        }
        position += (word as usize >> 16).max(1);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    const WAVE: u64 = 1 << 14;
    const SECOND: u64 = 1_000_000_000;

    fn looping(items: u64) -> Size {
        Size { items, wave: WAVE, slices: items.div_ceil(256), magnitude: 0, wave_nanos: None }
    }

    /// Launches as forecast, and returns the number of steps. `nanos` gives a step's time.
    fn launch(pace: &Pace, size: Size, nanos: impl Fn(Share) -> u64) -> u64 {
        let steps = pace.forecast(&size).feared.steps;
        for share in (0..steps).map(|step| Share { step, steps }) {
            pace.learn(&size, share, Sample { items: size.items / steps, nanos: nanos(share) });
        }
        steps
    }

    #[test]
    fn a_long_launch_keeps_its_split() {
        let pace = Pace::default();
        let steps = [(); 4].map(|()| launch(&pace, looping(1024 * WAVE), |share| 32 * SECOND / share.steps));
        assert_eq!(steps, [16, 128, 128, 128]);
    }

    #[test]
    fn the_slowest_step_decides() {
        let pace = Pace::default();
        launch(&pace, looping(1024 * WAVE), |share| if share.step == 3 { SECOND } else { 1000 });
        assert_eq!(pace.forecast(&looping(1024 * WAVE)).feared.steps, 64);
    }

    #[test]
    fn short_launches_of_mixed_sizes_are_soon_whole_and_stay_so() {
        let pace = Pace::default();
        let round = || [1, 1024 * WAVE, 64].map(|items| launch(&pace, looping(items), |_| 5000));
        assert_eq!([round(), round(), round()], [[1, 16, 1], [1; 3], [1; 3]]);
        assert!(!pace.forecast(&looping(1024 * WAVE)).is_guess());
    }

    #[test]
    fn code_without_loops_needs_no_timing() {
        let size = |items| Size { wave_nanos: Some(20_000), ..looping(items) };
        assert!(!Pace::default().forecast(&size(8 * WAVE)).is_guess());
        assert_eq!(Pace::default().forecast(&size(4096 * WAVE)).feared.steps, 1);
    }

    #[test]
    fn a_much_larger_argument_is_feared_once() {
        let (pace, larger) = (Pace::default(), Size { magnitude: 20, ..looping(64) });
        launch(&pace, looping(64), |_| 2000);
        assert_eq!(pace.forecast(&larger).feared.nanos, STEP_NANOS);
        launch(&pace, larger, |_| 2000);
        assert!(!pace.forecast(&larger).is_guess());
    }

    #[test]
    fn a_step_has_a_wave_and_a_slice() {
        let pace = Pace::default();
        launch(&pace, looping(WAVE), |_| 100 * SECOND);
        assert_eq!(pace.forecast(&looping(3 * WAVE)).feared.steps, 3);
        assert_eq!(pace.forecast(&Size { slices: 5, ..looping(64 * WAVE) }).feared.steps, 5);
    }
}
