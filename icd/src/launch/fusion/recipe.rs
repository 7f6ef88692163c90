//! A *recipe* is a kind of run that has been seen, and what has come of it.
//!
//! Once its runs have repeated and taken long enough, fused code is compiled in the background. That takes turns with
//! the separate launches, and stays only if it is clearly faster, since holding launches back can leave the device idle.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use scoria_locks::{Mutex, rank};

use super::code::{Fused, Shape};
use super::is_eager;
use super::run::{Run, Step};
use crate::base::error::Result;
use crate::base::workers;
use crate::device::Description;

/// Of the recipes that start with one kernel: how many are remembered, and how many are ever compiled.
const MOST_RECIPES: usize = 32;
const MOST_COMPILED: u32 = 8;
const LEAST_REPEATS: u32 = 3;
const TRIAL_RUNS: u32 = 8;
const LEAST_SPEED_UP: f64 = 1.2;
const MOST_DOUBT: u32 = 16;
/// After so many runs in a row that could gain nothing by fusing, only one in so many launches of a kernel may start a run.
const VAIN_RUNS_BEFORE_REST: u32 = 16;
const REST: u32 = 61;

/// Those that start with one kernel.
#[derive(Default)]
pub struct Recipes {
    has_compiled: AtomicBool,
    vain_runs: AtomicU32,
    rest: AtomicU32,
    list: Mutex<rank::Recipes, List>,
}

#[derive(Default)]
struct List {
    recipes: Vec<Arc<Recipe>>,
    compiled: u32,
}

pub struct Recipe {
    pub shape: Shape,
    pub steps: Vec<Step>,
    /// `None` if it did not build.
    code: OnceLock<Option<Fused>>,
    record: Mutex<rank::Recipe, Record>,
}

#[derive(Default)]
struct Record {
    repeats: u32,
    nanos: u64,
    is_ordered: bool,
    /// The runs of its trial, after one that is not timed, and those whose times have come.
    turns: u32,
    judged: u32,
    /// The sum of the logarithms of the separate launches' times per element, less that of the fused code's.
    lead: f64,
    has_lost: bool,
    /// Grows with each wrong guess, and shrinks with each right one.
    doubt: u32,
    /// How many more times it is not to be expected.
    pause: u32,
}

/// How one run is done.
pub enum Turn {
    Fused,
    Timed { is_fused: bool },
}

impl Recipes {
    /// Whether a launch should start no run. Following runs takes time, which a kernel that is always alone is spared.
    pub fn rests(&self) -> bool {
        let rest = self.rest.load(Relaxed);
        if rest > 0 {
            self.rest.store(rest - 1, Relaxed);
        }
        rest > 0
    }

    pub fn note_run(&self, is_vain: bool) {
        let vain_runs = if is_vain { self.vain_runs.load(Relaxed) + 1 } else { 0 };
        self.vain_runs.store(vain_runs.min(VAIN_RUNS_BEFORE_REST), Relaxed);
        if vain_runs >= VAIN_RUNS_BEFORE_REST && !is_eager() {
            self.rest.store(REST, Relaxed);
        }
    }

    /// Those that a run which starts so is likely to follow.
    pub fn expected(&self, first: &Step, shape: impl FnOnce() -> Shape, found: &mut Vec<Arc<Recipe>>) {
        if self.has_compiled.load(Relaxed) {
            let (shape, list) = (shape(), self.list.lock());
            let starts_so = |recipe: &&Arc<Recipe>| recipe.shape == shape && recipe.steps[0] == *first;
            found.extend(list.recipes.iter().filter(starts_so).filter(|recipe| recipe.is_expected()).cloned());
        }
    }

    /// The recipe of a run, which is new if there is room for it.
    pub fn find(&self, run: &Run, shape: Shape) -> Option<Arc<Recipe>> {
        let recipes = &mut self.list.lock().recipes;
        if let Some(known) = recipes.iter().find(|recipe| recipe.shape == shape && recipe.steps == run.steps) {
            return Some(known.clone());
        }
        if recipes.len() >= MOST_RECIPES {
            let repeats = |(index, recipe): (usize, &Arc<Recipe>)| {
                let record = recipe.record.lock();
                (!record.is_ordered).then_some((record.repeats, index))
            };
            let (_, rarest) = recipes.iter().enumerate().filter_map(repeats).min()?;
            recipes.remove(rarest);
        }
        let (code, record) = Default::default();
        recipes.push(Arc::new(Recipe { shape, steps: run.steps.clone(), code, record }));
        recipes.last().cloned()
    }

    /// Counts a run that was not fused. Each recipe costs twice as much to earn as the last. Returns whether such a run
    /// may yet be fused.
    pub fn learn(&self, run: &Run, device: &Description) -> bool {
        let Some(recipe) = self.find(run, Shape::of(device, run.elements)) else { return false };
        let mut list = self.list.lock();
        let mut record = recipe.record.lock();
        record.repeats = record.repeats.saturating_add(1);
        record.nanos += run.nanos;
        let is_earned =
            record.repeats >= LEAST_REPEATS && record.nanos >= device.tuning().nanos_before_variant << list.compiled;
        if is_earned && !record.is_ordered && list.compiled < MOST_COMPILED {
            record.is_ordered = true;
            list.compiled += 1;
            self.has_compiled.store(true, Relaxed);
            let recipe = recipe.clone();
            workers::BUILDS.spawn(move || _ = recipe.compile());
        }
        let has_failed = record.has_lost || recipe.code.get().is_some_and(Option::is_none);
        !has_failed && (record.is_ordered || list.compiled < MOST_COMPILED)
    }
}

impl Recipe {
    pub fn code(&self) -> Option<&Fused> {
        self.code.get()?.as_ref()
    }

    /// No lock may be held.
    pub fn compile(&self) -> Result<()> {
        if self.code.get().is_none() {
            let code = Fused::compile(&self.steps, self.shape)?;
            self.code.get_or_init(|| code);
        }
        Ok(())
    }

    fn is_expected(&self) -> bool {
        let mut record = self.record.lock();
        let is_paused = record.pause > 0;
        record.pause -= u32::from(is_paused);
        self.code().is_some() && !record.has_lost && !is_paused
    }

    /// Launches have waited in vain for the rest of it.
    pub fn doubt(&self) {
        let mut record = self.record.lock();
        record.pause = (1 << record.doubt) - 1;
        record.doubt = (record.doubt + 2).min(MOST_DOUBT);
    }

    /// A run has followed it to its end.
    pub fn take_turn(&self, can_time: bool) -> Turn {
        let mut record = self.record.lock();
        record.doubt = record.doubt.saturating_sub(1);
        if is_eager() || !can_time || record.turns > TRIAL_RUNS {
            return Turn::Fused;
        }
        record.turns += 1;
        match record.turns.checked_sub(2) {
            // A first run is slow: caches are cold, and some drivers compile only now.
            None => Turn::Fused,
            Some(turn) => Turn::Timed { is_fused: turn.count_ones() % 2 == 0 },
        }
    }

    pub fn judge(&self, is_fused: bool, nanos_per_element: f64) {
        let mut record = self.record.lock();
        record.lead += if is_fused { -nanos_per_element.ln() } else { nanos_per_element.ln() };
        record.judged += 1;
        if record.judged == TRIAL_RUNS
            && let Some(code) = self.code()
        {
            let speed_up = (2.0 * record.lead / f64::from(TRIAL_RUNS)).exp();
            log::info!("the chain {} is {speed_up:.2} times as fast when fused", code.name);
            record.has_lost = speed_up < LEAST_SPEED_UP;
        }
    }
}
