//! Starts a child from inside a process that is not ours, whatever its threads, signals and descriptors are doing.

use std::ffi::{CString, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::ptr;

use crate::background::all_signals;

/// `fcntl`'s command that chooses the signal for `O_ASYNC`.
const F_SETSIG: c_int = 10;
/// The child's standard streams, and its end of the lifeline.
const CHILD_DESCRIPTORS: c_int = 4;

/// A process that ends no later than the application.
pub(super) struct Child {
    pid: libc::pid_t,
    /// A pipe that nobody writes. The kernel kills the child when this end closes, for whatever reason.
    _lifeline: OwnedFd,
}

impl Child {
    /// Runs `program --serve` with the given standard streams, and nothing else of the application's.
    pub fn spawn(program: &Path, [input, output, errors]: [BorrowedFd<'_>; 3]) -> io::Result<Self> {
        let (held, lifeline) = io::pipe()?;
        let (held, lifeline): (OwnedFd, OwnedFd) = (lift(held)?, lift(lifeline)?);
        let pid = posix_spawn(program, [input, output, errors, held.as_fd()])?;
        for (command, value) in [(libc::F_SETOWN, pid), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)] {
            // SAFETY: the descriptor is open, and each command takes an integer.
            unsafe { libc::fcntl(held.as_raw_fd(), command, value) };
        }
        Ok(Self { pid, _lifeline: lifeline })
    }

    /// Ends the child, and says how it ended unless the application has reaped it or ignores `SIGCHLD`.
    pub fn stop(self) -> Option<ExitStatus> {
        let mut status = 0;
        // SAFETY: `status` is writable. The signal goes to an unreaped child, whose id nobody else can have.
        unsafe {
            let mut reaped = libc::waitpid(self.pid, &mut status, libc::WNOHANG);
            while reaped == 0 || (reaped < 0 && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted) {
                libc::kill(self.pid, libc::SIGKILL);
                reaped = libc::waitpid(self.pid, &mut status, 0);
            }
            (reaped == self.pid).then(|| ExitStatus::from_raw(status))
        }
    }
}

/// Moves a descriptor off the lowest numbers. An application that closed its standard streams may still write to them.
pub(super) fn lift<T: FromRawFd>(descriptor: impl Into<OwnedFd>) -> io::Result<T> {
    let descriptor = descriptor.into();
    // SAFETY: the descriptor is open, and its duplicate has no other owner.
    unsafe {
        match libc::fcntl(descriptor.as_raw_fd(), libc::F_DUPFD_CLOEXEC, CHILD_DESCRIPTORS) {
            -1 => Err(io::Error::last_os_error()),
            duplicate => Ok(T::from_raw_fd(duplicate)),
        }
    }
}

/// Scoria's own variables. The rest, such as `LD_PRELOAD`, were meant for the application.
fn environment() -> Vec<CString> {
    let given =
        scoria_settings::DECLARATIONS.iter().filter_map(|row| Some((row.name, scoria_settings::variable(row.name)?)));
    given.filter_map(|(name, value)| CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()).collect()
}

fn posix_spawn(program: &Path, descriptors: [BorrowedFd<'_>; CHILD_DESCRIPTORS as usize]) -> io::Result<libc::pid_t> {
    let check = |code| if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) };
    let program = CString::new(program.as_os_str().as_bytes())?;
    let arguments = [program.as_ptr(), c"--serve".as_ptr(), ptr::null()];
    let environment = environment();
    let variables: Vec<*const c_char> = environment.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
    // In a group of its own, the child survives a Ctrl-C that the application handles.
    let flags = libc::POSIX_SPAWN_SETPGROUP | libc::POSIX_SPAWN_SETSIGDEF | libc::POSIX_SPAWN_SETSIGMASK;
    let (mut actions, mut attributes, mut pid) = (MaybeUninit::uninit(), MaybeUninit::uninit(), 0);
    let (actions, attributes) = (actions.as_mut_ptr(), attributes.as_mut_ptr());
    // SAFETY: both objects are initialised before use and destroyed after it, and both lists end in null.
    unsafe {
        check(libc::posix_spawnattr_init(attributes))?;
        check(libc::posix_spawn_file_actions_init(actions))?;
        let started = (|| {
            check(libc::posix_spawnattr_setflags(attributes, flags as _))?;
            check(libc::posix_spawnattr_setsigdefault(attributes, &all_signals()))?;
            for (number, descriptor) in (0..).zip(descriptors) {
                check(libc::posix_spawn_file_actions_adddup2(actions, descriptor.as_raw_fd(), number))?;
            }
            check(libc::posix_spawn_file_actions_addclosefrom_np(actions, CHILD_DESCRIPTORS))?;
            let (arguments, variables) = (arguments.as_ptr().cast(), variables.as_ptr().cast());
            check(libc::posix_spawn(&mut pid, program.as_ptr(), actions, attributes, arguments, variables))
        })();
        libc::posix_spawn_file_actions_destroy(actions);
        libc::posix_spawnattr_destroy(attributes);
        started.map(|()| pid)
    }
}
