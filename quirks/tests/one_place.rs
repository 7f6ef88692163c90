//! Outside this crate, the driver and the compiler decide nothing by who made a device or its driver.

use std::path::{Path, PathBuf};

const FOLDERS: [&str; 3] = ["compiler", "icd", "vulkan-backend"];
const EXTENSIONS: [&str; 4] = ["rs", "cl", "h", "cpp"];

/// In lower case. Each begins a word of the code, or a part of a name.
const TELLING_WORDS: &[&str] = &[
    "nvidia",
    "amd",
    "intel",
    "lavapipe",
    "llvmpipe",
    "mesa",
    "radv",
    "nvk",
    "anv",
    "turnip",
    "adreno",
    "0x10de",
    "0x1002",
    "0x8086",
    "driverid",
    "driver_id",
    "driver_info",
    "driver.name",
    "driver::",
    "vendor_id",
    "vendor_name",
    "chip",
    "is_cpu",
    "kind::cpu",
];

/// Names in the APIs, which any device may have.
const OTHER_NAMES: [&str; 7] =
    ["cl_intel_", "-cl-intel-", "intel_reqd_", "intel_sub_group", "intel_shuffle", "intel_blocks", "_intel"];

/// The files that may use some of those words.
const ALLOWED: &[(&str, &[&str])] = &[
    // It finds a device's rows, and asks vendors' extensions for its compute units.
    ("vulkan-backend/src/adapter.rs", TELLING_WORDS),
    // It copies the driver's identity from one structure to another.
    ("vulkan-backend/src/older.rs", &["driver_id", "driver_info"]),
    // It asks each of Linux's drivers in its own way.
    ("vulkan-backend/src/system.rs", &["amd"]),
    // It logs the row's name.
    ("vulkan-backend/src/device.rs", &["driver.name"]),
    // These answer the vendors' own queries, which quirks turn on.
    ("vulkan-backend/src/chip.rs", &["nvidia", "amd", "chip"]),
    ("vulkan-backend/src/lib.rs", &["chip"]),
    ("icd/src/api/vendor.rs", &["nvidia", "amd", "chip"]),
    // These report what the device is, or choose devices by that.
    ("icd/src/api/device.rs", &["vendor_id", "vendor_name", "driver_info", "is_cpu"]),
    ("icd/src/device/mod.rs", &["is_cpu", "kind::cpu"]),
    ("icd/src/platform/mod.rs", &["kind::cpu"]),
    // The probe's result is cached for each version of a driver.
    ("icd/src/platform/probe.rs", &["driver_info"]),
    // `scoria-cc --driver`.
    ("compiler/src/offline/mod.rs", &["driver::", "driver.name"]),
];

fn collect_sources(path: PathBuf, sources: &mut Vec<PathBuf>) {
    let stem = path.file_stem().unwrap().to_string_lossy();
    if stem.ends_with("tests") {
        return;
    }
    if path.is_dir() {
        for entry in path.read_dir().unwrap() {
            collect_sources(entry.unwrap().path(), sources);
        }
    } else if EXTENSIONS.iter().any(|&extension| path.extension() == Some(extension.as_ref())) {
        sources.push(path);
    }
}

/// The telling words in a line, outside its comment.
fn telling_words(line: &str) -> Vec<&'static str> {
    let mut code = line.split("//").next().unwrap_or_default().to_lowercase();
    for name in OTHER_NAMES {
        code = code.replace(name, " ");
    }
    let is_there = |word: &&str| code.match_indices(word).any(|(at, _)| !code[..at].ends_with(char::is_alphabetic));
    TELLING_WORDS.iter().copied().filter(is_there).collect()
}

#[test]
fn only_the_table_knows_drivers_and_vendors() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut sources = Vec::new();
    for folder in FOLDERS {
        collect_sources(root.join(folder), &mut sources);
    }
    assert!(sources.len() > 100, "the sources were not found");

    let mut breaches = Vec::new();
    for path in &sources {
        let name = path.strip_prefix(root).unwrap().to_str().unwrap();
        let allowed = ALLOWED.iter().find(|row| row.0 == name).map_or(&[][..], |row| row.1);
        let text = std::fs::read_to_string(path).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (line, number) in before_tests.lines().zip(1..) {
            if telling_words(line).iter().any(|word| !allowed.contains(word)) {
                breaches.push(format!("{name}:{number}: {}", line.trim()));
            }
        }
    }
    assert!(breaches.is_empty(), "ask for a quirk or a tuning value instead:\n{}", breaches.join("\n"));
}

#[test]
fn tells_a_check_from_a_comment() {
    assert_eq!(telling_words("if adapter.vendor_id == 0x10DE {"), ["0x10de", "vendor_id"]);
    assert_eq!(telling_words("let steps = if device.is_cpu() { 1 } else { 8 };"), ["is_cpu"]);
    assert_eq!(telling_words(r#"if name.contains("NVIDIA") {"#), ["nvidia"]);
    assert!(telling_words("let canvas = 1; // As on NVIDIA.").is_empty());
}
