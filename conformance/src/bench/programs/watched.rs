//! A running program whose lines of output are timed as they come.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::process::{Next, Process};
use crate::worker::describe_end;
use crate::{Result, ensure, fail};

pub struct Watched {
    process: Process,
    start: Instant,
    deadline: Instant,
    output: String,
}

impl Watched {
    pub fn start(command: Command, limit: Duration) -> Result<Self> {
        let start = Instant::now();
        Ok(Self { process: Process::spawn(command)?, start, deadline: start + limit, output: String::new() })
    }

    /// Since the start.
    pub fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    pub fn send(&mut self, line: &str) {
        // If the program is gone, its output says why.
        self.process.input().map(|input| writeln!(input, "{line}"));
    }

    /// Waits for a line, and returns the output from the last call up to and with it.
    pub fn until(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<&str> {
        let from = self.output.len();
        loop {
            match self.process.next(self.deadline) {
                Next::Line(line) => {
                    self.output.extend([line.as_str(), "\n"]);
                    if is_wanted(&line) {
                        return Ok(&self.output[from..]);
                    }
                }
                Next::End(status) => fail!("no result: {}", describe_end(status, &self.output)),
            }
        }
    }

    /// Lets the program exit with one of these codes, and returns all its output.
    pub fn finish(self, codes: &[i32]) -> Result<String> {
        let finished = self.process.finish(self.deadline.saturating_duration_since(Instant::now()));
        let (code, output) = (finished.status.and_then(|status| status.code()), self.output + &finished.output);
        ensure!(code.is_some_and(|code| codes.contains(&code)), "{}", describe_end(finished.status, &output));
        Ok(output)
    }
}
