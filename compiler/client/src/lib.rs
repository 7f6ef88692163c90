//! The side of compilation that runs inside the application: options, the compiler's process, the caches, program
//! binaries and `printf` output.

mod background;
mod binary;
mod cache;
mod compile;
mod installation;
mod kernels;
mod options;
mod printf;
mod process;

pub use binary::{Binary, BinaryKind, InvalidBinary, read_binary, write_binary};
pub use cache::{CacheUsage, DiskCache, Key, load_cached, store_cached, user_folder};
pub use compile::{Compiler, MAX_INPUT_BYTES, compile};
pub use installation::{compiler_near, compiler_path};
pub use kernels::KernelSource;
pub use options::{InvalidOptions, Step, parse_options};
pub use printf::{Printed, printf_header, printf_used_bytes, render_printf};
pub use process::standby::expect_build;

/// Makes a property test repeatable.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
