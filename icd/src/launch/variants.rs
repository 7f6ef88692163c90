//! Timing a kernel's launches, and the variants that it earns by them.
//!
//! A few launches are timed, ever more rarely. Once launches that no variant serves have taken long enough, one is
//! compiled in the background for the facts of the latest. It then takes turns with the best code so far, and replaces
//! that only if it is no slower. A coarsened variant is followed in this by one with half as many lanes. Then the winner
//! meets a variant in which the arguments that have kept their values are constants, and last one for each of the
//! `tactics`. Later processes start with the winners.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use scoria_interface::{Code, Facts, Unrolling};
use scoria_locks::{Mutex, rank};
use scoria_quirks::Quirks;
use scoria_settings::Mode;
use serde::{Deserialize, Serialize};

use super::compiled::Compiled;
use super::module::Module;
use super::pace::{HARMLESS_NANOS, Pace, Sample, Size};
use super::verify::{Comparer, Said, Schedule};
use super::{Launch, facts, habits, tactics, verify};
use crate::base::error::Result;
use crate::base::{process, workers};
use crate::command::forecast::{Forecast, Share};
use crate::engine::work::Encoder;
use crate::shader::pipelines::{Choice, Effort};

/// What a timed launch takes even when it does nothing.
const TIMING_OVERHEAD_NANOS: u64 = 3_000;
/// A shorter launch is all overhead, and a variant could not help it.
const SHORTEST_WORTHY_NANOS: u64 = 3_500;
/// Timing costs a launch this long nothing to speak of, so each of them is timed.
const ALWAYS_TIMED_NANOS: u64 = 5_000_000;
/// How many timed launches decide a trial: fewer if they are long, which makes them steady and dear.
const TRIAL_LAUNCHES: u32 = 16;
const LONG_TRIAL_LAUNCHES: u32 = 4;
const LONG_NANOS: u64 = 500_000;
/// A coarsened variant that wins by this much need not meet a finer one.
const CLEAR_WIN: f64 = 2.0;
const MOST_CANDIDATES: usize = 12;
/// Arguments count as steady after this many launches, and this many times the run that earns a first variant.
const STEADY_LAUNCHES: u32 = 4;
const STEADY_EARNINGS: u64 = 4;
const MOST_REFINEMENTS: usize = 2;
/// Each tactic takes this many times that run to earn, and must win by more than noise.
const TACTIC_EARNINGS: u64 = 8;
const TACTIC_MARGIN: f64 = 1.03;
/// The rest of them are left for the launches of the next process.
const MOST_REMEMBERED: usize = 6;
/// A large kernel takes longer to compile, and so must have run for longer: this much for each word of its code.
const EARNING_NANOS_PER_WORD: u64 = 200;
/// Past this size a Vulkan driver's time grows far faster than the code, and an exit would have to wait for it.
const HUGE_WORDS: u64 = 100_000;

#[derive(Default)]
pub struct Tuner {
    launches: AtomicU64,
    pub(super) pace: Pace,
    has_candidates: AtomicBool,
    state: Mutex<rank::Tuner, State>,
    pub said: Said,
}

#[derive(Default)]
struct State {
    unserved_nanos: u64,
    /// Never removed, so an index stays valid.
    candidates: Vec<Candidate>,
    /// How many of them, at the front, come from an earlier process.
    recalled: usize,
}

/// The launches for which some facts hold.
struct Candidate {
    facts: Facts,
    arena: u32,
    /// `None` for the general code.
    best: Option<Arc<Variant>>,
    stage: Stage,
    has_served: bool,
    /// Until a candidate with values has been made of this one.
    steady: Option<Steady>,
    tactics_tried: u8,
    nanos_towards_tactic: u64,
}

/// What has held for the launches that a settled candidate has served.
#[derive(Default)]
struct Steady {
    facts: Option<Facts>,
    launches: u32,
    nanos: u64,
}

impl Candidate {
    fn new(facts: Facts, arena: u32, best: Option<Arc<Variant>>, stage: Stage) -> Self {
        let steady = (!facts.folds_values).then(Steady::default);
        Self { facts, arena, best, stage, has_served: false, steady, tactics_tried: 0, nanos_towards_tactic: 0 }
    }

    /// Notes a launch. Gives, once, the facts that have held for long enough, if there are values among them.
    fn steady_facts(&mut self, facts: &Facts, nanos: u64, earning: u64) -> Option<Facts> {
        let steady = self.steady.as_mut().filter(|_| matches!(self.stage, Stage::Settled))?;
        steady.facts = Some(steady.facts.as_ref().map_or_else(|| facts.clone(), |known| facts::common(known, facts)));
        (steady.launches, steady.nanos) = (steady.launches.saturating_add(1), steady.nanos.saturating_add(nanos));
        if steady.launches < STEADY_LAUNCHES || steady.nanos < STEADY_EARNINGS * earning {
            return None;
        }
        self.steady.take()?.facts.filter(|facts| facts.arguments.iter().any(|argument| argument.value.is_some()))
    }

