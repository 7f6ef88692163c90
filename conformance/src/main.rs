//! The `scoria-conformance` command.

use std::process::ExitCode;

use clap::Parser;
use scoria_conformance::{Result, Target, bench, suite};

/// Tests and measures any OpenCL platform, through the system's ICD loader.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run Scoria's own tests
    Test(suite::runner::Options),
    #[command(hide = true)]
    TestWorker(Target),
    #[command(hide = true)]
    BenchWorker(Target),
}

/// Returns whether everything that was checked held.
fn run(command: Command) -> Result<bool> {
    match command {
        Command::Test(options) => suite::runner::run(&options),
        Command::TestWorker(target) => suite::runner::serve(&target).map(|()| true),
        Command::BenchWorker(target) => bench::serve(&target).map(|()| true),
    }
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("scoria-conformance: {error}");
            ExitCode::FAILURE
        }
    }
}
