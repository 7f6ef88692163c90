//! What a platform costs a process: time to start, memory, CPU while idle, and slowing down as buffers pile up.

use std::process::Command;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::host::{self, Counter};
use super::isolation::Isolation;
use super::timing::Kind;
use super::{Bench, Rows};
use crate::usage::{Usage, cpu_seconds};
use crate::worker::{self, Worker};
use crate::{Result, Session, Target, compare, process};

pub fn register(rows: &mut Rows) {
    rows.add("footprint/memory", |b| b.sample(Kind::Bytes, || Ok(new_process(b, true)?.added_bytes as f64)));
    rows.add("footprint/idle-cpu", idle_cpu);
    for live in [10, 1000, 100_000] {
        rows.add(format!("scale/launch-among-{live}"), move |b| among(b, live, || host::launches(b, 8, 256)));
        rows.add(format!("scale/allocate-among-{live}"), move |b| among(b, live, || allocate(b)));
    }
}

pub fn start_up(b: &Bench) -> Result {
    b.measure_values(|| Ok(new_process(b, false)?.seconds))
}

#[derive(Serialize, Deserialize)]
struct StartUp {
    /// From the first call to a queue.
    seconds: f64,
    added_bytes: usize,
}

/// Starts a process in which the loader knows no other platform, and optionally has it run a kernel.
fn new_process(b: &Bench, runs_a_kernel: bool) -> Result<StartUp> {
    let platform = b.device.platform()?;
    let (isolation, mut command) = (Isolation::new(Some(platform))?, process::this_program()?);
    isolation.apply(&mut command);
    start(command, &platform.name(), runs_a_kernel)
}

/// Has `this_program` open the named platform and run a kernel.
pub fn run_a_kernel(this_program: Command, platform: &str) -> Result {
    start(this_program, platform, true).map(drop)
}

fn start(mut command: Command, platform: &str, runs_a_kernel: bool) -> Result<StartUp> {
    const LIMIT: Duration = Duration::from_secs(20);
    command.args(["start-up-worker", "--platform", platform]);
    let mut worker = Worker::spawn(command)?;
    let start_up = worker.ask(&runs_a_kernel, LIMIT)?;
    worker.stop(LIMIT).map(|()| start_up)
}

/// The new process's side of the start-up and memory rows.
pub fn serve_start_up(target: &Target) -> Result {
    let runs_a_kernel = worker::receive()? == Some(true);
    let (before, start) = (Usage::now()?, Instant::now());
    let s = Session::open(target)?;
    let seconds = start.elapsed().as_secs_f64();
    if runs_a_kernel {
        let buffer = s.zeros::<u32>(64)?;
        s.queue.run(&s.kernel("kernel void k(global uint *v) { v[get_global_id(0)] = 7; }", "")?, 64, &[&buffer])?;
        compare(&s.read(&buffer)?, &[7u32; 64])?;
    }
    worker::reply(&StartUp { seconds, added_bytes: Usage::now()?.resident_bytes.saturating_sub(before.resident_bytes) })
}

/// The share of one core that is used just after a launch has finished.
fn idle_cpu(b: &Bench) -> Result {
    const SETTLE: Duration = Duration::from_millis(10);
    const WATCH: Duration = Duration::from_millis(50);
    let (counter, buffer) = (Counter::new(b)?, b.output::<u32>(Counter::WORDS)?);
    b.sample(Kind::Share, || {
        counter.count(&b.queue, &buffer)?;
        b.queue.finish()?;
        std::thread::sleep(SETTLE);
        let before = cpu_seconds();
        std::thread::sleep(WATCH);
        Ok((cpu_seconds() - before) / WATCH.as_secs_f64())
    })?;
    Counter::check(b, &buffer, b.runs())
}

/// Runs a row while other buffers are alive, which hold data and so cannot be left unallocated.
fn among(b: &Bench, live: u32, row: impl FnOnce() -> Result) -> Result {
    let buffers = (0..live).map(|mark| b.upload(&[mark; Counter::WORDS])).collect::<Result<Vec<_>>>()?;
    row()?;
    Counter::check(b, &buffers[live as usize / 2], live / 2)
}

fn allocate(b: &Bench) -> Result {
    let counter = Counter::new(b)?;
    let fresh = || {
        let buffer = b.upload(&[0u32; 1024])?;
        counter.count(&b.queue, &buffer).map(|()| buffer)
    };
    b.measure_each(32, || (0..32).try_for_each(|_| fresh().map(drop)).and_then(|()| b.queue.finish()))?;
    Counter::check(b, &fresh()?, 1)
}
