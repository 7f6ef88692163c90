//! A kernel's time on the device, and the variants that it earns by that.
//!
//! A few launches are timed, ever more rarely. Once launches that no variant serves have taken long enough, one is
//! compiled in the background for the facts of the latest. It then takes turns with the general code, and is kept only
//! if it is no slower.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use opencl_sys as cl;
use parking_lot::Mutex;
use scoria_interface::{ArgumentFacts, ArgumentKind, Bitcode, Facts, Goal, Input, Request};
use scoria_settings::Mode;
use scoria_vulkan::Pipeline;

use super::command::{Command, Encoder};
use super::error::{OrFail, Result, log};
use super::grid::NdRange;
use super::kernel::number;
use super::launch::Launch;
use super::layout::intersect;
use super::module::{Loaded, Module};
use super::shader::Shader;
use super::{process, trace, workers};

/// What a timed launch takes even when it does nothing.
const TIMING_OVERHEAD_NANOS: u64 = 3_000;
/// A shorter launch is all overhead, and a variant could not help it.
const SHORTEST_WORTHY_NANOS: u64 = 5_000;
/// The device time that earns a variant. On a CPU device the compiler takes its time from the kernels.
const EARNING_NANOS: u64 = 1_000_000;
const CPU_EARNING_NANOS: u64 = 50_000_000;
/// Timing costs a launch this long nothing to speak of, so each of them is timed.
const ALWAYS_TIMED_NANOS: u64 = 5_000_000;
/// How many timings of each side decide a trial.
const TRIAL_ROUNDS: u32 = 3;
const MOST_CANDIDATES: usize = 12;
/// Desktop systems reset a GPU after a job of some seconds, so a longer launch is spread over batches of about this.
const STEP_NANOS: u64 = 250_000_000;
/// A step has at least this many groups, to keep the device full.
const LEAST_STEP_GROUPS: u64 = 8192;

#[derive(Default)]
pub struct Tuner {
    launches: AtomicU64,
    /// The latest timing: how many work-items, and how long they took.
    timed_items: AtomicU64,
    timed_nanos: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    unserved_nanos: u64,
    /// Never removed, so an index stays valid.
    candidates: Vec<Candidate>,
}

struct Candidate {
    facts: Facts,
    arena: u32,
    stage: Stage,
}

enum Stage {
    Compiling,
    Trial(Arc<Variant>, Trial),
    Kept(Arc<Variant>),
    Dropped,
    /// Its coarsening did not pay, and a candidate without it has taken over.
    Superseded,
}

/// For the general code and for the variant: how many timings have come in, and the best time per work-item.
#[derive(Default)]
struct Trial {
    launches: u64,
    timings: [(u32, f64); 2],
}

pub struct Variant {
    pub shader: Shader,
    pub constants: Loaded,
    pub pipeline: Arc<Pipeline>,
}

impl Tuner {
    /// How long a launch may take, from the latest timing. A small launch says little of a much larger one.
    fn estimate(&self, items: u64) -> u64 {
        let (timed_items, timed_nanos) = (self.timed_items.load(Relaxed), self.timed_nanos.load(Relaxed));
        match timed_items {
            0 => items / 16,
            _ if timed_items == items => timed_nanos,
            _ => (timed_nanos as f64 * (items as f64 / timed_items as f64).min(16.0)) as u64,
        }
    }

    /// How many batches to spread a launch over.
    pub fn steps(&self, range: &NdRange) -> u64 {
        let nanos = self.estimate(range.items());
        if nanos < 2 * STEP_NANOS || self.timed_items.load(Relaxed) == 0 {
            return 1;
        }
        let groups = range.items() / u64::from(range.group.iter().product::<u32>());
        (nanos / STEP_NANOS).min(groups / LEAST_STEP_GROUPS).max(1)
    }

    /// Whether later launches like this one will use the same code.
    pub fn is_settled(&self, launch: &Launch) -> bool {
        let is_tuned = scoria_settings::get().variants == Mode::Auto && launch.is_plain();
        let is_open = |candidate: &Candidate| matches!(candidate.stage, Stage::Compiling | Stage::Trial(..));
        let state = self.state.lock();
        !is_tuned
            || self.timed_items.load(Relaxed) > 0 && self.estimate(launch.range.items()) < SHORTEST_WORTHY_NANOS
            || !state.candidates.is_empty() && !state.candidates.iter().any(is_open)
    }

    /// With variants forced, makes sure that there is one for the launch.
    pub fn force(&self, launch: &Launch) -> Result<()> {
        if scoria_settings::get().variants != Mode::Force || !launch.is_plain() {
            return Ok(());
        }
        // Every replica is aligned alike, and the first always exists.
        let facts = facts(launch, 0);
        if self.state.lock().serving(&facts, launch.arena).is_none() {
            let variant = compile(&launch.module, launch.index, &facts, launch.arena)?;
            self.state.lock().candidates.push(Candidate { facts, arena: launch.arena, stage: Stage::Kept(variant) });
        }
        Ok(())
    }

