//! The worker's side of the benchmark: runs a row's work for as long as the parent asks, and times it.

use std::ops::Deref;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::cl::{Kernel, Range};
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
    /// Seconds, one sample for each run of the work.
    Samples(Vec<f64>),
    Done(Outcome),
}

/// A [`Session`] that can also time work.
pub struct Bench {
    session: Session,
    small: bool,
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
        self.measure_values(|| {
            let each = seconds(|| {
                (0..repeats as u32).try_for_each(|_| enqueue())?;
                self.queue.finish()
            })? / repeats;
            repeats = (BATCH_SECONDS / each).ceil().min(MOST_REPEATS);
            Ok(each)
        })
    }

    /// For work that takes its own measurement, in seconds, to leave some of its steps out.
    pub fn measure_values(&self, mut sample: impl FnMut() -> Result<f64>) -> Result {
        self.queue.finish()?;
        worker::reply(&Reply::Samples(vec![sample()?]))?;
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

/// How long `work` takes.
pub fn seconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

pub fn serve(target: &Target) -> Result {
    let (rows, mut bench) = (super::all().rows, Bench { session: Session::open(target)?, small: false });
    while let Some(Request::Start { row, small }) = worker::receive()? {
        bench.small = small;
        let row = rows.iter().find(|known| known.name == row).ok_or_else(|| Error::failed("no such row"))?;
        worker::reply(&Reply::Done((row.run)(&bench).into()))?;
    }
    Ok(())
}
