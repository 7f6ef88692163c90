//! The `scoria-conformance` command.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use scoria_conformance::{Result, Session, Target, bench, generate, run, soak, suite};

/// Tests and measures any OpenCL platform, through the system's ICD loader.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run Scoria's own tests
    Test(suite::runner::Options),
    /// Build and launch the kernel tests without checking their results, for a driver whose GPU is absent
    Compile(suite::compile::Options),
    /// Measure the worst error of every maths function
    Maths(suite::builtins::accuracy::Options),
    /// Run a subset of Scoria's tests, the Khronos CTS, piglit and real programs
    Run {
        /// smoke, pipes, async-copy, quick, full, cts-core, piglit, apps, ci, or a file
        subset: String,
        #[command(flatten)]
        options: run::Options,
    },
    /// Run real programs and check their results
    Apps(run::Options),
    /// Print a table that compares results files
    Report {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Run the same checked work on several platforms, and compare their times
    Bench(bench::runner::Options),
    /// Check random kernels against the host's C compiler
    Generate(generate::Options),
    /// Run many commands and builds, and check that memory, descriptors and threads stay flat
    Soak {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        load: soak::Load,
    },
    /// Import, use and release shared memory many times, and check the same
    SoakSharing {
        #[command(flatten)]
        target: Target,
        #[arg(long, default_value_t = 100_000)]
        rounds: usize,
    },
    /// Check many random graphs of commands against a model, also with failures injected
    Model(suite::model::Options),
    /// Write the program binaries that later releases must load
    Store {
        folder: PathBuf,
        #[command(flatten)]
        target: Target,
    },
    #[command(hide = true)]
    TestWorker(Target),
    #[command(hide = true)]
    CompileWorker(Target),
    #[command(hide = true)]
    BenchWorker(Target),
    #[command(hide = true)]
    GenerateWorker(Target),
    #[command(hide = true)]
    StartUpWorker(Target),
    #[command(hide = true)]
    ModelWorker(Target),
}

/// Returns whether everything that was checked held.
fn run(command: Command) -> Result<bool> {
    match command {
        Command::Test(options) => suite::runner::run(&options),
        Command::Compile(options) => suite::compile::run(&options),
        Command::CompileWorker(target) => suite::compile::serve(&target).map(|()| true),
        Command::Maths(options) => suite::builtins::accuracy::run(&options),
        Command::Run { subset, options } => run::run(&subset, &options),
        Command::Apps(options) => run::run("apps", &options),
        Command::Report { files } => run::compare_results(&files).map(|()| true),
        Command::Bench(options) => bench::runner::run(&options),
        Command::Generate(options) => generate::run(&options),
        Command::Soak { target, load } => soak::run(&Session::open(&target)?, load).map(|()| true),
        Command::SoakSharing { target, rounds } => {
            suite::sharing::soak::run(&Session::open(&target)?, rounds).map(|()| true)
        }
        Command::Model(options) => suite::model::run(&options).map(|()| true),
        Command::ModelWorker(target) => suite::model::failures::serve(&target).map(|()| true),
        Command::Store { folder, target } => suite::stored::store(&Session::open(&target)?, &folder).map(|()| true),
        Command::TestWorker(target) => suite::runner::serve(&target).map(|()| true),
        Command::StartUpWorker(target) => bench::serve_start_up(&target).map(|()| true),
        Command::GenerateWorker(target) => suite::runner::serve_with(&target, generate::check_batch).map(|()| true),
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
