//! Real programs as Debian builds them, as `apps/PROGRAM/CASE`. One that is not installed is skipped.
//!
//! OpenCV, darktable and x264 fall back on the CPU when a kernel fails, so their tests look for proof that it ran. The
//! others have no such path.

mod boost;
mod x264;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use super::Test;
use crate::outside::{HASHCAT_ON_OPENCL, command_at_home};
use crate::run::results::Status;
use crate::run::trial::{Trial, Verdict};

const CLPEAK: [(&str, &str); 5] = [
    ("global-bandwidth", "float16"),
    ("compute-sp", "float16"),
    ("compute-integer", "int16"),
    ("transfer-bandwidth", "memcpy to mapped ptr"),
    ("kernel-latency", "Kernel launch latency"),
];
const HASHCAT_MODES: [&str; 7] = ["0", "100", "1000", "1400", "1700", "1800", "3200"];
const CLBLAST: &str = "amax asum axpy axpybatched col2im convgemm copy dot dotc dotu gbmv gemm gemmbatched \
    gemmstridedbatched gemv ger gerc geru had hbmv hemm hemv her her2 her2k herk hpmv hpr hpr2 im2col nrm2 omatcopy \
    sbmv scal spmv spr spr2 swap symm symv syr syr2 syr2k syrk tbmv tpmv trmm trmv trsm trsv";
/// CLBlast 1.5.3 cannot pass these in fp16, its last precision. `amax` stores 32 bits where its test expects 16, and the
/// others upload halves that their kernels read as floats.
const CLBLAST_WRONG_IN_HALF: [&str; 3] = ["amax", "axpybatched", "gemmbatched"];
/// A filter, its settings, and the least PSNR of its luma against the CPU's version, which treats borders differently.
const FFMPEG: [(&str, &str, f64); 12] = [
    ("avgblur", "=3", 45.0),
    ("boxblur", "=2:1", 50.0),
    ("convolution", "=0m=1 2 1 2 4 2 1 2 1:0rdiv=1/16", 50.0),
    ("dilation", "", f64::INFINITY),
    ("erosion", "", f64::INFINITY),
    ("nlmeans", "=s=4:p=3:r=5", 45.0),
    ("pad", "=352:272:16:16", f64::INFINITY),
    ("prewitt", "", 50.0),
    ("roberts", "", 50.0),
    ("sobel", "", 50.0),
    ("transpose", "", f64::INFINITY),
    ("unsharp", "", 45.0),
];

/// A Python program that checks one application. Its `check_CASE` functions are the cases.
#[derive(Clone, Copy)]
struct Script {
    name: &'static str,
    /// A Python expression that is true if the application is installed.
    installed: &'static str,
    text: &'static str,
}

const SCRIPTS: [Script; 5] = [
    Script { name: "dpnp", installed: "find_spec('dpnp')", text: include_str!("../../../../apps/sycl.py") },
    Script { name: "pyopencl", installed: "find_spec('pyopencl')", text: include_str!("../../../../apps/arrays.py") },
    Script { name: "clfft", installed: "find_spec('gpyfft')", text: include_str!("../../../../apps/transforms.py") },
    Script { name: "opencv", installed: "find_spec('cv2')", text: include_str!("../../../../apps/vision.py") },
    Script { name: "darktable", installed: "which('darktable-cli')", text: include_str!("../../../../apps/photo.py") },
];

pub fn tests(interpreter: &Path) -> Vec<Test> {
    let mut tests = vec![Test::new("apps/clinfo/all", clinfo)];
    tests.extend(CLPEAK.map(|(case, last)| Test::new(format!("apps/clpeak/{case}"), move |t| clpeak(t, case, last))));
    // hashcat measures free memory by allocating until that fails.
    let cracks = HASHCAT_MODES.map(|mode| Test::new(format!("apps/hashcat/{mode}"), move |t| hashcat(t, mode)));
    tests.extend(cracks.map(|test| Test { fills_gpu: true, ..test }));
    tests.extend(CLBLAST.split(' ').map(|name| Test::new(format!("apps/clblast/{name}"), move |t| clblast(t, name))));
    tests.extend(FFMPEG.map(|filter| Test::new(format!("apps/ffmpeg/{}", filter.0), move |t| ffmpeg(t, filter))));
    tests.push(Test::new("apps/x264/lookahead", x264::lookahead));
    tests.extend(boost::tests());
    for script in SCRIPTS {
        let cases = script.text.lines().filter_map(|line| Some(line.strip_prefix("def check_")?.split_once('(')?.0));
        tests.extend(cases.map(|case| {
            let interpreter = interpreter.to_owned();
            Test::new(format!("apps/{}/{case}", script.name), move |t| python(t, &interpreter, script, case))
        }));
    }
    tests
}

