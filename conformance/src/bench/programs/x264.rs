//! x264 encodes a clip with its lookahead on the device. The first result is the first frame, and a step is a frame.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::job::{Job, Program, Timing};
use super::watched::Watched;
use crate::cl::Device;
use crate::outside::x264::{Encoding, FRAMES, SETTINGS, write_clip};
use crate::{Result, require};

/// The lookahead is less than so many repeats of the clip ahead of the encoder. A cold process encodes only these.
const AHEAD: usize = 2;

pub struct X264;

fn all_repeats(job: &Job) -> usize {
    AHEAD + job.size(6, 1)
}

/// The command, and the stream that it writes.
fn encoder(job: &Job, repeats: usize) -> (Command, PathBuf) {
    let (mut x264, stream) = (job.command("x264"), job.home.join(format!("{repeats}.264")));
    x264.args(SETTINGS).args(["--threads", "8", "--verbose", "--frames", &(repeats * FRAMES).to_string()]);
    x264.arg("--output").arg(&stream).arg(job.inputs.join("clip.y4m"));
    (x264, stream)
}

impl Program for X264 {
    fn prepare(&self, job: &Job) -> Result {
        let mut help = job.command("x264");
        help.arg("--fullhelp");
        require(job.output(help, "x264")?.contains("--opencl"), "an x264 that was built with OpenCL")?;
        write_clip(&job.inputs.join("clip.y4m"), job.size([1920, 1080], [704, 400]), all_repeats(job))?;
        for repeats in [AHEAD, all_repeats(job)] {
            let (on_cpu, stream) = encoder(job, repeats);
            fs::write(stream.with_extension("log"), job.output(on_cpu, "x264")?)?;
        }
        Ok(())
    }

    fn run(&self, job: &Job, device: Device, steady: Duration) -> Result<Timing> {
        require(device.is_gpu(), "a GPU")?;
        let repeats = if steady.is_zero() { AHEAD } else { all_repeats(job) };
        let (mut command, stream) = encoder(job, repeats);
        command.arg("--opencl");
        let mut x264 = Watched::start(command, job.settings.limit)?;
        // When the first frame of each repeat came out, while the lookahead still had work.
        let mut times = Vec::new();
        for repeat in 0..=repeats - AHEAD {
            let frame = format!("frame={:4} QP", repeat * FRAMES);
            x264.until(|line| line.contains(&frame))?;
            times.push(x264.seconds());
        }
        let encoding = Encoding::read(&stream, x264.finish(&[0])?)?;
        encoding.check_ran_on(&device.name())?;
        let on_cpu = job.inputs.join(stream.file_name().unwrap_or_default());
        encoding.check_as_good_as(&Encoding::read(&on_cpu, fs::read_to_string(on_cpu.with_extension("log"))?)?)?;
        let samples = times.windows(2).map(|pair| (pair[1] - pair[0]) / FRAMES as f64).collect();
        Ok(Timing { first: times[0], samples })
    }
}
