//! The `test` command: runs our tests in worker processes, several at once.

use std::time::{Duration, Instant};

use crate::filter::Filter;
use crate::worker::{self, Outcome, Worker};
use crate::{Error, Result, Session, Target, ensure, process};

/// How tests are run.
#[derive(Debug, clap::Args)]
pub struct Running {
    #[command(flatten)]
    pub target: Target,
    /// How many worker processes to run at once
    #[arg(long, short, default_value_t = process::cores())]
    pub jobs: usize,
    /// Seconds after which a test counts as hung
    #[arg(long, default_value_t = 120)]
    pub timeout: u64,
    /// Print every result with its time, and failures in full
    #[arg(long, short)]
    pub verbose: bool,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    filter: Filter,
    /// Match whole names, not parts of them
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    running: Running,
}

/// Returns whether no test failed.
pub fn run(options: &Options) -> Result<bool> {
    let names = super::all().tests.into_iter().map(|test| test.name);
    let wanted = |name: &String| options.filter.admits(name) && (!options.exact || options.filter.only.contains(name));
    let names: Vec<_> = names.filter(wanted).collect();
    ensure!(!names.is_empty(), "no test matches {:?}", options.filter.only);
    if options.filter.list {
        Filter::print(&names);
        return Ok(true);
    }
    run_in_workers("test-worker", names, &options.running)
}

/// Sends each name to a worker, which replies with an [`Outcome`], and prints the failures and the totals.
pub fn run_in_workers(subcommand: &str, names: Vec<String>, running: &Running) -> Result<bool> {
    run_in(&|| Worker::start(subcommand, &running.target), names, running)
}

/// The same with workers that `start_worker` gives.
pub fn run_in(
    start_worker: &(dyn Fn() -> Result<Worker> + Sync),
    names: Vec<String>,
    running: &Running,
) -> Result<bool> {
    let limit = Duration::from_secs(running.timeout);
    let work = |names: &mut dyn Iterator<Item = String>, send: &dyn Fn(Report)| {
        let mut idle = None;
        for name in names {
            let start = Instant::now();
            let outcome = (|| {
                let mut worker = idle.take().map_or_else(start_worker, Ok)?;
                let outcome = worker.ask(&name, limit)?;
                // A failed test may leave the queue blocked or the device lost, so the next gets a new worker.
                if !matches!(outcome, Outcome::Failed(_)) {
                    idle = Some(worker);
                }
                Ok(outcome)
            })();
            let outcome = outcome.unwrap_or_else(|error: Error| Outcome::Failed(error.to_string()));
            send(Report { name, outcome, time: start.elapsed() });
        }
        if let Some(Err(error)) = idle.map(|worker| worker.stop(limit)) {
            send(Report { name: "exit of a worker".into(), outcome: Err(error).into(), time: Duration::ZERO });
        }
    };
    let [mut passed, mut failed, mut skipped] = [0; 3];
    process::pool(names.into_iter(), running.jobs, work, |report| {
        report.print(running.verbose);
        match report.outcome {
            Outcome::Passed => passed += 1,
            Outcome::Failed(_) => failed += 1,
            Outcome::Skipped(_) => skipped += 1,
        }
    });
    println!("{passed} passed, {failed} failed, {skipped} skipped");
    Ok(failed == 0)
}

struct Report {
    name: String,
    outcome: Outcome,
    time: Duration,
}

impl Report {
    fn print(&self, verbose: bool) {
        let Self { name, outcome, time } = self;
        match outcome {
            Outcome::Failed(message) if verbose => println!("FAIL {name} ({time:.1?}): {message}"),
            Outcome::Failed(message) => println!("FAIL {name}: {}", abridged(message)),
            Outcome::Skipped(reason) if verbose => println!("skip {name}: {reason}"),
            Outcome::Passed if verbose => println!("ok   {name} ({time:.1?})"),
            _ => {}
        }
    }
}

/// The start of a message, indented to hang under its first line.
pub fn abridged(message: &str) -> String {
    let lines = message.lines().filter(|line| !line.is_empty()).take(7);
    lines.map(|line| line.chars().take(320).collect::<String>()).collect::<Vec<_>>().join("\n     ")
}

/// The worker's side of `test`.
pub fn serve(target: &Target) -> Result {
    let suite = super::all();
    serve_with(target, |session, name| {
        let test = suite.tests.iter().find(|test| test.name == name);
        (test.ok_or_else(|| Error::failed("no such test"))?.run)(session)
    })
}

/// The worker's side of [`run_in_workers`].
pub fn serve_with(target: &Target, run: impl Fn(&Session, &str) -> Result) -> Result {
    let session = Session::open(target)?;
    while let Some(name) = worker::receive::<String>()? {
        let result = run(&session, &name).and_then(|()| session.queue.finish());
        worker::reply(&Outcome::from(result))?;
    }
    Ok(())
}