/// A command that keeps its files, caches included, in the trial's folder.
fn command<const N: usize>(trial: &Trial, program: impl AsRef<OsStr>, arguments: [&str; N]) -> Command {
    let mut command = command_at_home(program, trial.folder);
    command.args(arguments);
    command
}

fn indices(trial: &Trial) -> [String; 2] {
    [trial.subject.platform_index, trial.subject.target.device].map(|index| index.to_string())
}

fn clinfo(trial: &mut Trial) -> Verdict {
    let output = trial.output(command(trial, "clinfo", ["-d", &indices(trial).join(":")]))?;
    trial.check(output.contains(&trial.subject.device_name) && !output.contains(": error "), "a query failed")
}

fn clpeak(trial: &mut Trial, case: &str, last_figure: &str) -> Verdict {
    let [platform, device] = indices(trial);
    let output = trial.output(command(trial, "clpeak", ["-p", &platform, "-d", &device, &format!("--{case}")]))?;
    trial.check(output.contains(last_figure) && !output.contains("Tests skipped"), "the measurement stopped early")
}

/// Cracks hashcat's own example for the mode, after its self-test.
fn hashcat(trial: &mut Trial, mode: &str) -> Verdict {
    // Runs that share a session's name refuse to overlap.
    let session = format!("--session=scoria{}", super::file_name(trial.folder));
    let example =
        trial.output(command(trial, "hashcat", [&session, "-m", mode, "--example-hashes", "--mach", "--quiet"]))?;
    let hash = example.split_once("\"example_hash\": \"").and_then(|(_, rest)| rest.split('"').next());
    let hash = hash.ok_or_else(|| trial.stop(Status::Fail, "no example hash"))?;
    let device = (trial.subject.overall_index + 1).to_string();
    let mut crack = command(trial, "hashcat", ["-m", mode, "-a", "3", hash, "hashca?l", "-d", &device, &session]);
    crack.args(HASHCAT_ON_OPENCL).args(trial.arguments);
    let output = trial.output(crack)?;
    trial.check(output.contains(&format!("{hash}:hashcat")) && !output.contains("self-test failed"), "not cracked")
}

/// CLBlast's tests compare with the machine's BLAS.
fn clblast(trial: &mut Trial, routine: &str) -> Verdict {
    let [platform, device] = indices(trial);
    let test = command(trial, format!("clblast_test_x{routine}"), ["-platform", &platform, "-device", &device]);
    let output = match trial.output(test) {
        Err(Status::Fail) if CLBLAST_WRONG_IN_HALF.contains(&routine) => {
            let half = format!("H{}'", routine.to_uppercase());
            let (others, _) = trial.log.split_once(&half).ok_or(Status::Fail)?;
            let mut summaries = others.lines().filter(|line| line.contains("test(s) failed"));
            summaries.all(|line| line.trim_start().starts_with("0 ")).then(|| others.to_owned()).ok_or(Status::Fail)?
        }
        output => output?,
    };
    // A kernel that does not compile counts there as a skip, shown as a purple backslash once more than in the legend.
    let all_compiled = output.matches("[35m\\").count() == output.matches("kernel compilation error").count();
    trial.check(output.contains("Pass rate") && all_compiled, "not every case ran")
}

fn ffmpeg(trial: &mut Trial, (filter, settings, least_psnr): (&str, &str, f64)) -> Verdict {
    let device = format!("opencl=device:{}", indices(trial).join("."));
    let graph = format!(
        "testsrc2=size=320x240:duration=0.2,format=yuv420p,split[a][b];[b]{filter}{settings}[cpu];\
         [a]hwupload,{filter}_opencl{settings},hwdownload,format=yuv420p[device];[device][cpu]psnr"
    );
    let arguments = ["-hide_banner", "-init_hw_device", &device, "-filter_complex", &graph, "-f", "null", "-"];
    let output = trial.output(command(trial, "ffmpeg", arguments))?;
    let psnr = output.split_once("PSNR y:").and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
    trial.check(psnr.is_some_and(|psnr| psnr >= least_psnr), "the picture differs from the CPU's")
}

fn python(trial: &mut Trial, interpreter: &Path, script: Script, case: &str) -> Verdict {
    let probe =
        format!("from importlib.util import find_spec; from shutil import which; print(not {})", script.installed);
    if trial.output(command(trial, interpreter, ["-c", &probe]))?.contains("True") {
        return Err(Status::Skip);
    }
    trial.write("script.py", script.text)?;
    let mut check = command(trial, interpreter, ["-c", &format!("import script; script.check_{case}()")]);
    let subject = trial.subject;
    check.envs(["PLATFORM_INDEX", "DEVICE_INDEX"].into_iter().zip(indices(trial)));
    check.env("OPENCV_OPENCL_DEVICE", format!("{}:ALL:{}", subject.platform_name, subject.device_name));
    check.env("DEVICE_NAME", &subject.device_name);
    trial.output(check).map(drop)
}
