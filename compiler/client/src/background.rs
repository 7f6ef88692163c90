//! Chores that a caller need not wait for, but that an exiting process finishes.

use std::mem::MaybeUninit;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// How long an exit waits, should the disk have stopped answering.
const EXIT_PATIENCE: Duration = Duration::from_secs(2);

static UNFINISHED: AtomicUsize = AtomicUsize::new(0);

/// Counts as unfinished until it is dropped, which also happens when no thread can be started.
struct Unfinished;

impl Drop for Unfinished {
    fn drop(&mut self) {
        UNFINISHED.fetch_sub(1, Ordering::Release);
    }
}

/// Does `chore` on a thread of its own, or drops it if there is no thread to be had.
pub(crate) fn run(chore: impl FnOnce() + Send + 'static) {
    static HOOKS: Once = Once::new();
    // SAFETY: the handlers only touch an atomic and sleep, and the driver is never unloaded.
    HOOKS.call_once(|| unsafe {
        libc::atexit(finish);
        libc::pthread_atfork(None, None, Some(forget));
    });
    UNFINISHED.fetch_add(1, Ordering::Relaxed);
    let unfinished = Unfinished;
    detach(move || {
        chore();
        drop(unfinished);
    });
}

/// Does `work` on a thread that an exit does not wait for.
pub(crate) fn detach(work: impl FnOnce() + Send + 'static) {
    let _ = thread::Builder::new().name("scoria-build".into()).spawn(move || {
        // The application's handlers stay off this thread, and a file size limit fails a write without killing it.
        // SAFETY: the set is valid, and no old mask is asked for.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &all_signals(), std::ptr::null_mut()) };
        work();
    });
}

pub(crate) fn all_signals() -> libc::sigset_t {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: a set of zeros is valid, before and after it is filled.
    unsafe {
        libc::sigfillset(set.as_mut_ptr());
        set.assume_init()
    }
}

pub(crate) extern "C" fn finish() {
    let start = Instant::now();
    while UNFINISHED.load(Ordering::Acquire) > 0 && start.elapsed() < EXIT_PATIENCE {
        thread::sleep(Duration::from_micros(200));
    }
}

/// A forked child has none of its parent's threads.
extern "C" fn forget() {
    UNFINISHED.store(0, Ordering::Relaxed);
}
