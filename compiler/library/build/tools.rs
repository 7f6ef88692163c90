//! Running LLVM's tools: with a cache, and on all the cores that Cargo allows.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, iter, thread};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// What `tool` prints when it is fed `input`.
pub fn run(tool: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let mut command = Command::new(crate::toolchain::tool(tool));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("cannot run {tool}: {error}"))?;
    // These tools read all their input before they write, so the pipes cannot deadlock.
    child.stdin.take().ok_or("no pipe to the tool")?.write_all(input)?;
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(format!("{tool} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(output.stdout)
}

/// The contents of `path`, which `make` renews unless they were made from the same `inputs`.
pub fn cached(path: &Path, inputs: impl Hash, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    let (stamp, hash) = (path.with_extension("stamp"), hasher.finish().to_le_bytes());
    if !fs::read(&stamp).is_ok_and(|old| old == hash) {
        fs::write(&stamp, [])?;
        fs::write(path, make()?)?;
        fs::write(&stamp, hash)?;
    }
    Ok(fs::read(path)?)
}

/// The results of `work` on each of `items`, in their order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let claimed = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let jobs: usize = env::var("NUM_JOBS")?.parse()?;
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker panicked")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
