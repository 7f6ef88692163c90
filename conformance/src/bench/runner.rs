//! The `bench` command: one worker for each platform, which take turns at every row.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::join::{complete, join};
use super::programs::{self, Workload};
use super::programs_report;
use super::report::{Cell, Measured, Report};
use super::timing::{Kind, Reply, Request, median};
use crate::cl::Platform;
use crate::cl::sys::{CL_DEVICE_TYPE_ALL, CL_DRIVER_VERSION};
use crate::filter::Filter;
use crate::worker::{Outcome, Worker};
use crate::{Error, Result, Target, ensure};

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    filter: Filter,
    /// A platform's index or part of its name; the first is compared with the others [default: all, Scoria first]
    #[arg(long = "platform", value_name = "PLATFORM")]
    platforms: Vec<String>,
    /// Use sizes that suit a CPU device
    #[arg(long)]
    small: bool,
    /// Milliseconds for which the platforms take turns at a kernel before it is measured
    #[arg(long, default_value_t = 300)]
    warm_up: u64,
    /// Milliseconds of each of a platform's five measured turns
    #[arg(long, default_value_t = 6)]
    turn: u64,
    /// Milliseconds for which a program repeats its work; the later half is measured
    #[arg(long, default_value_t = 1500)]
    steady: u64,
    /// The interpreter that has the programs' Python modules
    #[arg(long, value_name = "FILE", default_value = "python3")]
    python: PathBuf,
    /// Seconds after which a row counts as hung [default: 30, and 600 for each process of a program]
    #[arg(long)]
    timeout: Option<u64>,
    /// Measure nothing, and show the rows of this earlier JSON report. Several are joined, and the later figures count
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,
    /// Take the figures of the platforms that are not measured now from this earlier JSON report
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    with: Option<PathBuf>,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the report as Markdown tables
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Draw the speed-ups over the second platform
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

/// Returns whether the first platform got every row right.
pub fn run(options: &Options) -> Result<bool> {
    let rows: Vec<_> = super::all().rows.into_iter().filter(|row| options.filter.admits(&row.name)).collect();
    let workloads = programs::chosen(&options.filter);
    let names: Vec<_> = rows.iter().map(|row| &row.name).chain(workloads.iter().map(|work| &work.name)).collect();
    ensure!(!names.is_empty(), "no row matches {:?}", options.filter.only);
    if options.filter.list {
        Filter::print(names);
        return Ok(true);
    }
    let report = match options.from.split_first() {
        Some((first, later)) => {
            let mut report = later.iter().try_fold(load(first)?, |earlier, file| join(&earlier, &load(file)?))?;
            report.rows.retain(|row| options.filter.admits(&row.name));
            report.programs.retain(|row| options.filter.admits(&row.name));
            print!("{}", report.heading());
            print_lines(&report, &Report::default());
            report
        }
        None => measure_all(options, &rows, &workloads)?,
    };
    println!("{}{}", programs_report::means(&report), report.means());
    save(options, &report)?;
    Ok(report.rows.iter().chain(&report.programs).all(|row| !matches!(row.cells[0], Cell::Failed(_))))
}

fn load(file: &Path) -> Result<Report> {
    let read = || Ok(serde_json::from_slice(&std::fs::read(file)?)?);
    read().map_err(|error: Error| error.during(file.display()))
}

/// Prints the rows of `report` that `shown` does not have.
fn print_lines(report: &Report, shown: &Report) {
    let print = |legend: &str, rows: &[Measured], shown: &[Measured], line: fn(&Measured) -> String| {
        if shown.is_empty() && !rows.is_empty() {
            println!("{legend}");
        }
        for row in rows.iter().filter(|row| shown.iter().all(|old| old.name != row.name)) {
            println!("{}", line(row));
        }
    };
    print(Report::LEGEND, &report.rows, &shown.rows, Measured::line);
    print(programs_report::LEGEND, &report.programs, &shown.programs, programs_report::line);
}

fn save(options: &Options, report: &Report) -> Result {
    let files = [
        (&options.json, serde_json::to_string_pretty(report)?),
        (&options.markdown, report.markdown() + &programs_report::markdown(report)),
        (&options.svg, super::chart::draw(report)),
    ];
    Ok(files.iter().try_for_each(|(path, text)| path.iter().try_for_each(|path| std::fs::write(path, text)))?)
}

