//! The `soak` command: a long run of commands and builds, after which nothing may have piled up.

use std::time::Instant;

use crate::cl::sys::*;
use crate::cl::{Context, Range};
use crate::process::on_threads;
use crate::usage::Usage;
use crate::{Result, Session, compare, ensure};

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Load {
    /// How many commands to enqueue, over all threads
    #[arg(long, default_value_t = 1_000_000)]
    pub commands: usize,
    /// How many times to create a context, build a program in it, run that and release it all
    #[arg(long, default_value_t = 10_000)]
    pub rounds: usize,
    #[arg(long, default_value_t = 8)]
    pub threads: usize,
}

/// The load comes in equal phases. Pools and caches may grow in the first half, and no more in the second.
pub const PHASES: usize = 4;
const ALLOWED_GROWTH: usize = 24 << 20;
/// A thread that ends on its own, as a background compiler does, may be caught alive with its descriptors.
const ALLOWED_STRAGGLERS: usize = 4;

const SOURCE: &str = "kernel void k(global uint *v) { v[get_global_id(0)] += STEP; }";

pub fn run(s: &Session, load: Load) -> Result {
    let shares = PHASES * load.threads.max(1);
    stays_flat(|phase| {
        on_threads(load.threads, |thread| {
            let rounds = load.rounds.div_ceil(shares);
            let first = (phase * load.threads + thread) * rounds;
            (first..first + rounds).try_for_each(|round| build_round(s, round))?;
            commands(s, load.commands.div_ceil(shares))
        })
    })
}

/// Runs each phase of a load, and prints what the process then uses.
pub fn stays_flat(run: impl Fn(usize) -> Result) -> Result {
    let (start, mut usages) = (Instant::now(), Vec::new());
    for phase in 0..PHASES {
        run(phase)?;
        usages.push(Usage::now()?);
        let Usage { resident_bytes, descriptors, threads, .. } = usages[phase];
        println!(
            "{:6.1?}: {} MiB resident, {descriptors} descriptors, {threads} threads",
            start.elapsed(),
            resident_bytes >> 20
        );
    }
    let (middle, end) = (usages[PHASES / 2 - 1], usages[PHASES - 1]);
    let flat = end.resident_bytes <= middle.resident_bytes + ALLOWED_GROWTH
        && end.descriptors <= middle.descriptors + ALLOWED_STRAGGLERS
        && end.threads <= middle.threads + ALLOWED_STRAGGLERS;
    ensure!(flat, "use grew from {middle:?} to {end:?}");
    Ok(())
}

/// One round in ten builds a program that no earlier round has built.
fn build_round(s: &Session, round: usize) -> Result {
    let step = if round.is_multiple_of(10) { round as u32 } else { 1 };
    let context = Context::new(&[s.device])?;
    let (queue, buffer) = (context.queue(s.device, 0)?, context.upload(&[0u32; 64])?);
    queue.run(&context.build(SOURCE, &format!("-DSTEP={step}"))?.kernel("k")?, 64, &[&buffer])?;
    compare(&queue.read(&buffer)?, &[step; 64])
}

fn commands(s: &Session, count: usize) -> Result {
    const LAUNCHES: usize = 44;
    const OTHER_COMMANDS: usize = 6;
    let (queue, kernel) = (s.context.queue(s.device, CL_QUEUE_PROFILING_ENABLE)?, s.kernel(SOURCE, "-DSTEP=1")?);
    for turn in 0..count.div_ceil(LAUNCHES + OTHER_COMMANDS) as u32 {
        let (buffer, gate) = (s.context.buffer(0, 1024 << (turn % 8))?, s.context.user_event()?);
        queue.write(&buffer, 0, &[turn; 64])?;
        queue.after(&[&gate], |q| q.fill(&buffer, &[0u32], 256, 256))?.on(CL_COMPLETE, |_| ())?;
        gate.set_status(CL_COMPLETE)?;
        (0..LAUNCHES).try_for_each(|_| queue.run(&kernel, Range::groups(64, 64), &[&buffer]))?;
        queue.copy(&buffer, 0, &buffer, 512, 256)?;
        queue.unmap(queue.map(&buffer, CL_MAP_WRITE, 0, 256)?)?;
        compare(&queue.read_part(&buffer, 128, 64)?, &[turn + LAUNCHES as u32; 64])?;
    }
    Ok(())
}
