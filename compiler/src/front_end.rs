//! OpenCL C to LLVM IR: sets clang up for the device.

use std::cmp::Reverse;
use std::ffi::CString;
use std::fmt::Write;
use std::path::Path;

use scoria_interface::{Capabilities, Header, Options, Standard};
use scoria_quirks::Quirks;

use crate::describe::{SUB_GROUP_SIZE, group_size, sub_group_size};
use crate::dialect::{Dialect, relies_on_promise};
use crate::error::{Error, Result};
use crate::llvm::{ClangRun, Function, Mode, Module, Value, run_clang};
use crate::objects;

pub const FLUSH_OPTION: &str = "-cl-denorms-are-zero";

const BUILT_IN_HEADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

// These exist only in memory. The source has no folder, so that it includes from the working directory.
const SOURCE: &str = "<source>";
const BUILT_IN_FOLDER: &str = "/<built-in>";
const EMBEDDED_FOLDER: &str = "/<embedded>";
const PRELUDE: &str = "/<built-in>/prelude.h";

const FIXED_ARGUMENTS: &[&str] = &[
    "-triple=spir64-unknown-unknown",
    // Unoptimised IR, but with what only optimised builds get: lifetimes, and the bodies of `inline` functions.
    "-O2",
    "-disable-llvm-passes",
    "-disable-llvm-verifier",
    "-disable-free",
    "-discard-value-names",
    "-fdeclare-opencl-builtins",
    "-cl-kernel-arg-info",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-fno-builtin",
    // Kernels in the wild pun types and pass uninitialised values, and vendors' compilers let them.
    "-relaxed-aliasing",
    "-no-enable-noundef-analysis",
    "-fno-strict-return",
    "-fno-finite-loops",
    "-fno-threadsafe-statics",
    // Programs silence warnings that only other compilers have.
    "-Wno-unknown-warning-option",
    // Whether a loop is unrolled is up to the optimiser, which runs later.
    "-funroll-loops",
    "-fbracket-depth",
    "1024",
    "-ferror-limit",
    "50",
    "-include",
    PRELUDE,
];

/// What was a warning in older compilers, and is an error in clang 22.
const DEMOTED: [&str; 3] = ["incompatible-pointer-types", "int-conversion", "implicit-int"];

pub struct Source<'a> {
    pub text: &'a [u8],
    pub headers: &'a [Header],
    pub options: &'a Options,
    pub device: &'a Capabilities,
    /// Whether the result is to be linked with others.
    pub is_object: bool,
}

pub struct Compiled {
    /// The run that succeeded, or else the one with the most telling log. It lists the files that any run read.
    pub run: ClangRun,
    /// The same source with generic pointers, where [`objects`] needs that.
    pub twin: Option<Module>,
}

pub fn run(source: &Source) -> Result<Compiled> {
    let mut dialect = Dialect::asked(source.options.standard);
    let mut run = run_as(dialect, source)?;
    if run.module.is_none() {
        let headers = source.headers.iter().map(|header| &header.text[..]);
        let relies_on_promise = headers.chain([source.text, &run.included]).any(relies_on_promise);
        for fallback in Dialect::fallbacks(source.options.standard, relies_on_promise) {
            let mut other = run_as(fallback, source)?;
            if merit(&other) > merit(&run) {
                std::mem::swap(&mut run, &mut other);
                dialect = fallback;
            }
            note_inputs(&mut run, other);
            if run.module.is_some() {
                break;
            }
        }
    }
    let mut twin = None;
    if source.is_object
        && let Some(module) = run.module
    {
        if dialect.generic && dialect.is_fallback {
            module.set_mark(objects::GENERIC_MARK);
        } else if source.options.standard.is_none() && objects::shares_private_pointers(module) {
            let other = run_as(Dialect::fallback(true, dialect.shown), source)?;
            twin = other.module;
            note_inputs(&mut run, other);
        }
    }
    run.files.retain(|file| {
        ![BUILT_IN_FOLDER, EMBEDDED_FOLDER].iter().any(|folder| Path::new(&file.path).starts_with(folder))
    });
    run.files.sort_by(|a, b| a.path.cmp(&b.path));
    run.files.dedup();
    Ok(Compiled { run, twin })
}

/// The dialect that a faulty source was written in is the one that gets furthest, and then finds the fewest errors.
fn merit(run: &ClangRun) -> impl Ord {
    (run.module.is_some(), run.progress.tokens_before_error, Reverse(run.progress.errors))
}

/// The result also depends on what another run read.
fn note_inputs(run: &mut ClangRun, other: ClangRun) {
    run.files.extend(other.files);
    run.reads_clock |= other.reads_clock;
}

/// The rare built-ins take long to declare, and programs may have their own of those names. So only a source that fails
/// for want of them gets them.
fn run_as(dialect: Dialect, source: &Source) -> Result<ClangRun> {
    let prelude = prelude(dialect, source.device);
    let run = run_after(&prelude, dialect, source)?;
    if run.module.is_some() || !scoria_library::RARE_STEMS.iter().any(|stem| run.log.contains(stem)) {
        return Ok(run);
    }
    let mut other = run_after(&(prelude + scoria_library::RARE_DECLARATIONS), dialect, source)?;
    note_inputs(&mut other, run);
    if let Some(module) = other.module {
        assume_intel_sub_group_size(module, source.device);
    }
    Ok(other)
}

