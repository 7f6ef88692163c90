//! What a program is given, and what it gives back.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use crate::bench::isolation::Isolation;
use crate::cl::Device;
use crate::outside::command_at_home;
use crate::worker::describe_end;
use crate::{Error, Result, ensure, process};

/// What can place a cache elsewhere than under the home folder: Scoria's, NVIDIA's of CUDA and of Vulkan, Mesa's, PoCL's.
const CACHE_FOLDERS: [&str; 5] =
    ["SCORIA_CACHE_DIR", "CUDA_CACHE_PATH", "__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR", "POCL_CACHE_DIR"];

pub struct Settings {
    pub small: bool,
    pub python: PathBuf,
    /// How long a warm process repeats its work.
    pub steady: Duration,
    /// For each process.
    pub limit: Duration,
}

pub trait Program: Sync {
    /// Makes the inputs and references that all platforms share. It is unsupported if the program is not installed.
    fn prepare(&self, job: &Job) -> Result;

    /// Runs the program once and checks its results. It goes on after the first result only if `steady` is not zero.
    fn run(&self, job: &Job, device: Device, steady: Duration) -> Result<Timing>;
}

/// In seconds.
#[derive(Deserialize)]
pub struct Timing {
    pub first: f64,
    /// The time of one step of the work, measured again and again.
    pub samples: Vec<f64>,
}

/// A workload, and the surroundings of its processes.
pub struct Job<'a> {
    pub settings: &'a Settings,
    pub case: &'a str,
    pub inputs: &'a Path,
    /// Holds every cache.
    pub home: &'a Path,
    pub isolation: &'a Isolation,
}

impl Job<'_> {
    pub fn size<T>(&self, full: T, small: T) -> T {
        if self.settings.small { small } else { full }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command_at_home(program, self.home);
        for name in CACHE_FOLDERS {
            let folder = self.home.join(name);
            // NVIDIA's Vulkan driver does not make its own. If this fails, so does whatever the program writes.
            std::fs::create_dir_all(&folder).ok();
            command.env(name, folder);
        }
        self.isolation.apply(&mut command);
        command
    }

    pub fn this_program(&self) -> Result<Command> {
        let plain = process::this_program()?;
        let mut command = self.command(plain.get_program());
        command.args(plain.get_args());
        Ok(command)
    }

    /// The output of a command that has to succeed, if the Debian package that has it is installed.
    pub fn output(&self, command: Command, package: &str) -> Result<String> {
        let finished = process::run(command, self.settings.limit).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Unsupported(format!("Debian's package {package}")),
            _ => error.into(),
        })?;
        let succeeded = finished.status.is_some_and(|status| status.success());
        ensure!(succeeded, "{}", describe_end(finished.status, &finished.output));
        Ok(finished.output)
    }
}
