//! Timing a kernel's launches, and the variants that it earns by them.
//!
//! A few launches are timed, ever more rarely. Once launches that no variant serves have taken long enough, the kernel's
//! [`Contest`] gets a candidate for the facts of the latest.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use scoria_interface::Facts;
use scoria_locks::{Mutex, rank};
use scoria_quirks::{Quirks, Tuning};
use scoria_settings::Mode;

use super::contest::{Contest, Run, Turn, Verdict};
use super::module::Module;
use super::pace::{HARMLESS_NANOS, Pace, Sample, Size};
use super::variant::Variant;
use super::verify::{Comparer, Said};
use super::{Launch, facts, habits, tactics, verify};
use crate::base::error::Result;
use crate::command::forecast::{Forecast, Share};
use crate::engine::work::Encoder;
use crate::shader::pipelines::Effort;

/// What a timed launch takes even when it does nothing.
const TIMING_OVERHEAD_NANOS: u64 = 3_000;
/// A shorter launch is all overhead, and a variant could not help it.
const SHORTEST_WORTHY_NANOS: u64 = 3_500;
/// Timing costs a launch this long nothing to speak of, so each of them is timed.
const ALWAYS_TIMED_NANOS: u64 = 5_000_000;
/// A variant of so much code can take seconds to compile.
const DEAR_WORDS: u64 = 40_000;
/// Past this size a Vulkan driver's time grows far faster than the code, and an exit would have to wait for it.
const HUGE_WORDS: u64 = 100_000;

#[derive(Default)]
pub struct Tuner {
    launches: AtomicU64,
    pub(super) pace: Pace,
    has_candidates: AtomicBool,
    pub(super) contest: Mutex<rank::Tuner, Contest>,
    pub said: Said,
}

impl Tuner {
    /// Those that a later process should start with.
    pub fn verdicts(&self) -> Vec<Verdict> {
        self.contest.lock().verdicts()
    }

    /// Adopts an earlier process's verdicts, as far as the caches still have their variants.
    pub fn recall(&self, module: &Arc<Module>, function: usize, verdicts: &[Verdict]) {
        for verdict in verdicts {
            let Some(winner) = verdict.recall_winner(module, function) else { continue };
            self.contest.lock().adopt(module, function, verdict.clone(), winner);
            self.has_candidates.store(true, Relaxed);
        }
    }

    pub fn forecast(&self, launch: &Launch) -> Forecast {
        if !launch.module.engine.device.tuning().splits_long_launches {
            return Forecast::BRIEF;
        }
        if let Some(nanos) = self.pace.harmless_nanos(launch) {
            return Forecast::of(nanos);
        }
        let mut forecast = self.pace.forecast(&Size::of(launch));
        // Only a whole launch can use the variant that the user has asked for.
        if is_eager(scoria_settings::get().variants) {
            forecast.feared.steps = forecast.known.steps;
        }
        forecast
    }

    /// Whether later launches like this one will use the same code.
    pub fn is_settled(&self, launch: &Launch) -> bool {
        let mode = scoria_settings::get().variants;
        if mode == Mode::Verify {
            return !launch.is_plain();
        }
        let is_tuned = mode == Mode::Auto && launch.is_plain();
        !is_tuned
            || self.pace.latest().items > 0 && self.pace.estimate(launch.range.items()) < SHORTEST_WORTHY_NANOS
            || self.contest.lock().is_settled()
    }

    /// With variants forced or verified, makes sure that there is one for the launch.
    pub fn force(&self, launch: &Launch) -> Result<()> {
        let mode = scoria_settings::get().variants;
        if !is_eager(mode) || !launch.is_plain() {
            return Ok(());
        }
        // Every replica is aligned alike, and the first always exists.
        let mut facts = Facts { most_lanes: Facts::ALL_LANES, ..facts::of(launch, 0) };
        let contest = self.contest.lock();
        if contest.serves(&facts, launch.arena) {
            return Ok(());
        }
        let is_full = contest.is_full();
        // So that tests meet both kinds, half of all kernels start with their arguments' values. Most get a tactic.
        let coin = launch.module.source.key("values", &launch.function().signature.name).bytes()[0];
        if mode == Mode::Plain || !contest.is_empty() || coin.is_multiple_of(2) {
            facts = facts::plain(facts, &launch.general().shader.code);
        }
        if mode == Mode::Verify || is_full {
            facts = contest.lasting(facts);
        }
        drop(contest);
        if mode == Mode::Verify {
            if let Some(reason) = verify::obstacle(launch).or(is_full.then_some("it is launched in too many ways")) {
                verify::skip(launch.function(), reason);
                return Ok(());
            }
            // It would otherwise be built under the engine's lock.
            Comparer::get(launch.module.engine)?;
        }
        let with_tactic = match mode {
            Mode::Plain => Some(Facts { most_lanes: 1, ..facts.clone() }),
            _ => tactics::apply(coin / 2 % (tactics::COUNT + 1), &facts, launch),
        };
        let best = Variant::obtain(
            &launch.module,
            launch.index,
            with_tactic.as_ref().unwrap_or(&facts),
            launch.arena,
            Effort::Compile,
        )?;
        self.contest.lock().add_settled(facts, launch.arena, best);
        self.has_candidates.store(true, Relaxed);
        Ok(())
    }

