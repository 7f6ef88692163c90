//! Random graphs of commands, checked against a host model that runs them one after another.

pub mod failures;
mod graph;
mod history;
mod schedule;

use std::sync::{Arc, Mutex};

use self::graph::{Graph, Tally};
use super::Suite;
use crate::cl::sys::*;
use crate::cl::{Code, Program, Queue};
use crate::process::{self, on_threads};
use crate::random::Rng;
use crate::{Error, Result, Session, Target};

const GRAPH_STEPS: usize = 400;
const OUT_OF_ORDER: u64 = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
const MIXED_QUEUES: &[u64] = &[0, 0, 0, OUT_OF_ORDER, CL_QUEUE_PROFILING_ENABLE];

pub fn register(suite: &mut Suite) {
    let arrangements: [(_, &[u64], _, _); _] = [
        ("one_queue", &[0], 1, Rules::Standard),
        ("profiling", &[CL_QUEUE_PROFILING_ENABLE], 1, Rules::Standard),
        ("three_queues", &[0; 3], 1, Rules::Standard),
        ("twelve_queues", &[0; 12], 1, Rules::Standard),
        ("out_of_order", &[OUT_OF_ORDER], 1, Rules::Standard),
        ("no_events", &[0, 0, 0, OUT_OF_ORDER], 1, Rules::NoEvents),
        ("threads", MIXED_QUEUES, 6, Rules::Standard),
    ];
    for (name, queues, threads, rules) in arrangements {
        suite.add(format!("model/{name}"), move |s| {
            if rules == Rules::NoEvents {
                s.require("scoria")?;
            }
            let graphs = threads * if s.device.is_gpu() { 8 } else { 2 };
            Rig::new(s, queues, rules)?.run(graphs, GRAPH_STEPS, threads).map(drop)
        });
    }
    suite.add("model/failures", |s| {
        s.require("scoria")?;
        failures::run(&s.target, 150, 25, 1).map(drop)
    });
}

/// A few short graphs, on one queue and on several.
pub fn run_briefly(s: &Session) -> Result {
    Rig::new(s, &[0], Rules::Standard)?.run(1, GRAPH_STEPS / 2, 1)?;
    Rig::new(s, MIXED_QUEUES, Rules::Standard)?.run(2, GRAPH_STEPS / 4, 2).map(drop)
}

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    target: Target,
    /// How many steps to take with no failures
    #[arg(long, default_value_t = 500_000)]
    steps: usize,
    /// How many threads share those
    #[arg(long, default_value_t = 6)]
    threads: usize,
    /// How many short graphs to run with failures injected, which only Scoria can do
    #[arg(long, default_value_t = 10_000)]
    failing_runs: usize,
    /// How many processes run those at once
    #[arg(long, short, default_value_t = process::cores().min(4))]
    jobs: usize,
}

/// The `model` command.
pub fn run(options: &Options) -> Result {
    let session = Session::open(&options.target)?;
    if options.steps > 0 {
        let rig = Rig::new(&session, MIXED_QUEUES, Rules::Standard)?;
        let tally = rig.run(options.steps.div_ceil(GRAPH_STEPS), GRAPH_STEPS, options.threads)?;
        let (steps, threads) = (tally.graphs * GRAPH_STEPS, options.threads);
        println!(
            "{steps} steps on {threads} threads: {} commands, {} words right",
            tally.commands, tally.checked_words
        );
    }
    if options.failing_runs > 0 {
        session.require("scoria")?;
        let (tally, lost) = failures::run(&options.target, options.failing_runs, 200, options.jobs)?;
        let Tally { graphs, commands, failed_commands, checked_words } = tally;
        println!(
            "{graphs} runs with failures: {failed_commands} of {commands} commands failed, {lost} devices lost, \
             {checked_words} words right"
        );
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Rules {
    Standard,
    /// Nothing orders the commands but Scoria's promise that those which conflict run as they were enqueued.
    NoEvents,
    /// A command may fail for want of resources, or because a user event does.
    MayFail,
}

/// What all the graphs of a run share. Each has its own buffers.
struct Rig<'a> {
    session: &'a Session,
    rules: Rules,
    program: Program,
    has_pipes: bool,
    queues: Vec<Queue>,
    /// For the commands of callbacks. In an in-order queue they could come behind those that wait for them.
    relay_queue: Arc<Queue>,
}

impl<'a> Rig<'a> {
    fn new(session: &'a Session, queue_flags: &[u64], rules: Rules) -> Result<Self> {
        let queue = |flags| session.context.queue(session.device, flags);
        let has_pipes = session.has("__opencl_c_pipes")?;
        Ok(Self {
            session,
            rules,
            program: session.context.build(include_str!("kernels.cl"), if has_pipes { "-cl-std=CL3.0" } else { "" })?,
            has_pipes,
            queues: queue_flags.iter().copied().map(queue).collect::<Result<_>>()?,
            relay_queue: Arc::new(queue(OUT_OF_ORDER)?),
        })
    }

    fn may_fail(&self) -> bool {
        self.rules == Rules::MayFail
    }

    /// Gives back an error that the rules do not allow.
    fn excuse(&self, error: Error) -> Result {
        if self.may_fail() && is_for_want_of_resources(&error) { Ok(()) } else { Err(error) }
    }

    fn insist<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        if self.may_fail() { failures::insist(attempt) } else { attempt() }
    }

    /// Whether the device refuses even a command that needs nothing.
    fn is_lost(&self) -> bool {
        self.insist(|| self.session.queue.marker()).is_err()
    }

    /// Runs graphs until there have been this many, or the device is lost where that may happen.
    fn run(&self, graphs: usize, steps: usize, threads: usize) -> Result<Tally> {
        let total = Mutex::new(Tally::default());
        on_threads(threads, |thread| {
            for index in (thread..graphs).step_by(threads) {
                let seed = (self.session.target.seed << 32) + index as u64;
                let graph = match Graph::new(self, Rng::with_seed(seed), steps) {
                    Err(_) if self.may_fail() && self.is_lost() => break,
                    graph => graph,
                };
                let tally = graph.and_then(|graph| graph.run(steps));
                *total.lock().expect("no thread panics") +=
                    tally.map_err(|error| error.during(format!("graph {index}")))?;
            }
            Ok(())
        })?;
        Ok(total.into_inner().expect("no thread panics"))
    }
}

fn is_for_want_of_resources(error: &Error) -> bool {
    let (Error::Call { code: Code(code), .. } | Error::Build { code: Code(code), .. }) = *error else { return false };
    matches!(
        code,
        CL_OUT_OF_RESOURCES
            | CL_OUT_OF_HOST_MEMORY
            | CL_MEM_OBJECT_ALLOCATION_FAILURE
            | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    )
}
