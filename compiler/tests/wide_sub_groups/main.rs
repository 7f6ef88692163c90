//! Runs the sub-group and work-group functions with sub-groups of 64 and 128, as AMD's and Adreno's are. No software
//! device has those, so the compiled shader is interpreted.

mod machine;

use std::process::Command;

/// The kernel's group: its last sub-group is not full at any width.
const ITEMS: usize = 10 * 15;

/// For each work-item, the line of `checks.cl` that failed first, or 1 if none did.
fn outcomes(compiled_for: u32, width: usize, device: &[&str]) -> Vec<u32> {
    let module = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_scoria-cc"));
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wide_sub_groups/checks.cl")).arg("-o").arg(module.path());
    command.args(["--options", "-cl-std=CL3.0", "--driver", "other-gpu", "--no-explicit-layout", "--verify"]);
    command.arg(format!("--device=sub_group_size={compiled_for}")).args(device);
    let built = command.output().expect("scoria-cc starts");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    machine::run(&std::fs::read(module.path()).unwrap(), ITEMS, width)
}

#[test]
fn sub_groups_of_64() {
    assert_eq!(outcomes(64, 64, &[]), [1; ITEMS]);
}

#[test]
fn sub_groups_of_128() {
    assert_eq!(outcomes(128, 128, &[]), [1; ITEMS]);
}

#[test]
fn sub_groups_of_128_without_64_bit_integers() {
    assert_eq!(outcomes(128, 128, &["--device=int64=false"]), [1; ITEMS]);
}

#[test]
fn the_checks_notice_a_wrong_width() {
    assert!(outcomes(64, 32, &[]).iter().any(|&line| line > 1));
}
