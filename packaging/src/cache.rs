//! `scoria cache`.

use anyhow::{Context, Result};
use scoria_client::DiskCache;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Action {
    /// Print its place and size
    Show,
    /// Remove every entry
    Clear,
}

pub fn run(action: Action) -> Result<()> {
    let Some(cache) = DiskCache::of_user() else {
        println!("the cache is off");
        return Ok(());
    };
    if let Action::Clear = action {
        cache.clear().with_context(|| format!("cannot clear {}", cache.folder().display()))?;
    }
    println!("{}", describe(cache));
    Ok(())
}

pub fn describe(cache: &DiskCache) -> String {
    let usage = cache.usage();
    let used = usage.bytes as f64 / f64::from(1 << 20);
    format!("{}: {} entries, {used:.1} of {} MiB", cache.folder().display(), usage.entries, cache.capacity() >> 20)
}
