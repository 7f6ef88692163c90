//! Compiles `source/*.cl`, adds what it calls of libclc, and cuts the result into shards of bitcode.
//!
//! Modules are handled as text, so that nothing links LLVM. Each tool runs only when its input has changed.

mod assembly;
#[expect(dead_code, reason = "only the compiler reads the numbers back")]
#[path = "../src/contract.rs"]
mod contract;
mod libclc;
mod library;
#[path = "../src/sharding.rs"]
mod sharding;
#[path = "../../toolchain.rs"]
mod toolchain;
mod tools;

use std::path::{Path, PathBuf};
use std::{env, fs};

use assembly::Module;
use library::Library;
use sharding::SHARD_COUNT;
use tools::{Result, cached, in_parallel, run};

const CLANG_OPTIONS: &str = "-cc1 -triple spir64-unknown-unknown -x cl -cl-std=CL3.0 -O2 -disable-llvm-passes \
    -finclude-default-header -relaxed-aliasing -ffp-contract=off -discard-value-names -Werror \
    -Wno-parentheses -emit-llvm-bc -o -";

/// Only helpers are inlined: a vector form stays a few calls, and the compiler optimises what a program uses.
const PASSES: &str = "-passes=always-inline,globaldce,\
    function(lower-expect,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg)";

fn main() {
    println!("cargo::rerun-if-changed=source");
    if let Err(error) = build() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    toolchain::forget_other_toolchains(&out);
    let libclc = libclc::scalar_maths(&out)?;
    fs::write(out.join("contract.h"), contract::header())?;
    let mut files = fs::read_dir("source")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cl"));

    let texts = in_parallel(&files, |file| compile(file, &out))?;
    let ours: Vec<_> = texts.iter().map(|text| Module::parse(text)).collect();
    let library = Library::new(ours, Module::parse(&libclc))?;

    let shards = in_parallel(&Vec::from_iter(0..SHARD_COUNT), |&index| {
        let (text, path) = (library.shard(index), out.join(format!("{index}.bc")));
        cached(&path, &text, || run("llvm-as", &["--preserve-bc-uselistorder=false"], text.as_bytes()))?;
        Ok(format!("include_bytes!({path:?}),\n"))
    })?;
    fs::write(out.join("shards.rs"), format!("[{}]", shards.concat()))?;
    Ok(fs::write(out.join("symbols.txt"), library.symbols().join("\n"))?)
}

fn compile(file: &Path, out: &Path) -> Result<String> {
    let name = file.file_name().ok_or("a source has no name")?;
    let inputs = (with_includes(file)?, contract::header(), CLANG_OPTIONS, PASSES);
    let text = cached(&out.join(name).with_extension("ll"), inputs, || {
        let headers = toolchain::clang_headers().display().to_string();
        let mut arguments: Vec<_> = CLANG_OPTIONS.split_whitespace().collect();
        arguments.extend(["-I", out.to_str().ok_or("the output folder has an odd name")?]);
        arguments.extend(["-internal-isystem", &headers, file.to_str().ok_or("a source has an odd name")?]);
        run("opt", &["-S", PASSES], &run("clang", &arguments, &[])?)
    })?;
    Ok(String::from_utf8(text)?)
}

/// The text of a source and of every header that it reaches.
fn with_includes(file: &Path) -> Result<Vec<String>> {
    let (mut files, mut texts) = (vec![file.to_owned()], Vec::new());
    while let Some(next) = files.get(texts.len()) {
        let text = fs::read_to_string(next).map_err(|error| format!("{}: {error}", next.display()))?;
        for line in text.lines().filter(|line| line.starts_with('#')) {
            let header = line.split('"').nth(1).filter(|name| name.ends_with(".h"));
            files.extend(header.map(|name| file.with_file_name(name)).filter(|path| !files.contains(path)));
        }
        texts.push(text);
    }
    Ok(texts)
}