fn measure_all(options: &Options, rows: &[super::Row], workloads: &[Workload]) -> Result<Report> {
    let limit = |default| Duration::from_secs(options.timeout.unwrap_or(default));
    let (mut contenders, mut devices) = (Vec::new(), Vec::new());
    let mut report = Report { small: options.small, ..Report::default() };
    let all = Platform::all()?;
    for platform in choose_platforms(&options.platforms, &all)? {
        let index = all.iter().position(|known| *known == platform).unwrap_or_default();
        let target = Target { platform: index.to_string(), device: 0, seed: 1 };
        let device = target.find_device()?;
        report.platforms.push(platform.name());
        report.devices.push(format!("{}, driver {}", device.name(), device.info::<String>(CL_DRIVER_VERSION)?));
        contenders.push(Contender { target, worker: None, limit: limit(30) });
        devices.push(device);
    }
    let earlier = options.with.as_deref().map(load).transpose()?;
    let completed = |report: &Report| earlier.as_ref().map_or(Ok(report.clone()), |earlier| complete(report, earlier));
    let mut shown = completed(&report)?;
    print!("{}", shown.heading());
    let mut show = |report: &Report| {
        let report = completed(report)?;
        print_lines(&report, &shown);
        shown = report;
        // A run that is cut short still leaves its rows.
        save(options, &shown)
    };
    for row in rows {
        let cells = measure(options, &row.name, &mut contenders);
        report.rows.push(Measured { name: row.name.clone(), cells });
        show(&report)?;
    }
    // The workers hold memory on the devices.
    drop(contenders);

    // The programs start in other folders.
    let is_path = options.python.components().count() > 1;
    let python = if is_path { std::path::absolute(&options.python)? } else { options.python.clone() };
    let steady = Duration::from_millis(options.steady);
    let settings = programs::Settings { small: options.small, python, steady, limit: limit(600) };
    programs::measure(workloads, &devices, &settings, |row| {
        report.programs.push(row);
        show(&report)
    })?;
    Ok(shown)
}

fn choose_platforms(wanted: &[String], all: &[Platform]) -> Result<Vec<Platform>> {
    if !wanted.is_empty() {
        return wanted.iter().map(|name| Platform::find(name)).collect();
    }
    let mut usable: Vec<_> =
        all.iter().copied().filter(|platform| platform.devices(CL_DEVICE_TYPE_ALL).is_ok()).collect();
    ensure!(!usable.is_empty(), "no platform has a device");
    usable.sort_by_key(|platform| platform.name() != "Scoria");
    Ok(usable)
}

struct Contender {
    target: Target,
    worker: Option<Worker>,
    limit: Duration,
}

impl Contender {
    /// After a failure of any kind, the next request goes to a new worker.
    fn ask(&mut self, request: &Request) -> Reply {
        let reply = (|| {
            let mut worker = self.worker.take().map_or_else(|| Worker::start("bench-worker", &self.target), Ok)?;
            let reply = worker.ask(request, self.limit)?;
            if !matches!(reply, Reply::Done(Outcome::Failed(_))) {
                self.worker = Some(worker);
            }
            Ok(reply)
        })();
        reply.unwrap_or_else(|error: Error| Reply::Done(Outcome::Failed(error.to_string())))
    }
}

/// What one platform has reported of a row.
#[derive(Default)]
struct Progress {
    started: Option<(Kind, f64)>,
    samples: Vec<f64>,
    outcome: Option<Outcome>,
}

fn measure(options: &Options, row: &str, contenders: &mut [Contender]) -> Vec<Cell> {
    const TURNS: usize = 5;
    /// Slow rows get fewer turns.
    const FEWEST_TURNS: usize = 3;
    const PATIENCE: Duration = Duration::from_millis(600);
    let mut progress: Vec<_> = contenders.iter().map(|_| Progress::default()).collect();
    let mut take_turns = |progress: &mut [Progress], request: Request| {
        for (contender, progress) in
            contenders.iter_mut().zip(progress).filter(|(_, progress)| progress.outcome.is_none())
        {
            match contender.ask(&request) {
                Reply::Started { kind, first } => progress.started = Some((kind, first)),
                Reply::Samples(samples) => progress.samples.extend(samples),
                Reply::Done(outcome) => progress.outcome = Some(outcome),
            }
        }
    };
    take_turns(&mut progress, Request::Start { row: row.to_owned(), small: options.small });

    let warm_up = Duration::from_millis(match progress.iter().find_map(|progress| progress.started) {
        Some((Kind::Device, _)) => options.warm_up,
        Some((Kind::Host, _)) => options.warm_up / 10,
        _ => 0,
    });
    let (turn, start) = (Duration::from_millis(options.turn), Instant::now());
    while start.elapsed() < warm_up && progress.iter().any(|progress| progress.outcome.is_none()) {
        take_turns(&mut progress, Request::Repeat(2 * turn));
    }
    for progress in progress.iter_mut() {
        progress.samples.clear();
    }

    let start = Instant::now();
    for _ in (0..TURNS).take_while(|&taken| taken < FEWEST_TURNS || start.elapsed() < PATIENCE) {
        take_turns(&mut progress, Request::Repeat(turn));
    }
    take_turns(&mut progress, Request::Finish);
    progress.into_iter().map(cell).collect()
}

fn cell(Progress { started, mut samples, outcome }: Progress) -> Cell {
    match (outcome, started.zip(median(&mut samples))) {
        (Some(Outcome::Passed), Some(((kind, first), steady))) => Cell::Value { kind, first, steady },
        (Some(Outcome::Skipped(reason)), _) => Cell::Skipped(reason),
        (Some(Outcome::Failed(message)), _) => Cell::Failed(message),
        _ => Cell::Failed("the row has to measure exactly once".into()),
    }
}
