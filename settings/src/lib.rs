//! Every environment variable that Scoria reads. The table in the docs and the manual page are made from these rows.

mod declare;
mod failures;
mod value;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

pub use declare::Declaration;
pub use failures::{Failure, Failures, injects};
pub use value::{Assumption, Mode, Value};

declare::settings! {
    /// Explain on standard error, once, each call that is refused, with its arguments, and each device that is left out.
    "SCORIA_LOG" => log: bool = "0",
    /// Compile kernels with bounds checks. An access out of range is skipped, and reported as if by `printf`.
    "SCORIA_CHECK" => check: bool = "0",
    /// A file that receives a timeline of API calls, builds, submissions and device time, which Perfetto opens.
    /// In a folder, each process writes `PID.json`.
    "SCORIA_TRACE" => trace: Option<PathBuf> = "",
    /// The devices to offer, in order: numbers among the usable devices (best first, from 0) or parts of names,
    /// separated by commas, or `all`. Unset, it offers every GPU, and CPU devices only where there is no GPU.
    "SCORIA_DEVICES" => devices: Option<String> = "",
    /// Whether kernels are recompiled with facts about their launches: never, once they earn it, or before every
    /// launch that allows it. Chains of launches are fused on the same terms. `plain` is `force` with no coarsening,
    /// tactics or fusion. `verify` compares forced variants with the general code, and reports on standard error.
    "SCORIA_VARIANTS" => variants: Mode = "auto",
    /// Report at most this many MiB of memory for each device, for programs that take all they are told of. The least is 128.
    "SCORIA_MEMORY_MIB" => memory_mib: Option<u32> = "",
    /// How many streams of commands run side by side on a device: 1 or 2. Unset, a device has two if Vulkan gives it the queues. With 1, an NVIDIA GPU opens about 25 ms sooner. For tests, 2 on a device with one queue makes the streams share it.
    "SCORIA_STREAMS" => streams: Option<u32> = "",
    /// For tests: quirks to give every device, separated by commas. A minus before a name takes that one away.
    "SCORIA_QUIRKS" => quirks: Option<String> = "",
    /// For tests: what devices must seem to lack, separated by commas: a Vulkan feature or extension, a lower limit
    /// such as `maxComputeSharedMemorySize=16384`, or all that `adreno-630`, `mali-g52` or `pi-5` lacks.
    "SCORIA_HIDE" => hide: Option<String> = "",
    /// For tests: assume this of a device's rounding and denormals, and run no kernel to find out.
    "SCORIA_ARITHMETIC" => arithmetic: Option<Assumption> = "",
    /// For tests: treat unified memory as a discrete GPU's, with staging and host copies.
    "SCORIA_DISCRETE" => discrete: bool = "0",
    /// For tests: let a CPU device pass for a discrete GPU, with that kind's routes and tuning but its own quirks.
    "SCORIA_AS_GPU" => as_gpu: bool = "0",
    /// For tests: use `VK_KHR_workgroup_memory_explicit_layout` where the device has it.
    "SCORIA_EXPLICIT_LAYOUT" => explicit_layout: bool = "1",
    /// For tests: abort if the driver takes its locks out of order, or holds one when it calls the application.
    "SCORIA_CHECK_LOCKS" => check_locks: bool = "0",
    /// For tests: lose each device at its submission of this number.
    "SCORIA_LOSE_DEVICE" => lose_device: Option<u32> = "",
    /// For tests: make one in so many attempts fail at random, as in `seed=1,allocation=50,thread=2,submission=900`.
    "SCORIA_FAILURES" => failures: Option<Failures> = "",
    /// Keep compiled programs and pipelines on disk.
    "SCORIA_CACHE" => cache: bool = "1",
    /// Where the cache is, in place of `$XDG_CACHE_HOME/scoria` or `~/.cache/scoria`.
    "SCORIA_CACHE_DIR" => cache_dir: Option<PathBuf> = "",
    /// The size of the cache in MiB. The entries used least recently go first.
    "SCORIA_CACHE_MIB" => cache_mib: u32 = "1024",
    /// How long the compiler may take over one build, in seconds.
    "SCORIA_BUILD_SECONDS" => build_seconds: u32 = "600",
    /// The compiler to run, in place of the `scoria-cc` that was installed with the driver.
    "SCORIA_COMPILER" => compiler: Option<PathBuf> = "",
    /// A folder that receives the source and options of every program that is built.
    "SCORIA_DUMP_DIR" => dump_dir: Option<PathBuf> = "",
}

/// The settings of this process, as they were at the first call.
pub fn get() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings::read(variable));
    &SETTINGS
}

/// Whether this process has more privilege than the user who chose its environment, as a set-uid program has.
pub fn is_privileged() -> bool {
    // SAFETY: `getauxval` has no preconditions.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}

/// An environment variable, unless it is empty or the process [`is_privileged`].
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty() && !is_privileged())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Settings {
        Settings::read(|asked| (asked == name).then(|| value.into()))
    }

    #[test]
    fn every_default_is_a_valid_value() {
        for row in DECLARATIONS.iter().filter(|row| !row.default.is_empty()) {
            assert!(with(row.name, row.default).invalid.is_empty(), "{}", row.name);
        }
    }

    #[test]
    fn a_variable_replaces_its_default() {
        assert!(with("SCORIA_LOG", "On").log);
        assert!(!with("SCORIA_CACHE", "0").cache);
        assert_eq!(with("SCORIA_CACHE_DIR", "/a b").cache_dir, Some("/a b".into()));
        assert_eq!(with("SCORIA_LOG", "1").cache_dir, None);
    }

    #[test]
    fn an_invalid_value_is_named_and_leaves_the_default() {
        let settings = with("SCORIA_CACHE_MIB", "plenty");
        assert_eq!((settings.cache_mib, settings.invalid), (1024, vec!["SCORIA_CACHE_MIB"]));
    }
}