    /// Notes a launch. Gives the facts for the next tactic, once it is earned and all other trials are over.
    fn next_tactic(&mut self, launch: &Launch, nanos: u64, earning: u64) -> Option<Facts> {
        if self.tactics_tried == tactics::COUNT || self.steady.is_some() || !matches!(self.stage, Stage::Settled) {
            return None;
        }
        self.nanos_towards_tactic += nanos;
        if self.nanos_towards_tactic < TACTIC_EARNINGS * earning {
            return None;
        }
        self.nanos_towards_tactic = 0;
        let uncoarsened = || Facts { most_lanes: 1, ..self.facts.clone() };
        let best = self.best.as_ref().map_or_else(uncoarsened, |best| best.facts.clone());
        (self.tactics_tried..tactics::COUNT).find_map(|tactic| {
            self.tactics_tried = tactic + 1;
            tactics::apply(tactic, &best, launch)
        })
    }
}

/// What trials have found for the launches for which some facts hold.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    facts: Facts,
    arena: u32,
    /// What the winning variant was compiled for, or none if the general code won.
    winner: Option<Facts>,
    /// False if no trial has ended yet. A short process leaves its trials to the next.
    is_decided: bool,
    tactics_tried: u8,
}

enum Stage {
    Compiling,
    Trial(Trial),
    Settled,
}

struct Trial {
    challenger: Arc<Variant>,
    length: u32,
    has_run: bool,
    launched: u32,
    judged: u32,
    /// The sum of the logarithms of the best code's times per work-item, less that of the challenger's.
    lead: f64,
}

pub struct Variant {
    pub compiled: Compiled,
    pub choice: Choice,
    pub schedule: Schedule,
    pub facts: Facts,
}

impl Variant {
    pub fn code(&self) -> &Code {
        &self.compiled.shader.code
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let shape = |it: &Self| (it.facts.group_size, it.facts.sub_group_size);
        self.code().spirv == other.code().spirv && shape(self) == shape(other)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Facts { group_size, folds_values, unrolling, arrays_in_memory, sub_group_size, .. } = self.facts;
        write!(out, "{} lanes, groups of {group_size:?}", self.code().coarsening.lanes)?;
        if let Some(size) = sub_group_size {
            write!(out, ", sub-groups of {size}")?;
        }
        let features = [
            (folds_values, "its arguments' values"),
            (unrolling == Unrolling::More, "more unrolling"),
            (unrolling == Unrolling::Less, "less unrolling"),
            (arrays_in_memory, "arrays in memory"),
        ];
        features.iter().filter(|(is_on, _)| *is_on).try_for_each(|(_, feature)| write!(out, ", {feature}"))
    }
}