fn assume_intel_sub_group_size(module: Module, device: &Capabilities) {
    let size = Capabilities::INTEL_SUB_GROUP_SIZE;
    let is_intel = |function: &Function| scoria_library::base_name(function.name()).starts_with("intel_sub_group_");
    // A device that has NVIDIA's queries promises warps too, and CLBlast then shuffles across a row of 32.
    let has_warps = device.quirks.contains(Quirks::NV_ATTRIBUTE_QUERIES);
    let fills_warps = |kernel| has_warps && group_size(kernel).is_some_and(|[row, ..]| row.is_multiple_of(32));
    let is_open = |&it: &Function| it.is_kernel() && sub_group_size(it).is_none() && !fills_warps(it);
    if device.sub_group_sizes().contains(&size) && module.functions().iter().any(is_intel) {
        for kernel in module.definitions().into_iter().filter(is_open) {
            kernel.set_metadata(SUB_GROUP_SIZE, Value::u32(size));
        }
    }
}

fn run_after(prelude: &str, dialect: Dialect, source: &Source) -> Result<ClangRun> {
    let &Source { text, headers, options, device, is_object } = source;
    let mut files = vec![(SOURCE.to_owned(), text), (PRELUDE.to_owned(), prelude.as_bytes())];
    files.extend(BUILT_IN_HEADERS.iter().map(|(name, text)| (format!("{BUILT_IN_FOLDER}/{name}"), *text)));
    files.extend(headers.iter().map(|header| (format!("{EMBEDDED_FOLDER}/{}", header.name), &header.text[..])));

    let (language, standard) = language(dialect.standard);
    let offered: String = dialect.offered(device).map(|name| format!(",+{name}")).collect();
    let mut arguments: Vec<Vec<u8>> = FIXED_ARGUMENTS.iter().map(|&argument| argument.into()).collect();
    arguments.extend(
        [format!("-x{language}"), format!("-cl-std={standard}"), format!("-cl-ext=-all{offered}")].map(Vec::from),
    );
    arguments.extend((!headers.is_empty()).then(|| format!("-I{EMBEDDED_FOLDER}").into()));
    arguments.extend(dialect.is_fallback.then(|| "-cl-uniform-work-group-size".into()));
    if !options.has("-Werror") || options.has("-w") {
        arguments.extend(DEMOTED.map(|name| format!("-Wno-error={name}").into()));
    }
    // The passes rely on LLVM's simplifications, and flush denormals themselves.
    let withheld = ["-cl-opt-disable", FLUSH_OPTION];
    let passed = options.front_end.iter().filter(|option| withheld.iter().all(|name| **option != *name));
    arguments.extend(passed.map(|option| option.to_vec()));
    if options.has("-cl-mad-enable") {
        arguments.push("-ffp-contract=fast".into());
    }
    arguments.extend(device.check_bounds.then(|| "-debug-info-kind=line-tables-only".into()));
    arguments.extend(
        ["-I.".into(), format!("-isystem{BUILT_IN_FOLDER}"), format!("-isystem{BUILT_IN_FOLDER}/TTL")].map(Vec::from),
    );
    arguments.push(SOURCE.into());

    let c_string =
        |text: Vec<u8>| CString::new(text).map_err(|_| Error::program("an option or name holds a null byte"));
    let arguments = arguments.into_iter().map(c_string).collect::<Result<Vec<_>>>()?;
    let files = files.into_iter().map(|(path, text)| Ok((c_string(path.into())?, text))).collect::<Result<Vec<_>>>()?;
    Ok(run_clang(&arguments, &files, Mode { is_object, generic_arrays: dialect.generic && dialect.is_fallback }))
}

fn language(standard: Standard) -> (&'static str, &'static str) {
    match standard {
        Standard::C10 => ("cl", "CL1.0"),
        Standard::C11 => ("cl", "CL1.1"),
        Standard::C12 => ("cl", "CL1.2"),
        Standard::C20 => ("cl", "CL2.0"),
        // clang does not know 3.1, which adds only functions that extensions had.
        Standard::C30 | Standard::C31 => ("cl", "CL3.0"),
        Standard::Cxx10 => ("clcpp", "CLC++1.0"),
        Standard::Cxx2021 => ("clcpp", "CLC++2021"),
    }
}

fn prelude(dialect: Dialect, device: &Capabilities) -> String {
    let mut text = String::from("#pragma clang system_header\n#define __SCORIA__ 1\n");
    text += "#define __OPENCL_VERSION__ 310\n#define CL_VERSION_3_1 310\n";
    text += if device.images { "#define __IMAGE_SUPPORT__ 1\n" } else { "#undef __IMAGE_SUPPORT__\n" };
    // clang defines only the macros that it knows.
    for name in dialect.offered(device) {
        write!(text, "#ifndef {name}\n#define {name} 1\n#endif\n").expect("a string");
    }
    let fast_fma = [("F", device.fused_fma32), ("", device.fp64 && device.fused_fma64)];
    for (suffix, _) in fast_fma.iter().filter(|(_, fused)| *fused) {
        writeln!(text, "#define FP_FAST_FMA{suffix} 1").expect("a string");
    }
    text = text + include_str!("prelude.h") + scoria_library::DECLARATIONS;
    if let Some(version) = dialect.shown_version() {
        writeln!(text, "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ {version}").expect("a string");
    }
    text
}
