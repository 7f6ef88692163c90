//! Tests whose bodies need settings of their own, and so run in a process of their own.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use crate::process::{self, Process};
use crate::worker::check_validation;
use crate::{Result, Session, ensure, require};

const INNER: &str = "INNER_SCORIA_TEST";

/// Whether this process was started by [`run`].
pub fn is_this_process() -> bool {
    std::env::var_os(INNER).is_some()
}

/// Runs the test of this name again with some settings, and gives what that printed.
pub fn run(s: &Session, name: &str, settings: &[(&str, &OsStr)]) -> Result<String> {
    let mut command = process::this_program()?;
    command.arg("test-worker").args(s.target.arguments()).env(INNER, "1").envs(settings.iter().copied());
    let mut worker = Process::spawn(command)?;
    worker.input().map(|input| writeln!(input, "{name:?}")).transpose()?;
    let output = worker.finish(Duration::from_secs(100)).output;
    require(!output.contains("reply {\"Skipped"), "what the kernels need")?;
    ensure!(output.contains("reply \"Passed\""), "with {settings:?}: {output}");
    check_validation(&output).map(|()| output)
}

/// The same, with a compiler that dies on whatever request names all these kernels without holding a source.
pub fn run_with_dying_compiler(s: &Session, name: &str, kernels: &[&str], settings: &[(&str, &OsStr)]) -> Result {
    const SCRIPT: &str = r#"#!/bin/sh
        request=${0%/*}/$$; /bin/cat > "$request"
        serve() { exec "${0%/*}/real" --serve < "$request"; }
        if /bin/grep -qa 'kernel void' "$request"; then serve; fi
        for kernel in $(/bin/cat "${0%/*}/kernels"); do /bin/grep -qa "$kernel" "$request" || serve; done
        /bin/sleep 0.2; echo last words >&2; exit 1"#;
    let folder = tempfile::tempdir()?;
    let (script, real) = (folder.path().join("cc"), std::env::current_exe()?.with_file_name("scoria-cc"));
    require(real.exists(), "the compiler beside the tests")?;
    std::os::unix::fs::symlink(real, folder.path().join("real"))?;
    std::fs::write(&script, SCRIPT)?;
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o700))?;
    std::fs::write(folder.path().join("kernels"), kernels.join(" "))?;
    run(s, name, &[&[("SCORIA_COMPILER", script.as_os_str())], settings].concat()).map(drop)
}
