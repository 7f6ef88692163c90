//! piglit's OpenCL tests: programs such as `piglit/api/link-program`, and the files that its program tester runs.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Test, file_name, files_under};
use crate::Result;
use crate::run::results::Status;
use crate::run::trial::{Trial, Verdict};

const TESTER: &str = "cl-program-tester";

/// Debian's package.
pub fn installed() -> Option<PathBuf> {
    Some(PathBuf::from(format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH))).filter(|path| path.is_dir())
}

pub fn tests(folder: &Path) -> Result<Vec<Test>> {
    let test = |name: String, program: &str, file: Option<PathBuf>| {
        let (folder, program) = (folder.to_owned(), folder.join("bin").join(program));
        Test::new(format!("piglit/{name}"), move |trial| run(trial, &folder, &program, file.as_deref()))
    };
    let mut tests = Vec::new();
    for path in files_under(&folder.join("bin"))? {
        let program = file_name(&path);
        // The interop test needs a display.
        if let Some(name) = program.strip_prefix("cl-").filter(|name| program != TESTER && !name.starts_with("interop"))
        {
            tests.push(test(name.replacen('-', "/", 1), program, None));
        }
    }
    for (group, root) in [("program", "tests/cl/program"), ("generated", "generated_tests/cl")] {
        let root = folder.join(root);
        for path in files_under(&root)? {
            if path.extension().is_some_and(|extension| extension == "cl" || extension == "program_test") {
                let name = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
                tests.push(test(format!("{group}/{}", name.display()), TESTER, Some(path)));
            }
        }
    }
    Ok(tests)
}

fn run(trial: &mut Trial, folder: &Path, program: &Path, file: Option<&Path>) -> Verdict {
    // An unpacked piglit is not where its programs look for their libraries.
    let inherited = std::env::var_os("LD_LIBRARY_PATH").into_iter();
    let libraries = inherited.chain([folder.join("lib").into()]).collect::<Vec<_>>().join(":".as_ref());
    let mut command = Command::new(program);
    command
        .args(file)
        .args(trial.arguments)
        .env("LD_LIBRARY_PATH", libraries)
        .env("PIGLIT_SOURCE_DIR", folder)
        .env("PIGLIT_CL_PLATFORM", &trial.subject.platform_name)
        .env("PIGLIT_CL_DEVICE", &trial.subject.device_name);
    let output = trial.output(command)?;
    let last = output.lines().rev().find_map(|line| line.strip_prefix("PIGLIT: ")).unwrap_or_default();
    match serde_json::from_str::<serde_json::Value>(last).unwrap_or_default()["result"].as_str() {
        Some("pass") => Ok(()),
        Some("skip") => Err(Status::Skip),
        _ => Err(Status::Fail),
    }
}