    /// Records a share of a launch with the best code there is for it, timed if that is due.
    pub fn encode(&self, encoder: &mut Encoder, launch: &Launch, share: Share) -> Result<()> {
        let (items, forecast) = (launch.items_in(share), self.forecast(launch));
        let (nanos, feared) = (self.pace.estimate(items), forecast.feared.nanos);
        encoder.batch.nanos += if feared < HARMLESS_NANOS { nanos } else { nanos.max(feared) };
        let (variant, trial) = if share.steps == 1 { self.choose(encoder, launch, nanos) } else { (None, None) };
        let has_grown = items / 16 > self.pace.latest().items.max(1024) && nanos < SHORTEST_WORTHY_NANOS;
        // A timed launch runs alone, so one that could share the device is timed only as often as a short one.
        let is_long = nanos.max(feared) >= ALWAYS_TIMED_NANOS && launch.narrow_nanos(encoder).is_none();
        let may_be_long = is_long || forecast.is_guess() || share.steps > 1;
        let wants_timing = trial.is_some() || has_grown || may_be_long;
        if let Some(variant) = &variant {
            encoder.batch.hold(variant);
        }
        match variant.as_deref() {
            Some(variant) if scoria_settings::get().variants == Mode::Verify => {
                let general = |encoder: &mut Encoder| self.dispatch(encoder, launch, share, None, None, wants_timing);
                verify::encode(encoder, launch, variant, nanos, general)
            }
            variant => self.dispatch(encoder, launch, share, variant, trial, wants_timing),
        }
    }

    fn dispatch(
        &self,
        encoder: &mut Encoder,
        launch: &Launch,
        share: Share,
        variant: Option<&Variant>,
        trial: Option<Turn>,
        wants_timing: bool,
    ) -> Result<()> {
        // Launches are encoded one at a time, under their engine's lock.
        let count = self.launches.load(Relaxed) + 1;
        self.launches.store(count, Relaxed);
        let is_due = wants_timing || count.is_power_of_two();
        let is_distorted = count == 1 && encoder.engine.device.has(Quirks::COMPILES_AT_FIRST_RUN);
        if !is_due || is_distorted || !encoder.can_time() {
            return launch.dispatch(encoder, share, variant);
        }
        encoder.commands.barrier();
        let start = encoder.commands.stamp()?;
        launch.dispatch(encoder, share, variant)?;
        let end = encoder.commands.stamp()?;
        let (module, index) = (launch.module.clone(), launch.index);
        let (size, items) = (Size::of(launch), launch.items_in(share));
        encoder.batch.on_finish(move |times| {
            let (tuner, nanos) =
                (&module.functions[index].tuner, times.stamps[end].saturating_sub(times.stamps[start]));
            tuner.pace.learn(&size, share, Sample { items, nanos: nanos.saturating_sub(TIMING_OVERHEAD_NANOS) });
            let nanos_per_item = nanos.max(1) as f64 / items as f64;
            if trial.is_some_and(|turn| tuner.contest.lock().judge(&module, index, turn, nanos_per_item)) {
                habits::remember(&module, index);
            }
        });
        Ok(())
    }

    /// Returns the variant to use, and the launch's part in a trial.
    fn choose(&self, encoder: &Encoder, launch: &Launch, nanos: u64) -> (Option<Arc<Variant>>, Option<Turn>) {
        let mode = scoria_settings::get().variants;
        let is_worthy = nanos >= SHORTEST_WORTHY_NANOS && self.pace.latest().items > 0;
        // A variant may be what made the launch short.
        if mode == Mode::Off || !(is_worthy || self.has_candidates.load(Relaxed)) || !launch.is_plain() {
            return (None, None);
        }
        let mut facts = facts::of(launch, encoder.slot);
        if is_eager(mode) {
            facts.most_lanes = Facts::ALL_LANES;
        }
        let words = launch.general().shader.code.spirv.len() as u64;
        let earning = earning_nanos(encoder.engine.device.tuning(), words);
        let nanos = if is_worthy && mode == Mode::Auto { nanos } else { 0 };
        let mut contest = self.contest.lock();
        let run = Run { nanos, earning, is_dear: words > DEAR_WORDS };
        let chosen = contest.choose(launch, facts, run, encoder.can_time());
        self.has_candidates.store(!contest.is_empty(), Relaxed);
        chosen
    }
}

/// The time on the device that earns a kernel of this size its first variant.
fn earning_nanos(tuning: &Tuning, words: u64) -> u64 {
    let for_size = words * tuning.nanos_per_word_before_variant * (words / HUGE_WORDS).max(1).pow(2);
    tuning.nanos_before_variant.max(for_size)
}

/// Whether a variant is compiled before a launch, and need not be earned.
fn is_eager(mode: Mode) -> bool {
    matches!(mode, Mode::Plain | Mode::Force | Mode::Verify)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_that_holds_up_the_queue_is_earned_by_more_time_than_it_costs() {
        // Lavapipe's compile times for kernels of PyOpenCL, OpenMM and LightGBM.
        let words_and_millis = [(1_054, 50), (11_465, 800), (16_328, 1_776)];
        let mut drivers = scoria_quirks::DRIVERS.iter().filter(|it| it.quirks.contains(Quirks::COMPILES_AT_FIRST_RUN));
        let is_patient =
            |tuning| words_and_millis.iter().all(|&(words, ms)| earning_nanos(tuning, words) > ms * 1_000_000);
        assert!(drivers.clone().count() > 0 && drivers.all(|driver| is_patient(&driver.tuning)));
    }
}
