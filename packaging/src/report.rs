//! `scoria report`: runs the tests and a short benchmark, and writes what they print to a file for a bug report.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::devices::Survey;
use crate::installation::Installation;
use crate::run;

/// They take a few seconds each, and cover launches, transfers, memory bandwidth and arithmetic.
const BENCHMARK_ROWS: [&str; 6] = [
    "host/launch-and-finish",
    "host/write-launch-read-4k",
    "host/launch-and-map-256m",
    "device/element-wise-float",
    "device/tree-reduction",
    "device/tiled-gemm",
];

#[derive(clap::Args)]
pub struct Options {
    /// The file to write
    #[arg(long, short, value_name = "FILE", default_value = "scoria-report.txt")]
    output: PathBuf,
    /// Run only the tests and benchmark rows whose names contain one of these
    #[arg(value_name = "FILTER")]
    only: Vec<String>,
}

/// Returns whether every test passed.
pub fn write(installation: &Installation, options: &Options) -> Result<bool> {
    let survey = Survey::take(installation)?;
    let name = options.output.display();
    let mut file = File::create(&options.output).with_context(|| format!("cannot write {name}"))?;
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    writeln!(file, "Scoria {} on {}, Linux {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH, kernel.trim())?;
    section(&mut file, "Doctor", installation.scoria("doctor"))?;
    let mut passed = survey.usable;
    if survey.usable {
        let program = installation.program("scoria-conformance");
        let conformance = |words: &[&str]| -> Result<Command> {
            let mut command = run::command(installation, &survey, program.as_os_str())?;
            command.args(words);
            Ok(command)
        };
        let only: Vec<_> = options.only.iter().map(String::as_str).collect();
        // With no test to run, a worker only opens the device. The tests' own hide what they log.
        let mut opening = conformance(&["test-worker"])?;
        opening.env("SCORIA_LOG", "1");
        section(&mut file, "Opening", opening)?;
        // Each worker takes memory, of which a small GPU has little.
        let tests = [&["test", "--verbose", "--jobs=2", "--timeout=600", "--"], &only[..]].concat();
        passed = section(&mut file, "Tests", conformance(&tests)?)?;
        let rows = if only.is_empty() { &BENCHMARK_ROWS } else { &only[..] };
        section(&mut file, "Benchmark", conformance(&[&["bench", "--small", "--"], rows].concat())?)?;
    }
    println!("\nThe report is in {name}. It names this machine's GPU, drivers and folders.");
    Ok(passed)
}

/// Copies a command's output to the file and the terminal as it comes, so that a hang loses none.
fn section(file: &mut File, title: &str, mut command: Command) -> Result<bool> {
    let mut say = |line: &[u8]| file.write_all(line).and_then(|()| io::stdout().write_all(line));
    say(format!("\n== {title}\n").as_bytes())?;
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    // It holds the pipe open.
    drop(command);
    for line in BufReader::new(reader).split(b'\n') {
        say(&[&line?[..], b"\n"].concat())?;
    }
    Ok(child.wait()?.success())
}
