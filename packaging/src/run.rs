//! `scoria run`: a program that sees Scoria as its only platform.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Instant;
use std::{fmt, io};

use anyhow::{Context, Error, Result};
use scoria_client::{Key, user_folder};

use crate::devices::Survey;
use crate::installation::Installation;
use crate::profile::Traces;
use crate::registration::Vendors;
use crate::supervision;

#[derive(Debug)]
pub struct NotStarted(OsString, io::Error);

impl NotStarted {
    /// What a shell would return.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(if self.1.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
    }
}

impl fmt::Display for NotStarted {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "cannot run {}: {}", self.0.display(), self.1)
    }
}

/// Ends this process as the program ends, and so returns only what keeps that from starting.
pub fn run(installation: &Installation, words: &[OsString], profile: bool, on_child_exit: libc::sighandler_t) -> Error {
    let prepared = Survey::take(installation).and_then(|survey| {
        if !survey.usable {
            eprint!("scoria: no device is usable (`scoria doctor` says what to do):\n{}", survey.text);
        }
        command(installation, &survey, &words[0])
    });
    let mut command = match prepared {
        Ok(command) => command,
        Err(error) => return error,
    };
    // SAFETY: `signal` may be called after a fork. An inherited disposition is to ignore or the default.
    unsafe { command.args(&words[1..]).pre_exec(move || Ok(_ = libc::signal(libc::SIGCHLD, on_child_exit))) };
    if profile {
        return profiled(&mut command).map_or_else(|error| error, |status| supervision::end_like(status));
    }
    // The program takes this process's place, so that its streams, signals and exit status are its own.
    Error::msg(NotStarted(words[0].clone(), command.exec()))
}

fn profiled(command: &mut Command) -> Result<ExitStatus> {
    let (traces, start) = (Traces::new()?, Instant::now());
    let status = supervision::run(command.env("SCORIA_TRACE", &traces.path));
    let status = status.map_err(|error| Error::msg(NotStarted(command.get_program().into(), error)))?;
    eprint!("{}", traces.table(start.elapsed()));
    Ok(status)
}

/// A command for which this Scoria is the only platform, with the survey's devices.
pub fn command(installation: &Installation, survey: &Survey, program: &OsStr) -> Result<Command> {
    let mut command = Command::new(program);
    survey.apply(&mut command).env("OCL_ICD_VENDORS", vendors_folder(installation)?);
    for other_choice in ["OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH", "OCL_ICD_DEFAULT_PLATFORM"] {
        command.env_remove(other_choice);
    }
    Ok(command)
}

/// A folder whose one `.icd` file names this driver: the only way to choose a platform that both loaders understand.
/// The file holds an absolute path, so a tree that may move cannot bring its own.
fn vendors_folder(installation: &Installation) -> Result<PathBuf> {
    let driver = installation.driver()?;
    let chosen = ["XDG_RUNTIME_DIR", "TMPDIR"].into_iter().filter_map(scoria_settings::variable);
    let mut chosen = chosen.filter_map(|path| std::path::absolute(path).ok()).filter(|path| path.is_dir());
    let own = chosen.find_map(|parent| user_folder(&parent).ok()).map_or_else(|| user_folder("/tmp".as_ref()), Ok);
    let own = own.context("cannot make a private folder in XDG_RUNTIME_DIR, TMPDIR or /tmp")?;
    let vendors = Vendors { folder: own.join(&Key::new(&[driver.as_os_str().as_bytes()]).hex()[..16]) };
    vendors.add(installation)?;
    Ok(vendors.folder)
}
