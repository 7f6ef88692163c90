//! The tests of `scoria-conformance test`, as `scoria/NAME`.

use super::Test;
use crate::run::results::Status;
use crate::run::trial::{Trial, Verdict};
use crate::suite;
use crate::worker::{Outcome, Worker};

pub fn tests() -> impl Iterator<Item = Test> {
    let names = suite::all().tests.into_iter().map(|test| test.name);
    names.map(|name| Test::new(format!("scoria/{name}"), move |trial| run(trial, &name)))
}

fn run(trial: &mut Trial, name: &str) -> Verdict {
    let outcome = Worker::start("test-worker", &trial.subject.target).and_then(|mut worker| {
        let outcome = worker.ask(&name, trial.time_left())?;
        if outcome == Outcome::Passed { worker.stop(trial.time_left()).map(|()| outcome) } else { Ok(outcome) }
    });
    match outcome {
        Ok(Outcome::Passed) => Ok(()),
        Ok(Outcome::Skipped(reason)) => Err(trial.stop(Status::Skip, reason)),
        Ok(Outcome::Failed(reason)) => Err(trial.stop(Status::Fail, reason)),
        Err(error) if trial.time_left().is_zero() => Err(trial.stop(Status::Timeout, error)),
        Err(error) if error.to_string().starts_with("crashed") => Err(trial.stop(Status::Crash, error)),
        Err(error) => Err(trial.stop(Status::Fail, error)),
    }
}
