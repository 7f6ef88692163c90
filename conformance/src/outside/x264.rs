//! A clip for x264, and how to judge its encoding.
//!
//! x264's lookahead estimates motion and costs on the device, and so steers the encoder. A wrong estimate still gives a
//! valid stream, so the stream must be about as good as the one from the CPU's lookahead, whose search is another.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::{Error, Result, ensure};

/// The frames after which the clip repeats.
pub const FRAMES: usize = 48;
const SCENE_CUT: usize = 29;
const MOST_PSNR_LOSS: f64 = 0.5;
const MOST_GROWTH: f64 = 1.1;

/// Settings under which the lookahead has much to do.
pub const SETTINGS: [&str; 8] =
    ["--preset", "veryfast", "--rc-lookahead", "40", "--b-adapt", "2", "--psnr", "--no-progress"];

pub struct Encoding {
    pub stream: Vec<u8>,
    psnr: f64,
    output: String,
}

impl Encoding {
    /// `output` is what x264 printed.
    pub fn read(stream: &Path, output: String) -> Result<Self> {
        let psnr = output.rsplit_once("Global:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        let psnr = psnr.ok_or_else(|| Error::failed("x264 reported no PSNR"))?;
        Ok(Self { stream: fs::read(stream)?, psnr, output })
    }

    /// x264 falls back on the CPU when anything goes wrong.
    pub fn check_ran_on(&self, device: &str) -> Result {
        let started = self.output.lines().any(|line| line.contains("acceleration enabled") && line.contains(device));
        // The stream records the settings that remained once the kernels were built.
        let marker = b" opencl=1 ";
        let stayed = self.stream.windows(marker.len()).any(|window| window == marker);
        ensure!(started && stayed && !self.output.contains("[error]"), "the lookahead did not run on the device");
        Ok(())
    }

    pub fn check_as_good_as(&self, cpu: &Self) -> Result {
        let (loss, growth) = (cpu.psnr - self.psnr, self.stream.len() as f64 / cpu.stream.len() as f64);
        ensure!(loss <= MOST_PSNR_LOSS, "the picture is {loss:.2} dB worse than with the CPU's lookahead");
        ensure!(growth <= MOST_GROWTH, "the stream is {growth:.2} times as large as with the CPU's lookahead");
        Ok(())
    }
}

/// Writes a texture that pans behind a patch moving the other way, with one change of scene, `repeats` times over.
pub fn write_clip(path: &Path, [width, height]: [usize; 2], repeats: usize) -> Result {
    let mut frames = Vec::new();
    for frame in 0..FRAMES {
        let scene = usize::from(frame >= SCENE_CUT);
        let patch = (width / 2 - 7 * frame, height / 4 + 3 * frame);
        frames.extend(b"FRAME\n");
        for y in 0..height {
            frames.extend((0..width).map(|x| match (x.checked_sub(patch.0), y.checked_sub(patch.1)) {
                (Some(x), Some(y)) if x < width / 4 && y < height / 3 => texture(2, x, y),
                _ => texture(scene, x + 5 * frame, y + 2 * frame),
            }));
        }
        // The lookahead does not read the chroma.
        frames.resize(frames.len() + width * height / 2, 128);
    }
    let mut file = File::create(path)?;
    writeln!(file, "YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420jpeg")?;
    Ok((0..repeats).try_for_each(|_| file.write_all(&frames))?)
}

/// Random squares of several sizes, laid over each other.
fn texture(seed: usize, x: usize, y: usize) -> u8 {
    let square = |side: usize, contrast: u64| {
        let mut hash = (seed as u64) << 40 | ((x / side) as u64) << 20 | (y / side) as u64;
        for _ in 0..2 {
            hash = (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        ((hash >> 32) % contrast) as u8
    };
    square(53, 120) + square(13, 80) + square(3, 40)
}
