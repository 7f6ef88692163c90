//! What both the tests and the benchmark know of outside programs.

pub mod x264;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

/// Keeps hashcat to OpenCL's CPUs and GPUs, and from remembering what it has cracked.
pub const HASHCAT_ON_OPENCL: [&str; 6] =
    ["-D", "1,2", "--backend-ignore-cuda", "--backend-ignore-hip", "--potfile-disable", "--hwmon-disable"];

/// A command that keeps its files, caches included, in `home`.
pub fn command_at_home(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(home);
    command.envs(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, home)));
    command
}
