//! `scoria run`: a program that sees Scoria as its only platform.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{fmt, io};

use anyhow::{Context, Error, Result};
use scoria_client::{Key, user_folder};

use crate::devices::Survey;
use crate::installation::Installation;
use crate::registration::Vendors;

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

/// Replaces this process with the program, so that its streams, signals and exit status are its own.
pub fn run(installation: &Installation, words: &[OsString]) -> Error {
    let prepared = Survey::take(installation).and_then(|survey| {
        if !survey.usable {
            eprint!("scoria: no device is usable (`scoria doctor` says what to do):\n{}", survey.text);
        }
        command(installation, &survey, &words[0])
    });
    match prepared {
        Ok(mut command) => Error::msg(NotStarted(words[0].clone(), command.args(&words[1..]).exec())),
        Err(error) => error,
    }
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
    let runtime = scoria_settings::variable("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|path| path.is_dir());
    let parent = std::path::absolute(runtime.unwrap_or_else(std::env::temp_dir))?;
    let own = user_folder(&parent).with_context(|| format!("cannot make a private folder in {}", parent.display()))?;
    let vendors = Vendors { folder: own.join(&Key::new(&[driver.as_os_str().as_bytes()]).hex()[..16]) };
    vendors.add(installation)?;
    Ok(vendors.folder)
}