impl Tuner {
    /// Those that a later process should start with.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let state = self.state.lock();
        let mut kept = Vec::from_iter(&state.candidates);
        if kept.len() > MOST_REMEMBERED {
            kept.retain(|candidate| candidate.has_served);
            kept.truncate(MOST_REMEMBERED);
        }
        let verdict = |Candidate { facts, arena, best, stage, tactics_tried, .. }: &Candidate| Verdict {
            facts: facts.clone(),
            arena: *arena,
            winner: best.as_ref().map(|variant| variant.facts.clone()),
            // One with values starts with the winner of the candidate that it refines.
            is_decided: matches!(stage, Stage::Settled) || *tactics_tried > 0 || best.is_some() && !facts.folds_values,
            tactics_tried: tactics_tried.saturating_sub((!matches!(stage, Stage::Settled)).into()),
        };
        kept.into_iter().map(verdict).collect()
    }

    /// Adopts an earlier process's verdicts, as far as the caches still have their variants.
    pub fn recall(&self, module: &Arc<Module>, function: usize, verdicts: &[Verdict]) {
        for Verdict { facts, arena, winner, is_decided, tactics_tried } in verdicts.iter().cloned() {
            let mut best = None;
            if let Some(winner) = winner {
                let Ok(variant @ Some(_)) = obtain(module, function, &winner, arena, Effort::Recall) else { continue };
                best = variant;
            }
            let mut state = self.state.lock();
            if is_decided {
                state
                    .candidates
                    .push(Candidate { tactics_tried, ..Candidate::new(facts, arena, best, Stage::Settled) });
            } else {
                state.add_open(module, function, facts, arena, best);
            }
            state.recalled += 1;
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
        let is_open = |candidate: &Candidate| !matches!(candidate.stage, Stage::Settled);
        let state = self.state.lock();
        !is_tuned
            || self.pace.latest().items > 0 && self.pace.estimate(launch.range.items()) < SHORTEST_WORTHY_NANOS
            || !state.candidates.is_empty() && !state.candidates.iter().any(is_open)
    }

    /// With variants forced or verified, makes sure that there is one for the launch.
    pub fn force(&self, launch: &Launch) -> Result<()> {
        let mode = scoria_settings::get().variants;
        if !is_eager(mode) || !launch.is_plain() {
            return Ok(());
        }
        // Every replica is aligned alike, and the first always exists.
        let mut facts = Facts { most_lanes: Facts::ALL_LANES, ..facts::of(launch, 0) };
        let state = self.state.lock();
        if state.serving(&facts, launch.arena).is_some() {
            return Ok(());
        }
        let is_full = state.candidates.len() >= MOST_CANDIDATES;
        // So that tests meet both kinds, half of all kernels start with their arguments' values. Most get a tactic.
        let coin = launch.module.source.key("values", &launch.function().signature.name).bytes()[0];
        if mode == Mode::Plain || !state.candidates.is_empty() || coin.is_multiple_of(2) {
            facts = facts::plain(facts, &launch.general().shader.code);
        }
        if mode == Mode::Verify || is_full {
            facts = state.lasting(facts);
        }
        drop(state);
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
        let best = obtain(
            &launch.module,
            launch.index,
            with_tactic.as_ref().unwrap_or(&facts),
            launch.arena,
            Effort::Compile,
        )?;
        self.state.lock().candidates.push(Candidate::new(facts, launch.arena, best, Stage::Settled));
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
            if trial.is_some_and(|turn| tuner.state.lock().judge(&module, index, turn, nanos_per_item)) {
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
        let mut state = self.state.lock();
        let words = launch.general().shader.code.spirv.len() as u64;
        let for_size = words * EARNING_NANOS_PER_WORD * (words / HUGE_WORDS).max(1).pow(2);
        let earning = encoder.engine.device.tuning().nanos_before_variant.max(for_size);
        let (count, nanos) = (state.candidates.len(), if is_worthy && mode == Mode::Auto { nanos } else { 0 });
        let Some(index) = state.serving(&facts, launch.arena) else {
            state.unserved_nanos += nanos;
            if count < MOST_CANDIDATES && state.unserved_nanos >= earning << (count - state.recalled) {
                state.propose(launch, facts::plain(facts, &launch.general().shader.code));
                self.has_candidates.store(true, Relaxed);
            }
            return (None, None);
        };
        if count < MOST_CANDIDATES
            && let Some(steady) = state.candidates[index].steady_facts(&facts, nanos, earning)
        {
            state.refine(launch, index, steady);
        }
        if let Some(facts) = state.candidates[index].next_tactic(launch, nanos, earning) {
            state.candidates[index].stage = Stage::Compiling;
            challenge(&launch.module, launch.index, index, facts, launch.arena);
        }
        let Candidate { best, stage, has_served, .. } = &mut state.candidates[index];
        *has_served = true;
        match stage {
            // A first run is slow: caches are cold, and some drivers compile only now.
            Stage::Trial(trial) if !trial.has_run && encoder.can_time() => {
                trial.has_run = true;
                (Some(trial.challenger.clone()), None)
            }
            Stage::Trial(trial) if trial.launched < trial.length && encoder.can_time() => {
                // The Thue-Morse order is fair to launches that alternate, and to those that grow steadily.
                let is_challenger = trial.launched.count_ones() % 2 == 0;
                trial.launched += 1;
                let variant = if is_challenger { Some(trial.challenger.clone()) } else { best.clone() };
                (variant, Some(Turn { candidate: index, is_challenger }))
            }
            _ => (best.clone(), None),
        }
    }
}

/// Whether a variant is compiled before a launch, and need not be earned.
fn is_eager(mode: Mode) -> bool {
    matches!(mode, Mode::Plain | Mode::Force | Mode::Verify)
}

#[derive(Clone, Copy)]
struct Turn {
    candidate: usize,
    is_challenger: bool,
}

impl State {
    /// The first candidate whose facts hold for a launch. One with values goes before the one that it refines.
    fn serving(&self, facts: &Facts, arena: u32) -> Option<usize> {
        let holds = |(_, it): &(usize, &Candidate)| it.arena == arena && facts::implies(facts, &it.facts);
        let serving = self.candidates.iter().enumerate().filter(holds);
        serving.min_by_key(|(_, candidate)| !candidate.facts.folds_values).map(|(index, _)| index)
    }

    /// The facts without what has varied between launches, since that will again.
    fn lasting(&self, facts: Facts) -> Facts {
        let is_alike =
            |earlier: &&Facts| earlier.group_size == facts.group_size && earlier.most_lanes == facts.most_lanes;
        let alike = self.candidates.iter().map(|candidate| &candidate.facts).filter(is_alike);
        alike.fold(facts.clone(), |facts, earlier| facts::common(&facts, earlier))
    }

    fn propose(&mut self, launch: &Launch, facts: Facts) {
        let facts = self.lasting(facts);
        self.add_open(&launch.module, launch.index, facts, launch.arena, None);
        self.unserved_nanos = 0;
    }

    /// Adds a candidate for those of a settled one's launches that have the steady values.
    fn refine(&mut self, launch: &Launch, settled: usize, steady: Facts) {
        let Candidate { facts, best, .. } = &self.candidates[settled];
        // What an earlier process found steady may not have lasted into this one, and would not last again.
        let is_refined = |other: &Candidate| other.facts.folds_values && facts::implies(&other.facts, facts);
        if self.candidates.iter().filter(|other| is_refined(other)).count() >= MOST_REFINEMENTS {
            return;
        }
        self.add_open(&launch.module, launch.index, steady, launch.arena, best.clone());
    }

    /// Adds a candidate, and starts on the first variant that is to meet `best`.
    fn add_open(
        &mut self,
        module: &Arc<Module>,
        function: usize,
        facts: Facts,
        arena: u32,
        best: Option<Arc<Variant>>,
    ) {
        let most_lanes = best.as_ref().map_or(facts.most_lanes, |best| best.facts.most_lanes);
        challenge(module, function, self.candidates.len(), Facts { most_lanes, ..facts.clone() }, arena);
        self.candidates.push(Candidate::new(facts, arena, best, Stage::Compiling));
    }

    /// Returns whether the trial has ended.
    fn judge(&mut self, module: &Arc<Module>, function: usize, turn: Turn, nanos_per_item: f64) -> bool {
        let candidate = &mut self.candidates[turn.candidate];
        let Stage::Trial(trial) = &mut candidate.stage else { return false };
        trial.lead += if turn.is_challenger { -nanos_per_item.ln() } else { nanos_per_item.ln() };
        trial.judged += 1;
        if trial.judged < trial.length {
            return false;
        }
        let speed_up = (2.0 * trial.lead / f64::from(trial.length)).exp();
        let (name, challenger) = (&module.functions[function].signature.name, &trial.challenger);
        log::info!("a variant of {name} with {challenger} is {speed_up:.2} times the best so far");
        let (lanes, is_tactic) = (challenger.code().coarsening.lanes, candidate.tactics_tried > 0);
        if speed_up >= if is_tactic { TACTIC_MARGIN } else { 1.0 } {
            candidate.best = Some(trial.challenger.clone());
        }
        candidate.stage = Stage::Settled;
        let is_past_the_best = speed_up < 1.0 && candidate.best.is_some();
        if lanes > 1 && speed_up < CLEAR_WIN && !is_past_the_best && !candidate.facts.folds_values && !is_tactic {
            candidate.stage = Stage::Compiling;
            let finer = Facts { most_lanes: lanes / 2, ..candidate.facts.clone() };
            challenge(module, function, turn.candidate, finer, candidate.arena);
        }
        true
    }
}

/// Compiles a variant in the background, and then puts it on trial.
fn challenge(module: &Arc<Module>, function: usize, candidate: usize, facts: Facts, arena: u32) {
    let module = Arc::downgrade(module);
    workers::BUILDS.spawn(move || {
        let Some(module) = module.upgrade() else { return };
        habits::remember(&module, function);
        let variant = obtain(&module, function, &facts, arena, Effort::Compile).ok().flatten();
        let tuner = &module.functions[function].tuner;
        if process::check_not_exiting().is_err() {
            return;
        }
        let length = if tuner.pace.latest().nanos >= LONG_NANOS { LONG_TRIAL_LAUNCHES } else { TRIAL_LAUNCHES };
        let trial =
            |challenger| Stage::Trial(Trial { challenger, length, has_run: false, launched: 0, judged: 0, lead: 0.0 });
        let candidate = &mut tuner.state.lock().candidates[candidate];
        let is_new = |variant: &&Arc<Variant>| !candidate.best.as_ref().is_some_and(|best| best.is_same_as(variant));
        candidate.stage = variant.as_ref().filter(is_new).cloned().map_or(Stage::Settled, trial);
    });
}

fn obtain(module: &Module, function: usize, facts: &Facts, arena: u32, effort: Effort) -> Result<Option<Arc<Variant>>> {
    let Some(compiled) = Compiled::obtain(module, function, Some(facts), effort)? else { return Ok(None) };
    let constants = compiled.shader.code.specialisation(facts.group_size, arena);
    let pipeline = process::unless_exiting(|| compiled.shader.obtain(constants, effort))?;
    let (schedule, facts) = (Schedule::default(), facts.clone());
    Ok(pipeline.map(|pipeline| Arc::new(Variant { compiled, choice: Choice::own(pipeline), schedule, facts })))
}
