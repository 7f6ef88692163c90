//! The programs that are Python packages. `harness.py` is the other side.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::job::{Job, Program, Timing};
use crate::bench::isolation::library_of;
use crate::cl::Device;
use crate::worker::Worker;
use crate::{Result, require};

const HARNESS: &str = include_str!("../../../programs/harness.py");

pub struct Script {
    pub name: &'static str,
    /// The program's module, which is also its name on PyPI.
    pub module: &'static str,
    pub text: &'static str,
}

impl Script {
    fn ask<R: DeserializeOwned>(&self, job: &Job, mut request: Value) -> Result<R> {
        request["name"] = json!(job.case);
        request["small"] = json!(job.settings.small);
        request["inputs"] = json!(job.inputs.to_string_lossy());
        let mut command = job.command(&job.settings.python);
        command.arg(job.inputs.join("harness.py")).args([self.name, self.module]);
        // These would move tinygrad's cache, show pyclesperanto the other platforms, and turn the checks off.
        command.env_remove("CACHEDB").env_remove("CONDA_PREFIX").env_remove("PYTHONOPTIMIZE");
        // What `pip install --user` installed is under the true home.
        if let (None, Some(home)) = (env::var_os("PYTHONUSERBASE"), env::home_dir()) {
            command.env("PYTHONUSERBASE", home.join(".local"));
        }
        let mut worker = Worker::spawn(command)?;
        let reply = worker.ask(&request, job.settings.limit)?;
        worker.stop(job.settings.limit).map(|()| reply)
    }
}

impl Program for Script {
    fn prepare(&self, job: &Job) -> Result {
        let mut probe = job.command(&job.settings.python);
        probe.arg("--version");
        job.output(probe, "python3")?;
        fs::write(job.inputs.join("harness.py"), HARNESS)?;
        fs::write(job.inputs.join(self.name).with_extension("py"), self.text)?;
        let is_installed = self.ask(job, json!({}))?;
        require(is_installed, &format!("PyPI's package {}", self.module))
    }

    fn run(&self, job: &Job, device: Device, steady: Duration) -> Result<Timing> {
        let driver = Path::new(OsStr::from_bytes(library_of(device.platform()?)?.to_bytes())).canonicalize()?;
        let driver = driver.to_string_lossy();
        self.ask(job, json!({ "driver": driver, "device": device.name(), "steady_seconds": steady.as_secs_f64() }))
    }
}
