//! Runs the kernel tests in `kernels/GROUP/NAME.cl`; [`case`] gives their format.

mod case;
mod formula;
mod values;

use case::{Argument, Case};
use values::Values;

use super::Suite;
use super::runner::{Running, run_in_workers};
use crate::capture::capture_stdout;
use crate::cl::sys::CL_BUILD_PROGRAM_FAILURE;
use crate::cl::{Bytes, Code, Kernel, Local, Mem, Null};
use crate::{Error, Result, Session, compare, ensure, fail};

/// Each test's name and source.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

/// Follows every buffer, to catch stores past its end.
const GUARD: [u8; 64] = [0xA5; 64];

pub fn register(suite: &mut Suite) {
    for (name, source) in SOURCES {
        suite.add(*name, |s| run(s, source));
    }
}

/// Gives nothing for a source that fails to build, as it should.
fn build(s: &Session, source: &str) -> Result<Option<(Case, Kernel)>> {
    let case = Case::parse(source)?;
    case.needs.iter().try_for_each(|feature| s.require(feature))?;
    match (s.kernel(source, &case.options), &case.fails) {
        (built, None) => Ok(Some((case, built?))),
        (Err(Error::Build { code: Code(CL_BUILD_PROGRAM_FAILURE), log }), Some(text)) if log.contains(text) => Ok(None),
        (Err(error), Some(text)) => Err(error.during(format!("expected a build log with {text:?}"))),
        (Ok(_), Some(_)) => fail!("the build succeeded"),
    }
}

fn run(s: &Session, source: &str) -> Result {
    let Some((case, kernel)) = build(s, source)? else { return Ok(()) };
    let buffers = set_arguments(s, &case, &kernel)?;
    let launch =
        || (0..case.launches).try_for_each(|_| s.queue.launch(&kernel, case.range)).and_then(|()| s.queue.finish());
    if case.prints.is_empty() {
        launch()?;
    } else {
        check_output(&case, &capture_stdout(launch)?)?;
    }
    for (argument, buffer) in case.arguments.iter().zip(buffers) {
        if let (Argument::Buffer { name, initial, expected }, Some(buffer)) = (argument, buffer) {
            check_buffer(s.read(&buffer)?, initial, expected.as_ref()).map_err(|error| error.during(name))?;
        }
    }
    Ok(())
}

/// The `compile` command. Returns whether every test compiled.
pub fn compile_all(running: &Running) -> Result<bool> {
    run_in_workers("compile-worker", SOURCES.iter().map(|(name, _)| name.to_string()).collect(), running)
}

/// Builds a test's kernel and makes its pipeline, but runs nothing.
pub fn compile(s: &Session, name: &str) -> Result {
    let Some((_, source)) = SOURCES.iter().find(|(known, _)| *known == name) else { fail!("no such test") };
    let Some((case, kernel)) = build(s, source)? else { return Ok(()) };
    let _buffers = set_arguments(s, &case, &kernel)?;
    // Enqueuing makes the pipeline, and failing the event that the launch waits for keeps it off the device.
    let (queue, gate) = (s.context.queue(s.device, 0)?, s.context.user_event()?);
    let launched = queue.after(&[&gate], |q| q.launch(&kernel, case.range));
    gate.set_status(-1)?;
    launched.map(drop)
}

/// Returns each argument's buffer, if it is one.
fn set_arguments(s: &Session, case: &Case, kernel: &Kernel) -> Result<Vec<Option<Mem>>> {
    let set = |(index, argument): (u32, &Argument)| {
        match argument {
            Argument::Buffer { initial, .. } => {
                let buffer = s.upload(&[&initial.bytes, &GUARD[..]].concat())?;
                kernel.set_arg(index, &buffer)?;
                return Ok(Some(buffer));
            }
            Argument::Value { initial, .. } => kernel.set_arg(index, &Bytes(&initial.bytes))?,
            Argument::Scratch(size) => kernel.set_arg(index, &Local(*size))?,
            Argument::Null => kernel.set_arg(index, &Null)?,
        }
        Ok(None)
    };
    (0..).zip(&case.arguments).map(set).collect()
}

fn check_buffer(mut bytes: Vec<u8>, initial: &Values, expected: Option<&Values>) -> Result {
    ensure!(bytes.split_off(initial.bytes.len()) == GUARD, "the bytes after the buffer changed");
    let actual = Values { scalar: initial.scalar, bytes };
    match expected {
        Some(expected) => actual.compare(expected),
        None => fail!("the device gave {}", actual.text().join(", ")),
    }
}

fn check_output(case: &Case, output: &str) -> Result {
    let mut actual: Vec<_> = output.lines().collect();
    let mut expected: Vec<_> = case.prints.iter().map(String::as_str).collect();
    if case.range.global != [1; 3] {
        actual.sort_unstable();
        expected.sort_unstable();
    }
    compare(&actual, &expected).map_err(|error| error.during("printed lines"))
}
