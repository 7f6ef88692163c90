//! libclc's scalar maths functions, retargeted from `nvptx64` to `spir64`.

use std::fs;
use std::path::Path;

use crate::sharding::base_name;
use crate::tools::{Result, cached, run};

/// This build of libclc uses only target-neutral intrinsics.
const FILE: &str = "nvptx64--.bc";

/// Functions of floats and doubles, with perhaps an integer or a private pointer last.
const SCALAR_FUNCTIONS: &str = "--rfunc=^_Z[0-9]+[a-z0-9_]+[fd](i|P[ifd])?$";

pub fn scalar_maths(out: &Path) -> Result<String> {
    let path = crate::toolchain::libclc(FILE).display().to_string();
    println!("cargo::rerun-if-changed={path}");
    let stamp = fs::metadata(&path)?.modified()?;
    let text = cached(&out.join("nvptx64.ll"), (stamp, SCALAR_FUNCTIONS), || {
        run("llvm-extract", &["-S", "--recursive", SCALAR_FUNCTIONS, "--rglob=.", &path], &[])
    })?;
    Ok(String::from_utf8(text)?.lines().map(|line| with_prefix(&retarget(line)) + "\n").collect())
}

/// Gives the function that a line names the prefix `__libclc_`.
fn with_prefix(line: &str) -> String {
    let Some(at) = line.find("@_Z") else { return line.to_owned() };
    let name = base_name(&line[at + 1..]);
    let renamed = format!("__libclc_{name}");
    line.replacen(&format!("@_Z{}{name}", name.len()), &format!("@_Z{}{renamed}", renamed.len()), 1)
}

fn retarget(line: &str) -> String {
    // Space 4 is constant for nvptx64, but generic for spir64.
    let line = line.replace("addrspace(4)", "addrspace(2)").replace(" \"target-features\"=\"+ptx42\"", "");
    // libclc leans on fma everywhere, and an exact one is too long where the hardware does not fuse.
    let line = line.replace("@llvm.fma.f", "@__scoria_accurate_mad_f");
    let line = line.replace("fastcc ", "").replace(" hidden ", " internal ");
    if !line.contains(" @") || line.contains("@llvm.") {
        line
    } else if line.starts_with("define") {
        let internal = if line.contains(" internal ") { "internal " } else { "" };
        let rest = line.trim_start_matches("define ").trim_start_matches("internal ").trim_start_matches("dso_local ");
        format!("define {internal}spir_func {rest}")
    } else {
        line.replacen(" call ", " call spir_func ", 1)
    }
}