    /// Records a launch with the best code there is for it, timed if that is due.
    pub fn encode(&self, encoder: &mut Encoder, launch: &Launch) -> Result<()> {
        let items = launch.range.items() / launch.steps();
        let nanos = self.estimate(items);
        encoder.batch.nanos += nanos;
        let (variant, trial) = self.choose(encoder, launch, nanos);
        variant.iter().for_each(|variant| encoder.batch.hold(variant.clone()));

        // Launches are encoded one at a time, under their engine's lock.
        let count = self.launches.load(Relaxed) + 1;
        self.launches.store(count, Relaxed);
        let has_grown = items / 16 > self.timed_items.load(Relaxed).max(1024) && nanos < SHORTEST_WORTHY_NANOS;
        let is_due = trial.is_some() || count.is_power_of_two() || has_grown || nanos >= ALWAYS_TIMED_NANOS;
        if !is_due || !encoder.can_time() {
            return launch.dispatch(encoder, variant.as_deref());
        }
        encoder.commands.barrier();
        let start = encoder.commands.stamp()?;
        launch.dispatch(encoder, variant.as_deref())?;
        let end = encoder.commands.stamp()?;
        let (module, index, is_variant) = (launch.module.clone(), launch.index, variant.is_some());
        encoder.batch.on_finish(move |times| {
            let (tuner, nanos) =
                (&module.functions[index].tuner, times.stamps[end].saturating_sub(times.stamps[start]));
            tuner.timed_nanos.store(nanos.saturating_sub(TIMING_OVERHEAD_NANOS), Relaxed);
            tuner.timed_items.store(items, Relaxed);
            if let Some(candidate) = trial {
                tuner.state.lock().judge(&module, index, candidate, is_variant, nanos as f64 / items as f64);
            }
        });
        Ok(())
    }

    /// Returns the variant to use, and the candidate whose trial the launch is part of.
    fn choose(&self, encoder: &Encoder, launch: &Launch, nanos: u64) -> (Option<Arc<Variant>>, Option<usize>) {
        let mode = scoria_settings::get().variants;
        let is_worthy = nanos >= SHORTEST_WORTHY_NANOS && self.timed_items.load(Relaxed) > 0;
        // A variant may be what made the launch short.
        let may_have_variant = || !self.state.lock().candidates.is_empty();
        if mode == Mode::Off || !(is_worthy || may_have_variant()) || !launch.is_plain() {
            return (None, None);
        }
        let facts = facts(launch, encoder.slot);
        let mut state = self.state.lock();
        let Some(index) = state.serving(&facts, launch.arena) else {
            state.unserved_nanos += nanos;
            let earning = if encoder.engine.device.is_cpu() { CPU_EARNING_NANOS } else { EARNING_NANOS };
            if state.unserved_nanos >= earning << state.candidates.len() && state.candidates.len() < MOST_CANDIDATES {
                state.unserved_nanos = 0;
                // What has varied between launches will again.
                let alike = state.candidates.iter().filter(|candidate| candidate.facts.group_size == facts.group_size);
                let facts = alike.fold(facts.clone(), |facts, candidate| common(&facts, &candidate.facts));
                state.propose(&launch.module, launch.index, facts, launch.arena);
            }
            return (None, None);
        };
        match &mut state.candidates[index].stage {
            Stage::Kept(variant) => (Some(variant.clone()), None),
            Stage::Trial(variant, trial) if encoder.can_time() => {
                trial.launches += 1;
                // In pairs, because applications often alternate between two sets of arguments.
                ((trial.launches / 2 % 2 == 0).then(|| variant.clone()), Some(index))
            }
            _ => (None, None),
        }
    }
}

impl State {
    /// The first candidate whose facts hold for a launch.
    fn serving(&self, facts: &Facts, arena: u32) -> Option<usize> {
        self.candidates.iter().position(|candidate| {
            !matches!(candidate.stage, Stage::Superseded)
                && candidate.arena == arena
                && implies(facts, &candidate.facts)
        })
    }

    fn propose(&mut self, module: &Arc<Module>, function: usize, facts: Facts, arena: u32) {
        let (module, index) = (Arc::downgrade(module), self.candidates.len());
        self.candidates.push(Candidate { facts: facts.clone(), arena, stage: Stage::Compiling });
        workers::BUILDS.spawn(move || {
            let Some(module) = module.upgrade() else { return };
            let compiled = compile(&module, function, &facts, arena);
            let stage = compiled.map_or(Stage::Dropped, |variant| Stage::Trial(variant, Trial::default()));
            module.functions[function].tuner.state.lock().candidates[index].stage = stage;
        });
    }

