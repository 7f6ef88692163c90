//! Tests whose bodies need settings of their own, and so run in a process of their own.

use std::ffi::OsStr;
use std::io::Write;
use std::time::Duration;

use crate::process::{self, Process};
use crate::worker::check_validation;
use crate::{Result, Session, ensure, require};

const INNER: &str = "INNER_SCORIA_TEST";

/// Whether this process was started by [`run`].
pub fn is_this_process() -> bool {
    std::env::var_os(INNER).is_some()
}

/// Runs the test of this name again with some settings, and gives what that printed.
pub fn run(s: &Session, name: &str, settings: &[(&str, &OsStr)]) -> Result<String> {
    let mut command = process::this_program()?;
    command.arg("test-worker").args(s.target.arguments()).env(INNER, "1").envs(settings.iter().copied());
    let mut worker = Process::spawn(command)?;
    worker.input().map(|input| writeln!(input, "{name:?}")).transpose()?;
    let output = worker.finish(Duration::from_secs(100)).output;
    require(!output.contains("reply {\"Skipped"), "what the kernels need")?;
    ensure!(output.contains("reply \"Passed\""), "with {settings:?}: {output}");
    check_validation(&output).map(|()| output)
}
