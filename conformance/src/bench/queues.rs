//! Work that only runs quickly if queues run side by side.

use super::host::Counter;
use super::{Bench, Rows, seconds};
use crate::cl::{Kernel, Mem, Queue, Range};
use crate::{Result, compare};

pub fn register(rows: &mut Rows) {
    rows.add("queues/short-beside-long", |b| short_beside_long(b, 32));
    rows.add("queues/first-short-beside-long", |b| short_beside_long(b, 1));
    rows.add("queues/eight-narrow", |b| eight_narrow(b, false));
    rows.add("queues/eight-narrow-flushed-in-turn", |b| eight_narrow(b, true));
    rows.add("queues/unequal-chains", unequal_chains);
}

/// A queue whose launches each need the one before, and leave most of a GPU idle.
struct Chain {
    queue: Queue,
    kernel: Kernel,
    buffer: Mem,
    items: usize,
    turns: u32,
}

impl Chain {
    /// The value rises towards a half. The next word counts the launches.
    const SOURCE: &str = "kernel void k(global float2 *v, uint turns) {
        float2 own = v[get_global_id(0)];
        for (uint turn = 0; turn < turns; turn++) own.x = own.x * own.x + 0.25f;
        v[get_global_id(0)] = (float2)(own.x, own.y + (own.x < 1.0f));
    }";

    fn new(b: &Bench, kernel: &Kernel, items: usize, turns: u32) -> Result<Self> {
        let (queue, buffer) = (b.context.queue(b.device, 0)?, b.upload(&vec![0f32; 2 * items])?);
        Ok(Self { queue, kernel: kernel.clone(), buffer, items, turns: b.size(turns, turns / 50) })
    }

    fn extend(&self, links: u32) -> Result {
        let range = Range::groups(self.items, 64);
        (0..links).try_for_each(|_| self.queue.run(&self.kernel, range, &[&self.buffer, &self.turns]))
    }

    fn check(&self, links: u32) -> Result {
        let counts: Vec<f32> = self.queue.read(&self.buffer)?.into_iter().skip(1).step_by(2).collect();
        compare(&counts, &vec![links as f32; self.items])
    }
}

fn finish_all(chains: &[Chain]) -> Result {
    chains.iter().try_for_each(|chain| chain.queue.flush())?;
    chains.iter().try_for_each(|chain| chain.queue.finish())
}

/// The time of a launch and a read, of those that come just after another queue has started some milliseconds of work.
fn short_beside_long(b: &Bench, jobs: u32) -> Result {
    let long = Chain::new(b, &b.kernel(Chain::SOURCE, "")?, 64, 5_000_000)?;
    let (counter, buffer) = (Counter::new(b)?, b.output::<u32>(Counter::WORDS)?);
    b.measure_values(|| {
        long.extend(1)?;
        long.queue.flush()?;
        let time = seconds(|| {
            (1..=jobs).try_for_each(|job| {
                counter.count(&b.queue, &buffer)?;
                Counter::check(b, &buffer, (b.runs() - 1) * jobs + job)
            })
        })?;
        long.queue.finish().map(|()| time / f64::from(jobs))
    })?;
    long.check(b.runs())
}

fn eight_narrow(b: &Bench, flushes_in_turn: bool) -> Result {
    const LINKS: u32 = 4;
    let kernel = b.kernel(Chain::SOURCE, "")?;
    let chains = (0..8).map(|_| Chain::new(b, &kernel, 64, 400_000)).collect::<Result<Vec<_>>>()?;
    b.measure(|| {
        for chain in &chains {
            chain.extend(LINKS)?;
            if flushes_in_turn {
                chain.queue.flush()?;
            }
        }
        finish_all(&chains)
    })?;
    chains.iter().try_for_each(|chain| chain.check(b.runs() * LINKS))
}

/// One queue has eight short launches for each long one of the other.
fn unequal_chains(b: &Bench) -> Result {
    const ROUNDS: u32 = 20;
    let kernel = b.kernel(Chain::SOURCE, "")?;
    let chains = [Chain::new(b, &kernel, 1024, 40_000)?, Chain::new(b, &kernel, 1024, 4_000)?];
    b.measure(|| {
        (0..ROUNDS).try_for_each(|_| chains[0].extend(1).and_then(|()| chains[1].extend(8)))?;
        finish_all(&chains)
    })?;
    chains[0].check(b.runs() * ROUNDS)?;
    chains[1].check(b.runs() * ROUNDS * 8)
}
