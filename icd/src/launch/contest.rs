//! The trials that find a kernel's best code for each kind of its launches.
//!
//! A variant is compiled in the background. It then takes turns with the best code so far, and replaces that only if it
//! is no slower. A coarsened variant is followed in this by one with half as many lanes. Then the winner meets a variant
//! in which the arguments that have kept their values are constants, and last one for each of the `tactics`. Later
//! processes start with the winners.

use std::sync::Arc;
use std::time::{Duration, Instant};

use scoria_interface::Facts;
use serde::{Deserialize, Serialize};

use super::module::Module;
use super::variant::Variant;
use super::{Launch, facts, habits, tactics};
use crate::base::{process, workers};
use crate::shader::pipelines::Effort;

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
/// A dear variant is for a kernel that takes one part in so many of the program's time.
const DEAR_SHARE: u32 = 16;
/// The rest of them are left for the launches of the next process.
const MOST_REMEMBERED: usize = 6;

#[derive(Default)]
pub struct Contest {
    unserved: Unserved,
    /// Never removed, so an index stays valid.
    candidates: Vec<Candidate>,
    /// How many of them, at the front, come from an earlier process.
    recalled: usize,
}

/// What a launch adds towards more compiling.
#[derive(Clone, Copy)]
pub struct Run {
    pub nanos: u64,
    /// The time that earns the kernel its first variant.
    pub earning: u64,
    /// Whether a variant would take seconds to compile, which an exit would have to wait for.
    pub is_dear: bool,
}

/// The time of the launches that no variant has served.
#[derive(Default)]
struct Unserved {
    nanos: u64,
    drained_at: Option<Instant>,
}

impl Unserved {
    /// Takes away a share of the time that has passed, so that only a kernel with more than that share earns anything.
    fn drain(&mut self, now: Instant) {
        let passed = self.drained_at.replace(now).map_or(Duration::ZERO, |then| now - then);
        self.nanos = self.nanos.saturating_sub((passed / DEAR_SHARE).as_nanos() as u64);
    }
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
    fn steady_facts(&mut self, facts: &Facts, Run { nanos, earning, .. }: Run) -> Option<Facts> {
        let steady = self.steady.as_mut().filter(|_| matches!(self.stage, Stage::Settled))?;
        steady.facts = Some(steady.facts.as_ref().map_or_else(|| facts.clone(), |known| facts::common(known, facts)));
        (steady.launches, steady.nanos) = (steady.launches.saturating_add(1), steady.nanos.saturating_add(nanos));
        if steady.launches < STEADY_LAUNCHES || steady.nanos < STEADY_EARNINGS * earning {
            return None;
        }
        self.steady.take()?.facts.filter(|facts| facts.arguments.iter().any(|argument| argument.value.is_some()))
    }

