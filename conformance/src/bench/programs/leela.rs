//! Leela Zero evaluates a position of Go with a network of random weights. A step is one evaluation.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::job::{Job, Program, Timing};
use super::watched::Watched;
use crate::cl::Device;
use crate::cl::sys::{CL_DEVICE_MAX_CLOCK_FREQUENCY, CL_DEVICE_VENDOR};
use crate::random::Rng;
use crate::{Result, compare_by, ensure};

/// Debian's place, which not every user has in their path.
const AMONG_GAMES: &str = "/usr/games/leelaz";
const POINTS: usize = 19 * 19;
const BATCH: usize = 5;
/// Leela's search for these takes minutes, so every platform is given the same.
const TUNING: &str = " -DKWG=32 -DKWI=8 -DMDIMA=8 -DMDIMC=8 -DMWG=32 -DNDIMB=8 -DNDIMC=8 -DNWG=32 -DSA=1 -DSB=1 \
    -DSTRM=0 -DSTRN=0 -DTCE=0 -DVWM=4 -DVWN=4";
const MOVES: [&str; 3] = ["play b q16", "play w d4", "play b c16"];

pub struct LeelaZero;

fn channels(job: &Job) -> usize {
    job.size(128, 32)
}

fn leelaz(job: &Job) -> Command {
    let mut command = job.command(if Path::new(AMONG_GAMES).exists() { AMONG_GAMES } else { "leelaz" });
    command.args(["--gtp", "--noponder", "--weights"]).arg(job.inputs.join("weights.txt"));
    command
}

impl Program for LeelaZero {
    fn prepare(&self, job: &Job) -> Result {
        let mut help = leelaz(job);
        help.arg("--help");
        job.output(help, "leela-zero")?;
        write_weights(&job.inputs.join("weights.txt"), job.size(10, 1), channels(job))?;
        let mut on_cpu = leelaz(job);
        on_cpu.arg("--cpu-only");
        let mut leela = start(job, on_cpu)?;
        fs::write(job.inputs.join("expected.json"), serde_json::to_string(&evaluate(&mut leela)?)?)?;
        leela.finish(&[0]).map(drop)
    }

    fn run(&self, job: &Job, device: Device, steady: Duration) -> Result<Timing> {
        write_tuning(job, device)?;
        let mut command = leelaz(job);
        command.args(["--gpu", "0", "--precision", "single", "--batchsize", &BATCH.to_string()]);
        let mut leela = start(job, command)?;
        let at_first = evaluate(&mut leela)?;
        let (first, count, mut samples) = (leela.seconds(), job.size(500, 10), Vec::new());
        let mut now = first;
        while now < first + steady.as_secs_f64() {
            ask(&mut leela, &format!("netbench {count}"))?;
            let before = std::mem::replace(&mut now, leela.seconds());
            samples.push((now - before) / f64::from(count));
        }
        let expected: Vec<f64> = serde_json::from_slice(&fs::read(job.inputs.join("expected.json"))?)?;
        for actual in [at_first, evaluate(&mut leela)?] {
            compare_by(&actual, &expected, |actual, expected| (actual - expected).abs() <= 1.0)?;
        }
        let output = leela.finish(&[0])?;
        ensure!(output.contains(&format!("Selected device: {}", device.name().trim())), "it did not choose the device");
        Ok(Timing { first, samples })
    }
}

fn start(job: &Job, command: Command) -> Result<Watched> {
    let mut leela = Watched::start(command, job.settings.limit)?;
    for play in MOVES {
        ask(&mut leela, play)?;
    }
    Ok(leela)
}

/// Returns what Leela prints up to its answer.
fn ask<'a>(leela: &'a mut Watched, command: &str) -> Result<&'a str> {
    const TUNES: &str = "Started OpenCL SGEMM tuner";
    leela.send(command);
    let text = leela.until(|line| line.starts_with(['=', '?']) || line.contains(TUNES))?;
    ensure!(!text.contains(TUNES), "it did not take the given tuning");
    ensure!(text.lines().last().is_some_and(|line| line.starts_with('=')), "it refused `{command}`");
    Ok(text)
}

/// The chance of each move and of a pass in thousandths, and that of winning in ten-thousandths.
fn evaluate(leela: &mut Watched) -> Result<Vec<f64>> {
    let text = ask(leela, "heatmap")?;
    let mut figures: Vec<f64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    ensure!(figures.len() == POINTS + 2, "the heat map has {} figures", figures.len());
    figures[POINTS + 1] *= 1e4;
    Ok(figures)
}

/// In Leela's own format, which names the shape of the matrix product and the device.
fn write_tuning(job: &Job, device: Device) -> Result {
    const TILES: usize = 25;
    const POINTS_A_TILE: usize = 36;
    let (vendor, clock) =
        (device.info::<String>(CL_DEVICE_VENDOR)?, device.info::<u32>(CL_DEVICE_MAX_CLOCK_FREQUENCY)?);
    let shape = format!("{0};{1};{0};{POINTS_A_TILE}", channels(job), BATCH * TILES);
    let line = format!("1;XgemmBatched;{shape};{TUNING};OpenCL: {vendor} {} @ {clock}MHz\n", device.name());
    let folder = job.home.join(".local/share/leela-zero");
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join("leelaz_opencl_tuning"), line)?)
}

/// A line for each array. The spreads keep the activations near 1, and make some moves far likelier than others.
fn write_weights(path: &Path, blocks: usize, channels: usize) -> Result {
    const INPUT_PLANES: usize = 18;
    const HIDDEN: usize = 256;
    // The count, middle and spread of its values.
    let weights =
        |inputs: usize, outputs: usize, gain: f32| (inputs * outputs, 0.0, gain * (3.0 / inputs as f32).sqrt());
    let zeros = |count| (count, 0.0, 0.0);
    // Weights, biases, and the means and variances of the normalisation.
    let convolution =
        |inputs, outputs| [weights(inputs, outputs, 1.0), (outputs, 0.1, 0.0), zeros(outputs), (outputs, 1.0, 0.0)];
    let mut arrays = Vec::from(convolution(9 * INPUT_PLANES, channels));
    arrays.extend((0..2 * blocks).flat_map(|_| convolution(9 * channels, channels)));
    arrays.extend(convolution(channels, 2));
    arrays.extend([weights(2 * POINTS, POINTS + 1, 1.0), zeros(POINTS + 1)]);
    arrays.extend(convolution(channels, 1));
    arrays.extend([weights(POINTS, HIDDEN, 1.0), zeros(HIDDEN), weights(HIDDEN, 1, 0.3), zeros(1)]);

    let (mut file, mut rng) = (BufWriter::new(File::create(path)?), Rng::with_seed(1));
    writeln!(file, "1")?;
    for (count, middle, spread) in arrays {
        let values: Vec<_> = (0..count).map(|_| format!("{:.4}", middle + spread * (2.0 * rng.f32() - 1.0))).collect();
        writeln!(file, "{}", values.join(" "))?;
    }
    Ok(file.flush()?)
}
