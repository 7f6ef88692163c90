//! hashcat cracks a known password that comes early among its guesses. A step is a thousand million guesses.

use std::time::Duration;

use super::job::{Job, Program, Timing};
use super::watched::Watched;
use crate::cl::Device;
use crate::outside::HASHCAT_ON_OPENCL;
use crate::{Error, Result, ensure};

const PASSWORD: &str = "taaacaaaaa";
const MD5: &str = "13119938d81f2393414944a155d5cedc";
const SHA512CRYPT: &str =
    "$6$scoria$KxKLHj7gWASx89w8a2edhP/rWrH1WKN42WYSFWJ4nVXZsFaXVWBrr4qIh7yp5R7JqY1e6HX1QlZyS0vg1/7.S/";
/// hashcat's exit codes.
const CRACKED: i32 = 0;
const OUT_OF_TIME: i32 = 4;

pub struct Hashcat;

impl Program for Hashcat {
    fn prepare(&self, job: &Job) -> Result {
        let mut hashcat = job.command("hashcat");
        hashcat.arg("--version");
        job.output(hashcat, "hashcat").map(drop)
    }

    fn run(&self, job: &Job, device: Device, steady: Duration) -> Result<Timing> {
        let mut command = job.command("hashcat");
        command.args(HASHCAT_ON_OPENCL).args(["-d", "1", "-a", "3", "--markov-disable", "--status-json"]);
        // sha512crypt is here for its start, since its kernels are slow to compile.
        let is_fast = job.case == "md5";
        if is_fast {
            command.args(["-m", "0", "--optimized-kernel-enable", MD5, &"?l".repeat(PASSWORD.len())]);
        } else {
            command.args(["-m", "1800", SHA512CRYPT, &PASSWORD.replace('c', "?l")]);
        }
        let goes_on = is_fast && !steady.is_zero();
        if goes_on {
            command.args(["--keep-guessing", &format!("--runtime={}", steady.as_secs() + 1)]);
        }
        let mut hashcat = Watched::start(command, job.settings.limit)?;
        hashcat.until(|line| line.ends_with(&format!(":{PASSWORD}")))?;
        let first = hashcat.seconds();
        let output = hashcat.finish(&[CRACKED, OUT_OF_TIME])?;
        ensure!(!output.contains("self-test failed"), "hashcat's self-test failed");
        let (name, speed) = device_and_speed(&output).ok_or_else(|| Error::failed("hashcat gave no status"))?;
        ensure!(name.trim() == device.name().trim(), "it ran on {name}");
        ensure!(!goes_on || speed > 0.0, "hashcat gave no speed");
        Ok(Timing { first, samples: Vec::from_iter(goes_on.then_some(1e9 / speed)) })
    }
}

/// From the last status; the speed is in guesses a second.
fn device_and_speed(output: &str) -> Option<(String, f64)> {
    let line = output[output.rfind("{ \"session\"")?..].lines().next()?;
    let device = &serde_json::from_str::<serde_json::Value>(line).ok()?["devices"][0];
    Some((device["device_name"].as_str()?.to_owned(), device["speed"].as_f64()?))
}