    fn judge(&mut self, module: &Arc<Module>, function: usize, index: usize, is_variant: bool, nanos_per_item: f64) {
        let candidate = &mut self.candidates[index];
        let Stage::Trial(variant, trial) = &mut candidate.stage else { return };
        let (count, best) = &mut trial.timings[usize::from(is_variant)];
        *best = if *count == 0 { nanos_per_item } else { best.min(nanos_per_item) };
        *count += 1;
        if trial.timings.iter().any(|&(count, _)| count < TRIAL_ROUNDS) {
            return;
        }
        let (speed_up, coarsening) = (trial.timings[0].1 / trial.timings[1].1, variant.shader.code.coarsening);
        let name = &module.functions[function].signature.name;
        log(format_args!("a variant of {name}, coarsened {coarsening} times, runs at {speed_up:.2} times the speed"));
        if speed_up >= 1.0 {
            candidate.stage = Stage::Kept(variant.clone());
        } else if coarsening > 1 {
            candidate.stage = Stage::Superseded;
            let (facts, arena) = (Facts { coarsen: false, ..candidate.facts.clone() }, candidate.arena);
            self.propose(module, function, facts, arena);
        } else {
            candidate.stage = Stage::Dropped;
        }
    }
}

fn compile(module: &Module, function: usize, facts: &Facts, arena: u32) -> Result<Arc<Variant>> {
    let (engine, signature) = (module.engine, &module.functions[function].signature);
    let request = Request {
        input: Input::Bitcode(vec![Bitcode::clone(&module.bitcode)]),
        goal: Goal::Variant { kernel: signature.name.clone(), facts: facts.clone() },
        options: module.options.clone(),
        capabilities: engine.device.capabilities(),
    };
    let response = trace::span("compile variant", || scoria_client::compile(&request));
    let executable = response.result.ok().and_then(|output| output.executable);
    let compiled = executable.and_then(|mut executable| Some((executable.kernels.pop()?.code, executable.constants)));
    if compiled.is_none() {
        log(format_args!("a variant of {} did not build: {}", signature.name, response.log));
    }
    let (code, segment) = compiled.or_fail(cl::CL_OUT_OF_RESOURCES, "a variant did not build")?;
    process::unless_exiting(|| {
        let constants = Loaded::allocate(&module.pool, &segment)?;
        constants.fill(engine, &segment, module.variables.addresses.start, constants.addresses.start)?;
        let shader = Shader::new(engine, code, &signature.arguments);
        Ok(Arc::new(Variant { pipeline: shader.pipeline(facts.group_size, arena)?, shader, constants }))
    })
}

/// Everything that is true of a plain launch.
fn facts(launch: &Launch, slot: usize) -> Facts {
    let function = launch.function();
    let zeros = |value: u64| value.trailing_zeros().min(4) as u8;
    let anything_is_written = launch.untraced().writes;
    let is_written = |index: usize| function.usages[index].writes || anything_is_written;
    let is_wild = |index: usize| {
        let is_pointer = matches!(function.signature.arguments[index].kind, ArgumentKind::Buffer(_));
        is_pointer && launch.arguments.memories[index].is_none() && number(launch.value(index)) != 0
    };
    let clash = |a: usize, b: usize| match (launch.addresses(a, slot), launch.addresses(b, slot)) {
        _ if a == b || !(is_written(a) || is_written(b)) => false,
        (Some(ours), Some(theirs)) => intersect(&ours, &theirs),
        _ => is_wild(a) || is_wild(b),
    };
    let count = function.signature.arguments.len();
    let argument = |index: usize| match function.signature.arguments[index].kind {
        ArgumentKind::Buffer(_) => ArgumentFacts {
            zeros: zeros(launch.pointer(index, slot)),
            distinct: !(0..count).any(|other| clash(index, other)),
        },
        ArgumentKind::Local { .. } | ArgumentKind::Value { integer: true, .. } => {
            ArgumentFacts { zeros: zeros(number(launch.value(index))), distinct: false }
        }
        _ => ArgumentFacts::default(),
    };
    Facts {
        group_size: launch.range.group,
        width_zeros: zeros(launch.range.global[0]),
        ragged: !launch.range.divides(0),
        arguments: (0..count).map(argument).collect(),
        coarsen: true,
    }
}

/// Whether `weaker` holds wherever `facts` do.
fn implies(facts: &Facts, weaker: &Facts) -> bool {
    let holds = |(ours, theirs): (&ArgumentFacts, &ArgumentFacts)| {
        ours.zeros >= theirs.zeros && ours.distinct >= theirs.distinct
    };
    facts.group_size == weaker.group_size
        && facts.width_zeros >= weaker.width_zeros
        && facts.ragged <= weaker.ragged
        && facts.arguments.iter().zip(&weaker.arguments).all(holds)
}

/// The most that holds for launches of both kinds, which have one group size.
fn common(a: &Facts, b: &Facts) -> Facts {
    let both = |(a, b): (&ArgumentFacts, &ArgumentFacts)| ArgumentFacts {
        zeros: a.zeros.min(b.zeros),
        distinct: a.distinct && b.distinct,
    };
    Facts {
        group_size: a.group_size,
        width_zeros: a.width_zeros.min(b.width_zeros),
        ragged: a.ragged || b.ragged,
        arguments: a.arguments.iter().zip(&b.arguments).map(both).collect(),
        coarsen: a.coarsen && b.coarsen,
    }
}
