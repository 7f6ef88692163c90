//! The worker's side of the benchmark: runs a row's work for as long as the parent asks, and times it.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::cl::{Kernel, Range};
use crate::random::Rng;
use crate::worker::{self, Outcome};
use crate::{Error, Result, Session, Target};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Prepare a row and run its work once.
    Start { row: String, small: bool },
    /// Repeat the work for this long, and at least once.
    Repeat(Duration),
    /// Check the result.
    Finish,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Started { kind: Kind, first: f64 },
    Samples(Vec<f64>),
    Done(Outcome),
}

/// What a row measures.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Kind {
    /// Seconds of work on the device, which a platform may speed up as it repeats.
    Device,
    /// Seconds that the host waits.
    Host,
    Bytes,
    /// A share of one CPU core.
    Share,
}

/// A [`Session`] that can also time work.
pub struct Bench {
    session: Session,
    small: bool,
    runs: Cell<u32>,
    rng: RefCell<Rng>,
}

impl Deref for Bench {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl Bench {
    /// `full` on a GPU, and `small` in the mode for CPU devices.
    pub fn size<T>(&self, full: T, small: T) -> T {
        if self.small { small } else { full }
    }

    /// How many times the row's work has run.
    pub fn runs(&self) -> u32 {
        self.runs.get()
    }

    /// A generator that differs from the row's earlier ones, and is the same on every platform.
    pub fn next_rng(&self) -> Rng {
        self.rng.borrow_mut().fork()
    }

    /// Times `work`, which waits for its own commands. It runs an unknown number of times.
    pub fn measure(&self, work: impl FnMut() -> Result) -> Result {
        self.measure_each(1, work)
    }

    /// Like [`Self::measure`], for work that does `count` operations; the row shows the time of one.
    pub fn measure_each(&self, count: u32, mut work: impl FnMut() -> Result) -> Result {
        self.measure_values(|| Ok(seconds(&mut work)? / f64::from(count)))
    }

    /// Times a kernel whose arguments are set.
    pub fn measure_kernel(&self, kernel: &Kernel, range: impl Into<Range>) -> Result {
        let range = range.into();
        self.measure_queued(|| self.queue.launch(kernel, range))
    }

    /// Times commands that `enqueue` puts on the session's queue. Short ones are queued several times before each
    /// wait, so that the row shows their time on the device and not the latency of the wait.
    pub fn measure_queued(&self, mut enqueue: impl FnMut() -> Result) -> Result {
        const BATCH_SECONDS: f64 = 0.002;
        const MOST_REPEATS: f64 = 100.0;
        let mut repeats = 1.0;
        self.sample(Kind::Device, || {
            self.runs.update(|runs| runs + repeats as u32 - 1);
            let each = seconds(|| {
                (0..repeats as u32).try_for_each(|_| enqueue())?;
                self.queue.finish()
            })? / repeats;
            repeats = (BATCH_SECONDS / each).ceil().min(MOST_REPEATS);
            Ok(each)
        })
    }

    /// For work that takes its own measurement, in seconds, to leave some of its steps out.
    pub fn measure_values(&self, take: impl FnMut() -> Result<f64>) -> Result {
        self.sample(Kind::Host, take)
    }

    /// Takes samples for as long as the parent asks for them.
    pub fn sample(&self, kind: Kind, mut take: impl FnMut() -> Result<f64>) -> Result {
        let mut sample = || {
            self.runs.update(|runs| runs + 1);
            take()
        };
        self.queue.finish()?;
        worker::reply(&Reply::Started { kind, first: sample()? })?;
        while let Some(Request::Repeat(duration)) = worker::receive()? {
            let (start, mut samples) = (Instant::now(), vec![sample()?]);
            while start.elapsed() < duration {
                samples.push(sample()?);
            }
            worker::reply(&Reply::Samples(samples))?;
        }
        Ok(())
    }
}

pub fn median(samples: &mut [f64]) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
}

/// How long `work` takes.
pub fn seconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

pub fn serve(target: &Target) -> Result {
    let (rows, mut session) = (super::all().rows, Session::open(target)?);
    while let Some(Request::Start { row, small }) = worker::receive()? {
        let bench = Bench { rng: session.rng().into(), session, small, runs: Cell::new(0) };
        let row = rows.iter().find(|known| known.name == row).ok_or_else(|| Error::failed("no such row"))?;
        worker::reply(&Reply::Done((row.run)(&bench).and_then(|()| bench.queue.finish()).into()))?;
        session = bench.session;
    }
    Ok(())
}
