//! The compiler inherits the user's limits on memory, which count what it only reserves.

use std::path::Path;
use std::process::Command;

#[test]
fn compiles_under_limits_on_memory() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance/kernels/flow/long_loop.cl");
    for limit in ["-d 100000", "-d 150000", "-d 1200000", "-v 250000", "-v 1300000"] {
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!(r#"ulimit {limit} && exec "$@""#));
        let built = command.args(["sh", env!("CARGO_BIN_EXE_scoria-cc")]).arg(&source).output().expect("sh starts");
        assert!(built.status.success(), "{limit}: {}", String::from_utf8_lossy(&built.stderr));
    }
}
