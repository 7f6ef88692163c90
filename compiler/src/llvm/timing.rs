//! Measures the processor time of a piece of work, and of LLVM's passes within it.

use std::cell::RefCell;
use std::ffi::c_char;
use std::time::Duration;

use super::borrow;
use super::shim::Watcher;

/// LLVM's passes that take less are not listed.
const NOTABLE: Duration = Duration::from_micros(100);

#[derive(Default)]
struct Record {
    /// By the name of LLVM's pass, in the order of their first runs.
    totals: Vec<(String, Duration)>,
    /// The place of the one that is running, and when it started.
    running: Option<(usize, Duration)>,
}

thread_local! {
    static RECORD: RefCell<Option<Record>> = const { RefCell::new(None) };
}

/// Does the work, and prints its times to standard error.
pub fn report<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let print = |time: Duration, name: &str| eprintln!("{:>10.3} ms  {name}", time.as_secs_f64() * 1e3);
    RECORD.set(Some(Record::default()));
    let start = now();
    let result = work();
    print(now() - start, name);
    for (name, time) in RECORD.take().unwrap_or_default().totals {
        if time >= NOTABLE {
            print(time, &format!("    {name}"));
        }
    }
    result
}

/// What LLVM is to call as each pass starts.
pub(super) fn watcher() -> Option<Watcher> {
    RECORD.with_borrow(|record| record.as_ref().map(|_| start as _))
}

extern "C" fn start(name: *const c_char, length: usize) {
    pause();
    let name = String::from_utf8_lossy(borrow(name, length));
    RECORD.with_borrow_mut(|record| {
        let Some(Record { totals, running }) = record else { return };
        let place = totals.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            totals.push((name.into_owned(), Duration::ZERO));
            totals.len() - 1
        });
        *running = Some((place, now()));
    });
}

/// Ends the time of the pass that started last.
pub(super) fn pause() {
    RECORD.with_borrow_mut(|record| {
        if let Some(record) = record
            && let Some((place, start)) = record.running.take()
        {
            record.totals[place].1 += now() - start;
        }
    });
}

fn now() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
