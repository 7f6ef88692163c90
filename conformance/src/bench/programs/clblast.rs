//! CLBlast is a library, so the program is this one, with a row of the set `clblast`. A step is one call.

use std::time::{Duration, Instant};

use super::job::{Job, Program, Timing};
use crate::bench::clblast::library;
use crate::bench::timing::{Reply, Request};
use crate::cl::Device;
use crate::worker::{Outcome, Worker};
use crate::{Result, fail};

pub struct ClBlast;

impl Program for ClBlast {
    fn prepare(&self, _: &Job) -> Result {
        library().map(drop)
    }

    fn run(&self, job: &Job, _: Device, steady: Duration) -> Result<Timing> {
        let mut command = job.this_program()?;
        command.arg("bench-worker");
        let row = Request::Start { row: format!("clblast/{}-large", job.case), small: job.settings.small };
        let repeat = (!steady.is_zero()).then_some(Request::Repeat(steady));
        let (start, mut worker) = (Instant::now(), Worker::spawn(command)?);
        let mut timing = Timing { first: 0.0, samples: Vec::new() };
        for request in [Some(row), repeat, Some(Request::Finish)].iter().flatten() {
            match worker.ask(request, job.settings.limit)? {
                Reply::Started { .. } => timing.first = start.elapsed().as_secs_f64(),
                Reply::Samples(samples) => timing.samples = samples,
                Reply::Done(Outcome::Passed) => {}
                Reply::Done(Outcome::Failed(message) | Outcome::Skipped(message)) => fail!("{message}"),
            }
        }
        worker.stop(job.settings.limit).map(|()| timing)
    }
}
