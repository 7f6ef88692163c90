//! OpenCL C to LLVM IR: sets clang up for the device.

use std::ffi::CString;
use std::fmt::Write;
use std::path::Path;

use scoria_interface::{Capabilities, Header, Options, Standard};

use crate::error::{Error, Result};
use crate::llvm::{ClangRun, run_clang};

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
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    // Whether a loop is unrolled is up to the optimiser, which runs later.
    "-funroll-loops",
    "-fbracket-depth",
    "1024",
    "-ferror-limit",
    "50",
    "-include",
    PRELUDE,
];

pub fn run(source: &[u8], headers: &[Header], options: &Options, device: &Capabilities) -> Result<ClangRun> {
    let prelude = prelude(options.standard, device);
    let mut files = vec![(SOURCE.to_owned(), source), (PRELUDE.to_owned(), prelude.as_bytes())];
    files.extend(BUILT_IN_HEADERS.iter().map(|(name, text)| (format!("{BUILT_IN_FOLDER}/{name}"), *text)));
    files.extend(headers.iter().map(|header| (format!("{EMBEDDED_FOLDER}/{}", header.name), &header.text[..])));

    let (language, standard) = language(options.standard);
    let offered: String = offered(options.standard, device).map(|name| format!(",+{name}")).collect();
    let mut arguments: Vec<Vec<u8>> = FIXED_ARGUMENTS.iter().map(|&argument| argument.into()).collect();
    arguments.extend(
        [format!("-x{language}"), format!("-cl-std={standard}"), format!("-cl-ext=-all{offered}")].map(Vec::from),
    );
    arguments.extend((!headers.is_empty()).then(|| format!("-I{EMBEDDED_FOLDER}").into()));
    // The passes rely on LLVM's simplifications, and flush denormals themselves.
    let withheld = ["-cl-opt-disable", crate::passes::flush_denormals::OPTION];
    let passed = options.front_end.iter().filter(|option| withheld.iter().all(|name| **option != *name));
    arguments.extend(passed.map(|option| option.to_vec()));
    if options.front_end.iter().any(|option| option == "-cl-mad-enable") {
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
    let mut run = run_clang(&arguments, &files);
    run.files.retain(|file| {
        ![BUILT_IN_FOLDER, EMBEDDED_FOLDER].iter().any(|folder| Path::new(&file.path).starts_with(folder))
    });
    run.files.sort_by(|a, b| a.path.cmp(&b.path));
    run.files.dedup();
    Ok(run)
}

fn language(standard: Standard) -> (&'static str, &'static str) {
    match standard {
        Standard::C10 => ("cl", "CL1.0"),
        Standard::C11 => ("cl", "CL1.1"),
        Standard::C12 => ("cl", "CL1.2"),
        Standard::C20 => ("cl", "CL2.0"),
        Standard::C30 => ("cl", "CL3.0"),
        Standard::Cxx10 => ("clcpp", "CLC++1.0"),
        Standard::Cxx2021 => ("clcpp", "CLC++2021"),
    }
}

/// The extension and feature macros. OpenCL C 1.x has no optional features.
fn offered(standard: Standard, device: &Capabilities) -> impl Iterator<Item = &'static str> {
    let has_features = !matches!(standard, Standard::C10 | Standard::C11 | Standard::C12);
    let is_visible = move |name: &str| has_features || name.contains("integer_dot_product");
    let features = device.features().into_iter().filter(move |(name, _)| is_visible(name));
    device.extensions().into_iter().chain(features).map(|(name, _)| name)
}

fn prelude(standard: Standard, device: &Capabilities) -> String {
    let mut text = String::from("#pragma clang system_header\n#define __OPENCL_VERSION__ 300\n#define __SCORIA__ 1\n");
    text += if device.images { "#define __IMAGE_SUPPORT__ 1\n" } else { "#undef __IMAGE_SUPPORT__\n" };
    // clang defines only the macros that it knows.
    offered(standard, device)
        .for_each(|name| write!(text, "#ifndef {name}\n#define {name} 1\n#endif\n").expect("a string"));
    let fast_fma = [("F", device.fused_fma32), ("", device.fp64 && device.fused_fma64)];
    for (suffix, _) in fast_fma.iter().filter(|(_, fused)| *fused) {
        writeln!(text, "#define FP_FAST_FMA{suffix} 1").expect("a string");
    }
    text + include_str!("prelude.h") + scoria_library::DECLARATIONS
}
