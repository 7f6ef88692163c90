//! Finds LLVM, clang and libclc through one `llvm-config`, for build scripts and tests.

#![allow(dead_code, reason = "each of its users needs only some")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

const VERSION: &str = "22";

/// Ends the build with a message for its user, which a panic would bury.
pub fn missing(what: &str) -> ! {
    println!("cargo::error={what}. docs/install.md says what a build needs.");
    std::process::exit(1)
}

fn output(program: &Path, arguments: &str) -> Result<String, String> {
    let failure = |why: &str| format!("`{} {arguments}` failed: {why}", program.display());
    let output = Command::new(program).args(arguments.split_whitespace()).output();
    let output = output.map_err(|error| failure(&error.to_string()))?;
    if !output.status.success() {
        return Err(failure(String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or_default()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn find_llvm_config() -> PathBuf {
    let check = |program: PathBuf| match output(&program, "--version")? {
        version if version.split('.').next() == Some(VERSION) => Ok(program),
        version => Err(format!("{} is of LLVM {version}", program.display())),
    };
    let found = match env::var_os("LLVM_CONFIG") {
        Some(chosen) => check(chosen.into()),
        None => check(format!("llvm-config-{VERSION}").into()).or_else(|_| check("llvm-config".into())),
    };
    found.unwrap_or_else(|why| {
        missing(&format!("LLVM {VERSION} was not found: {why}. Set LLVM_CONFIG to its llvm-config"))
    })
}

pub fn llvm_config(arguments: &str) -> String {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(find_llvm_config);
    output(&PROGRAM, arguments).unwrap_or_else(|why| missing(&why))
}

/// `path`, if it exists. `part` is what would bring it.
pub fn required(path: PathBuf, part: &str) -> PathBuf {
    if !path.exists() {
        missing(&format!("{} is missing: install {part}, version {VERSION}", path.display()));
    }
    path
}

/// One of LLVM's or clang's programs.
pub fn tool(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| llvm_config("--bindir").into());
    required(FOLDER.join(name), if name.starts_with("clang") { "clang" } else { "LLVM's tools" })
}

/// What clang prints for an option such as `-print-resource-dir`.
pub fn ask_clang(option: &str) -> PathBuf {
    output(&tool("clang"), option).unwrap_or_else(|why| missing(&why)).into()
}

/// The folder of the headers that come with clang.
pub fn clang_headers() -> PathBuf {
    required(ask_clang("-print-resource-dir").join("include"), "clang's own headers")
}

/// One of libclc's files: in `LIBCLC_DIR`, else with clang, else in the nearest prefix that holds LLVM.
pub fn libclc(name: &str) -> PathBuf {
    if let Some(folder) = env::var_os("LIBCLC_DIR") {
        return required(Path::new(&folder).join(name), "libclc");
    }
    let prefix = PathBuf::from(llvm_config("--prefix"));
    let nearby =
        prefix.ancestors().flat_map(|top| ["share/clc", "lib/clc", "lib64/clc"].map(|folder| top.join(folder)));
    let folders = [ask_clang("-print-resource-dir").join("lib/libclc")].into_iter().chain(nearby);
    folders.map(|folder| folder.join(name)).find(|path| path.exists()).unwrap_or_else(|| {
        missing(&format!("{name} was not found: install libclc {VERSION}, or set LIBCLC_DIR to the folder that has it"))
    })
}

/// For a build script: empties `out` if what is there was made with another LLVM.
pub fn forget_other_toolchains(out: &Path) {
    for variable in ["LLVM_CONFIG", "LLVM_SYSROOT", "LIBCLC_DIR"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let (stamp, identity) = (out.join("toolchain"), llvm_config("--version --prefix"));
    if fs::read_to_string(&stamp).is_ok_and(|old| old != identity) {
        fs::remove_dir_all(out).and_then(|()| fs::create_dir(out)).expect("OUT_DIR is writable");
    }
    fs::write(stamp, identity).expect("OUT_DIR is writable");
}