    /// Notes a launch. Gives the facts for the next tactic, once it is earned and all other trials are over.
    fn next_tactic(&mut self, launch: &Launch, Run { nanos, earning, .. }: Run) -> Option<Facts> {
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

impl Verdict {
    /// Gives none if the caches no longer have it.
    pub fn recall_winner(&self, module: &Module, function: usize) -> Option<Option<Arc<Variant>>> {
        let Some(winner) = &self.winner else { return Some(None) };
        Variant::obtain(module, function, winner, self.arena, Effort::Recall).ok()?.map(Some)
    }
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

#[derive(Clone, Copy)]
pub struct Turn {
    candidate: usize,
    is_challenger: bool,
}

impl Contest {
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.candidates.len() >= MOST_CANDIDATES
    }

    pub fn is_settled(&self) -> bool {
        !self.is_empty() && self.candidates.iter().all(|candidate| matches!(candidate.stage, Stage::Settled))
    }

    pub fn serves(&self, facts: &Facts, arena: u32) -> bool {
        self.serving(facts, arena).is_some()
    }

    pub fn add_settled(&mut self, facts: Facts, arena: u32, best: Option<Arc<Variant>>) {
        self.candidates.push(Candidate::new(facts, arena, best, Stage::Settled));
    }

    /// Those that a later process should start with.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let mut kept = Vec::from_iter(&self.candidates);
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

    pub fn adopt(&mut self, module: &Arc<Module>, function: usize, verdict: Verdict, winner: Option<Arc<Variant>>) {
        let Verdict { facts, arena, is_decided, tactics_tried, .. } = verdict;
        if is_decided {
            self.candidates.push(Candidate { tactics_tried, ..Candidate::new(facts, arena, winner, Stage::Settled) });
        } else {
            self.add_open(module, function, facts, arena, winner);
        }
        self.recalled += 1;
    }

    /// Notes a launch. Returns the variant to use, and the launch's part in a trial.
    pub fn choose(
        &mut self,
        launch: &Launch,
        facts: Facts,
        run: Run,
        can_time: bool,
    ) -> (Option<Arc<Variant>>, Option<Turn>) {
        let Some(index) = self.serving(&facts, launch.arena) else {
            let borrowed = self.borrow(launch, &facts);
            if run.is_dear {
                self.unserved.drain(Instant::now());
            }
            // A variant of its own would then gain about as much as a tactic does.
            self.unserved.nanos += if borrowed.is_some() { run.nanos / TACTIC_EARNINGS } else { run.nanos };
            if !self.is_full() && self.unserved.nanos >= run.earning << (self.candidates.len() - self.recalled) {
                self.propose(launch, facts::plain(facts, &launch.general().shader.code));
            }
            return (borrowed, None);
        };
        if !self.is_full()
            && let Some(steady) = self.candidates[index].steady_facts(&facts, run)
        {
            self.refine(launch, index, steady);
        }
        if let Some(facts) = self.candidates[index].next_tactic(launch, run) {
            self.candidates[index].stage = Stage::Compiling;
            challenge(&launch.module, launch.index, index, facts, launch.arena);
        }
        let Candidate { best, stage, has_served, .. } = &mut self.candidates[index];
        *has_served = true;
        match stage {
            // A first run is slow: caches are cold, and some drivers compile only now.
            Stage::Trial(trial) if !trial.has_run && can_time => {
                trial.has_run = true;
                (Some(trial.challenger.clone()), None)
            }
            Stage::Trial(trial) if trial.launched < trial.length && can_time => {
                // The Thue-Morse order is fair to launches that alternate, and to those that grow steadily.
                let is_challenger = trial.launched.count_ones() % 2 == 0;
                trial.launched += 1;
                let variant = if is_challenger { Some(trial.challenger.clone()) } else { best.clone() };
                (variant, Some(Turn { candidate: index, is_challenger }))
            }
            Stage::Compiling if best.is_none() => (self.borrow(launch, &facts), None),
            _ => (best.clone(), None),
        }
    }

    /// A winner among launches of another size that can run this one too, with its own groups. Of those, the coarsest.
    fn borrow(&self, launch: &Launch, facts: &Facts) -> Option<Arc<Variant>> {
        let winners = self.candidates.iter().filter(|it| it.arena == launch.arena).filter_map(|it| it.best.as_ref());
        let shortest_row = launch.is_blind().then_some(tactics::FULL_ROW);
        let fits = |winner: &&Arc<Variant>| {
            winner.code().coarsening.lanes <= facts.most_lanes
                && facts::hold_resized(facts, launch.range.global[0], shortest_row, &winner.facts)
        };
        let merit =
            |winner: &&Arc<Variant>| (winner.code().coarsening.lanes, winner.facts.group_size == facts.group_size);
        winners.filter(fits).max_by_key(merit).cloned()
    }

    /// The first candidate whose facts hold for a launch. One with values goes before the one that it refines.
    fn serving(&self, facts: &Facts, arena: u32) -> Option<usize> {
        let holds = |(_, it): &(usize, &Candidate)| it.arena == arena && facts::implies(facts, &it.facts);
        let serving = self.candidates.iter().enumerate().filter(holds);
        serving.min_by_key(|(_, candidate)| !candidate.facts.folds_values).map(|(index, _)| index)
    }

    /// The facts without what has varied between launches, since that will again.
    pub fn lasting(&self, facts: Facts) -> Facts {
        let is_alike =
            |earlier: &&Facts| earlier.group_size == facts.group_size && earlier.most_lanes == facts.most_lanes;
        let alike = self.candidates.iter().map(|candidate| &candidate.facts).filter(is_alike);
        alike.fold(facts.clone(), |facts, earlier| facts::common(&facts, earlier))
    }

    fn propose(&mut self, launch: &Launch, facts: Facts) {
        let facts = self.lasting(facts);
        self.add_open(&launch.module, launch.index, facts, launch.arena, None);
        self.unserved.nanos = 0;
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
    pub fn judge(&mut self, module: &Arc<Module>, function: usize, turn: Turn, nanos_per_item: f64) -> bool {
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
        let variant = Variant::obtain(&module, function, &facts, arena, Effort::Compile).ok().flatten();
        let tuner = &module.functions[function].tuner;
        if process::check_not_exiting().is_err() {
            return;
        }
        let length = if tuner.pace.latest().nanos >= LONG_NANOS { LONG_TRIAL_LAUNCHES } else { TRIAL_LAUNCHES };
        let trial =
            |challenger| Stage::Trial(Trial { challenger, length, has_run: false, launched: 0, judged: 0, lead: 0.0 });
        let candidate = &mut tuner.contest.lock().candidates[candidate];
        let is_new = |variant: &&Arc<Variant>| !candidate.best.as_ref().is_some_and(|best| best.is_same_as(variant));
        candidate.stage = variant.as_ref().filter(is_new).cloned().map_or(Stage::Settled, trial);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_share_of_the_time_adds_up() {
        let after_launches_of = |millis: u64| {
            let (mut unserved, start) = (Unserved::default(), Instant::now());
            for turn in 0..11 {
                unserved.drain(start + turn * Duration::from_millis(160));
                unserved.nanos += millis * 1_000_000;
            }
            unserved.nanos / 1_000_000
        };
        assert_eq!([9, 20].map(after_launches_of), [9, 120]);
    }
}
