//! Runs the kernel tests in `kernels/GROUP/NAME.cl`; [`case`] gives their format.

mod case;
mod formula;
mod values;

use case::Argument;
pub use case::Case;
use values::Values;

use super::Suite;
use crate::capture::capture_stdout;
use crate::cl::sys::CL_BUILD_PROGRAM_FAILURE;
use crate::cl::{Bytes, Code, Kernel, Local, Mem, Null};
use crate::{Error, Result, Session, compare, ensure, fail};

/// Each test's name and source.
pub const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

/// Follows every buffer, to catch stores past its end.
const GUARD: [u8; 64] = [0xA5; 64];

pub fn register(suite: &mut Suite) {
    for (name, source) in SOURCES {
        suite.add(*name, |s| run(s, source));
    }
}

fn run(s: &Session, source: &str) -> Result {
    let case = Case::parse(source)?;
    case.require_needs(s)?;
    let kernel = match (s.kernel(source, &case.options), &case.fails) {
        (built, None) => built?,
        (Err(Error::Build { code: Code(CL_BUILD_PROGRAM_FAILURE), log }), Some(text)) if log.contains(text) => {
            return Ok(());
        }
        (Err(error), Some(text)) => return Err(error.during(format!("expected a build log with {text:?}"))),
        (Ok(_), Some(_)) => fail!("the build succeeded"),
    };
    check(s, &case, &kernel)
}

/// Launches the kernel as the case says, and checks its buffers and what it prints.
pub fn check(s: &Session, case: &Case, kernel: &Kernel) -> Result {
    ensure!(case.has_expectation, "the test checks nothing");
    let buffers = set_arguments(s, case, kernel)?;
    let launch = || {
        for _ in 0..case.launches {
            s.queue.launch(kernel, case.range)?;
        }
        s.queue.finish()
    };
    if case.prints.is_empty() {
        launch()?;
    } else {
        check_output(case, &capture_stdout(launch)?)?;
    }
    for (argument, buffer) in case.arguments.iter().zip(buffers) {
        if let (Argument::Buffer { name, initial, expected }, Some(buffer)) = (argument, buffer) {
            check_buffer(s.read(&buffer)?, initial, expected.as_ref()).map_err(|error| error.during(name))?;
        }
    }
    Ok(())
}

/// Returns each argument's buffer, if it is one.
pub fn set_arguments(s: &Session, case: &Case, kernel: &Kernel) -> Result<Vec<Option<Mem>>> {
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
