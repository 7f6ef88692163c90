//! Fusing consecutive launches of element-wise kernels into one.
//!
//! A queue's [`Fuser`] follows its runs of such launches, and counts how often each kind repeats. Launches are held back
//! only while they follow a kind that has fused code. They are then issued as one [`Chain`].

mod chain;
mod code;
mod footprint;
mod recipe;
mod run;

use std::sync::Arc;
use std::time::{Duration, Instant};

use scoria_settings::Mode;

pub use self::chain::Chain;
use self::code::Shape;
pub use self::footprint::Footprint;
pub use self::recipe::{Recipe, Recipes};
use self::run::Run;
use super::Launch;
use crate::device::Description;

/// A wrong guess that kept launches waiting for less than this has done no harm.
const HARMLESS_WAIT: Duration = Duration::from_micros(100);

/// Whether every run is held back and fused, however rare.
pub fn is_eager() -> bool {
    matches!(scoria_settings::get().variants, Mode::Force | Mode::Verify)
}

/// A quick look at whether a launch may join a run, or start one if there is none.
#[inline(always)]
pub fn is_candidate(launch: &Launch, has_run: bool) -> bool {
    launch.general().shader.code.element_wise.is_some() && (has_run || !launch.function().recipes.rests())
}

pub struct Fuser {
    device: &'static Description,
    run: Run,
    /// The recipes that the run has followed so far.
    guesses: Vec<Arc<Recipe>>,
    /// All of the run's launches, or none.
    held: Vec<Launch>,
    held_since: Instant,
}

/// What to do with a launch.
pub enum Verdict {
    /// Issue it, as part of no run.
    Ignore,
    Issue,
    /// Give it to [`Fuser::hold`].
    Hold,
    /// Release the launches that are held, and ask again.
    Release,
}

impl Fuser {
    pub fn new(device: &'static Description) -> Self {
        Self { device, run: Run::default(), guesses: Vec::new(), held: Vec::new(), held_since: Instant::now() }
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Adds a launch to the run, unless others must be released first.
    pub fn consider(&mut self, launch: &Launch, footprint: &Footprint) -> Verdict {
        let Some(step) = self.run.step_for(launch, footprint) else {
            if self.is_holding() {
                return Verdict::Release;
            }
            self.end_run();
            // Any launch can start a run.
            return if is_candidate(launch, false) { self.consider(launch, footprint) } else { Verdict::Ignore };
        };
        let position = self.run.steps.len();
        let goes_on = |recipe: &Arc<Recipe>| recipe.steps.get(position) == Some(&step);
        if position == 0 {
            let shape = || Shape::of(self.device, footprint.elements);
            launch.function().recipes.expected(&step, shape, &mut self.guesses);
        } else if !self.guesses.iter().all(goes_on) {
            if !self.guesses.iter().any(goes_on) {
                return Verdict::Release;
            }
            self.guesses.retain(goes_on);
        }
        self.run.push(step, launch, footprint);
        if is_eager() || !self.guesses.is_empty() { Verdict::Hold } else { Verdict::Issue }
    }

    /// Returns whether no further launch is expected.
    pub fn hold(&mut self, launch: Launch) -> bool {
        if self.held.is_empty() {
            self.held_since = Instant::now();
            self.held.reserve(self.guesses.first().map_or(1, |recipe| recipe.steps.len()));
        }
        self.held.push(launch);
        !is_eager() && self.guesses.iter().all(|recipe| recipe.steps.len() == self.held.len())
    }

    /// With fusion forced, the recipe to compile before the launches are released.
    pub fn forced_recipe(&self) -> Option<Arc<Recipe>> {
        let [first, _, ..] = &self.held[..] else { return None };
        if !is_eager() {
            return None;
        }
        first.function().recipes.find(&self.run, Shape::of(self.device, self.run.elements))
    }

    /// Gives up the launches that are held. Unless they are fused, the run goes on.
    pub fn release(&mut self) -> Chain {
        assert_eq!(self.held.len(), self.run.steps.len());
        let mut recipe = self.forced_recipe();
        for guess in self.guesses.drain(..) {
            if guess.steps.len() == self.held.len() {
                recipe = Some(guess);
            } else if self.held_since.elapsed() > HARMLESS_WAIT {
                guess.doubt();
            }
        }
        let (launches, areas) = (std::mem::take(&mut self.held), self.run.areas.iter().cloned().collect());
        if recipe.is_some() || is_eager() {
            launches[0].function().recipes.note_run(launches.len() == 1);
            self.run.clear();
        }
        Chain { launches, elements: self.run.elements, areas, recipe }
    }

    /// Nothing may be held.
    pub fn end_run(&mut self) {
        if let Some(first) = self.run.steps.first()
            && let Some(module) = first.module.upgrade()
        {
            let recipes = &module.functions[first.function].recipes;
            let may_be_fused = self.run.steps.len() > 1 && recipes.learn(&self.run, self.device);
            recipes.note_run(!may_be_fused);
        }
        self.run.clear();
        self.guesses.clear();
    }
}
