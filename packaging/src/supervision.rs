//! Outliving a program, while it stays the one that signals end.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};

/// A terminal sends these to the program too.
const SHARED: [c_int; 2] = [libc::SIGINT, libc::SIGQUIT];
const PASSED_ON: [c_int; 2] = [libc::SIGTERM, libc::SIGHUP];

static CHILD: AtomicI32 = AtomicI32::new(0);

extern "C" fn pass_on(signal: c_int) {
    // SAFETY: `kill` may be called in a handler.
    unsafe { libc::kill(CHILD.load(Ordering::Relaxed), signal) };
}

/// Runs a command to its end.
pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    // SAFETY: each handler is the default, ignores its signal, or is `pass_on`.
    let handle = |signals: [c_int; 2], handler| signals.map(|signal| unsafe { libc::signal(signal, handler) });
    let mut child = command.spawn()?;
    CHILD.store(child.id() as i32, Ordering::Relaxed);
    handle(SHARED, libc::SIG_IGN);
    handle(PASSED_ON, pass_on as *const () as libc::sighandler_t);
    let status = child.wait();
    handle(SHARED, libc::SIG_DFL);
    handle(PASSED_ON, libc::SIG_DFL);
    status
}

/// Ends this process as the program ended, but leaves no core file of its own.
pub fn end_like(status: ExitStatus) -> ! {
    let signal = status.signal().unwrap_or(0);
    if signal != 0 {
        // SAFETY: none of these takes a pointer.
        unsafe {
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    std::process::exit(status.code().unwrap_or(128 + signal))
}
