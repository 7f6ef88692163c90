//! Where the `log` crate's records go: to standard error, if the user has asked for them.
//!
//! The driver has a copy of that crate to itself, so this logger is not the application's, even if that is in Rust.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};

use log::{LevelFilter, Log, Metadata, Record};
use scoria_settings::Mode;

/// The target of the reports of `SCORIA_VARIANTS=verify`, which are shown without `SCORIA_LOG`.
pub const VERIFY: &str = "verify";

struct Logger;

pub fn install() {
    let settings = scoria_settings::get();
    if (settings.log || settings.variants == Mode::Verify) && log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Debug);
        for name in &settings.invalid {
            log::info!("the value of {name} is not understood, so its default applies");
        }
        for name in scoria_settings::Settings::unknown_names() {
            log::info!("{name} is not one of Scoria's settings");
        }
    }
}

/// Whether this is the first time for a line. One that has not come for thousands of others may count as new again.
fn is_new(line: &str) -> bool {
    // There is no lock, since the log is written under every other.
    static SEEN: [AtomicU64; 1 << 13] = [const { AtomicU64::new(0) }; _];
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(line);
    let (places, _) = SEEN.as_chunks::<4>();
    let places = &places[hash as usize % places.len()];
    for place in places {
        match place.compare_exchange(0, hash, Ordering::Relaxed, Ordering::Relaxed) {
            Ok(_) => return true,
            Err(other) if other == hash => return false,
            Err(_) => {}
        }
    }
    places[(hash >> 32) as usize % places.len()].store(hash, Ordering::Relaxed);
    true
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        scoria_settings::get().log || metadata.target() == VERIFY
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let line = format!("scoria: {}\n", record.args());
        if record.target() == VERIFY || is_new(&line) {
            // One write keeps the line whole. There is nowhere to report a closed stream.
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}
