//! A copy of this program that does the OpenCL work, so that a crash or a hang costs one test or row.
//!
//! Requests go to its standard input and replies come on its standard output, one JSON value a line. Replies are
//! marked, which keeps them apart from, and in order with, whatever the platform prints.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::process::{self, Next, Process};
use crate::{Error, Result, Target, ensure, fail};

const MARK: &str = "\u{1e}reply ";

/// How a test or a row ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    Failed(String),
    Skipped(String),
}

impl From<Result> for Outcome {
    fn from(result: Result) -> Self {
        match result {
            Ok(()) => Self::Passed,
            Err(error @ Error::Unsupported(_)) => Self::Skipped(error.to_string()),
            Err(error) => Self::Failed(error.to_string()),
        }
    }
}

/// The parent's end.
pub struct Worker(Process);

impl Worker {
    /// Starts this program with one of its hidden sub-commands.
    pub fn start(subcommand: &str, target: &Target) -> Result<Self> {
        Self::start_through(&[], subcommand, target)
    }

    /// The same through a command that ends in a copy of this program, unless it has no words.
    pub fn start_through(words: &[OsString], subcommand: &str, target: &Target) -> Result<Self> {
        let mut command = words.first().map_or_else(process::this_program, |program| Ok(Command::new(program)))?;
        command.args(words.iter().skip(1));
        command.arg(subcommand).args(target.arguments());
        // A driver may go by what a command line did before, and a worker's work is not in that.
        command.arg0(format!("worker-of-{}", std::process::id()));
        // Scoria then ends the worker, and so fails the test, if it misuses a lock. That takes time from a benchmark.
        if subcommand != "bench-worker" {
            command.env("SCORIA_CHECK_LOCKS", "1");
        }
        Self::spawn(command)
    }

    pub fn spawn(command: Command) -> Result<Self> {
        Ok(Self(Process::spawn(command)?))
    }

    /// Sends a request and waits for the reply. After an error the worker is of no more use.
    pub fn ask<R: DeserializeOwned>(&mut self, request: &impl Serialize, limit: Duration) -> Result<R> {
        let request = serde_json::to_string(request)? + "\n";
        // If the worker is gone, its output says why.
        self.0.input().map(|input| input.write_all(request.as_bytes()));
        let (deadline, mut output) = (Instant::now() + limit, String::new());
        loop {
            match self.0.next(deadline) {
                Next::Line(line) => {
                    let Some((before, reply)) = line.split_once(MARK) else {
                        output.extend([line.as_str(), "\n"]);
                        continue;
                    };
                    check_validation(&(output + before))?;
                    return Ok(serde_json::from_str(reply)?);
                }
                Next::End(status) => fail!("{}", describe_end(status, &output)),
            }
        }
    }

    /// Lets the worker exit, and checks that it does so cleanly.
    pub fn stop(self, limit: Duration) -> Result {
        let finished = self.0.finish(limit);
        ensure!(
            finished.status.is_some_and(|status| status.success()),
            "{}",
            describe_end(finished.status, &finished.output)
        );
        check_validation(&finished.output)
    }
}

/// How a process ended, and its last lines.
pub fn describe_end(status: Option<ExitStatus>, output: &str) -> String {
    const SHOWN: usize = 6;
    let lines: Vec<_> = output.lines().collect();
    let cause = status.map_or("timed out".to_owned(), |status| format!("crashed ({status})"));
    [&[cause.as_str()], &lines[lines.len().saturating_sub(SHOWN)..]].concat().join("\n")
}

/// Fails if the Vulkan validation layers reported an error in `output`.
pub fn check_validation(output: &str) -> Result {
    match output.find("Validation Error") {
        Some(start) => fail!("Vulkan {}", output[start..].trim_end()),
        None => Ok(()),
    }
}

/// The worker's end: the next request, or `None` once the parent has no more.
pub fn receive<T: DeserializeOwned>() -> Result<Option<T>> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    Ok((!line.is_empty()).then(|| serde_json::from_str(&line)).transpose()?)
}

/// The worker's end: answers the last request.
pub fn reply(reply: &impl Serialize) -> Result {
    // SAFETY: a null stream flushes all of C's streams, where a platform's output may be waiting.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    Ok(writeln!(std::io::stdout(), "{MARK}{}", serde_json::to_string(reply)?)?)
}
