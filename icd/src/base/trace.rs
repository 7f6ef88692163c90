//! `SCORIA_TRACE`: a timeline in the Trace Event format, which Perfetto opens.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::LazyLock;
use std::time::Duration;

use scoria_locks::{Mutex, rank};
use serde_json::Value;

use super::{clock, process};

/// The file, until it is closed. A trace that cannot be written is no reason to fail a call, so errors are dropped.
static OUTPUT: LazyLock<Option<Mutex<rank::Trace, Option<BufWriter<File>>>>> = LazyLock::new(|| {
    let path = scoria_settings::get().trace.as_ref()?;
    let path = if path.is_dir() { path.join(format!("{}.json", std::process::id())) } else { path.clone() };
    let file = match File::create(&path) {
        Ok(file) => file,
        Err(why) => {
            log::info!("{}: {why}", path.display());
            return None;
        }
    };
    let mut output = BufWriter::new(file);
    let _ = write!(output, r#"[{{"ph":"M","pid":0,"name":"process_name","args":{{"name":"Host"}}}}"#);
    // SAFETY: the library is never unloaded.
    unsafe { libc::atexit(close) };
    Some(Mutex::new(Some(output)))
});

#[derive(Clone, Copy)]
pub enum Track {
    ThisThread,
    /// By its place in the platform's list.
    Device(usize),
}

#[derive(Clone, Copy)]
pub enum Kind {
    Host,
    /// With the lanes of its variant, if it ran as one.
    Kernel(Option<u32>),
    /// Any command but a launch.
    Command,
}

pub fn is_on() -> bool {
    OUTPUT.is_some()
}

/// Runs `work`, and shows it on this thread's track.
#[inline]
pub fn span<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = is_on().then(clock::now);
    let result = work();
    if let Some(start) = start {
        record(Track::ThisThread, Kind::Host, name, start, clock::now());
    }
    result
}

/// Each span has a line to itself, which `scoria run --profile` relies on.
pub fn record(track: Track, kind: Kind, name: &str, start: u64, end: u64) {
    let (process, thread) = match track {
        // SAFETY: `gettid` has no preconditions.
        Track::ThisThread => (0, unsafe { libc::gettid() }),
        Track::Device(index) => (index + 1, 0),
    };
    let kind: Cow<str> = match kind {
        Kind::Host => r#""cat":"host""#.into(),
        Kind::Kernel(None) => r#""cat":"kernel""#.into(),
        Kind::Kernel(Some(lanes)) => format!(r#""cat":"kernel","args":{{"variant_lanes":{lanes}}}"#).into(),
        Kind::Command => r#""cat":"command""#.into(),
    };
    let (name, at, length) = (Value::from(name), start as f64 / 1e3, end.saturating_sub(start) as f64 / 1e3);
    let place = format_args!(r#""pid":{process},"tid":{thread}"#);
    append(format_args!(r#"{{"ph":"X",{kind},{place},"name":{name},"ts":{at:.3},"dur":{length:.3}}}"#));
}

pub fn name_device(index: usize, name: &str) {
    let (process, name) = (index + 1, Value::from(name));
    append(format_args!(r#"{{"ph":"M","pid":{process},"name":"process_name","args":{{"name":{name}}}}}"#));
}

fn append(event: std::fmt::Arguments) {
    if let Some(output) = &*OUTPUT
        && let Some(output) = &mut *output.lock()
    {
        let _ = write!(output, ",\n{event}");
    }
}

extern "C" fn close() {
    if !process::is_forked()
        && let Some(mut output) = OUTPUT.as_ref().and_then(|output| output.try_lock_for(Duration::from_secs(1))?.take())
    {
        let _ = writeln!(output, "]");
    }
}
