//! x264's lookahead. All runs must give the same stream, with and without variants, and about as good a one as the CPU's
//! lookahead does.

use std::process::Command;

use super::command;
use crate::Result;
use crate::outside::x264::{Encoding, SETTINGS, write_clip};
use crate::run::results::Status;
use crate::run::trial::{Trial, Verdict};

const SIZE: [usize; 2] = [1280, 720];
/// The value of `SCORIA_VARIANTS` in each run after the first, or `None` to leave it as it is.
const REPEATS: [Option<&str>; 3] = [None, Some("force"), Some("off")];

pub fn lookahead(trial: &mut Trial) -> Verdict {
    // x264 looks only at GPUs, and can be built without OpenCL.
    if !trial.subject.is_gpu || !trial.output(command(trial, "x264", ["--fullhelp"]))?.contains("--opencl") {
        return Err(Status::Skip);
    }
    judge(write_clip(&trial.folder.join("clip.y4m"), SIZE, 1), trial)?;
    let first = encode_on_device(trial, None)?;
    let cpu = encode(trial, encoder(trial))?;
    judge(first.check_as_good_as(&cpu), trial)?;
    for variants in REPEATS {
        let again = encode_on_device(trial, variants)?;
        trial.check(again.stream == first.stream, "the stream differs from the first run's")?;
    }
    Ok(())
}

fn judge<T>(result: Result<T>, trial: &mut Trial) -> Verdict<T> {
    result.map_err(|error| trial.stop(Status::Fail, error))
}

fn encoder(trial: &Trial) -> Command {
    let mut x264 = command(trial, "x264", SETTINGS);
    x264.args(["--threads", "4", "--output", "clip.264", "clip.y4m"]);
    x264
}

fn encode(trial: &mut Trial, x264: Command) -> Verdict<Encoding> {
    let output = trial.output(x264)?;
    judge(Encoding::read(&trial.folder.join("clip.264"), output), trial)
}

fn encode_on_device(trial: &mut Trial, variants: Option<&str>) -> Verdict<Encoding> {
    let mut x264 = encoder(trial);
    x264.args(["--opencl", "--opencl-device", &trial.subject.gpus_before.to_string()]);
    if let Some(variants) = variants {
        x264.env("SCORIA_VARIANTS", variants);
    }
    let encoding = encode(trial, x264)?;
    judge(encoding.check_ran_on(&trial.subject.device_name), trial)?;
    Ok(encoding)
}
