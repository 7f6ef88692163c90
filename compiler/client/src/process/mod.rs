//! One run of `scoria-cc --serve`: a request in, a response out, within a time limit.

mod spawn;
pub(crate) mod standby;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use spawn::{Child, lift};

/// How much of a crashed compiler's standard error goes into the build log.
const MAX_LAST_WORDS: usize = 16 << 10;
/// A response past this size comes from a compiler that has run away.
const MAX_RESPONSE_BYTES: usize = 1 << 30;

/// A compiler that has started, and waits for its request.
pub(crate) struct Process {
    child: Child,
    /// Its standard input and output. Writing to a socket, unlike a pipe, raises no `SIGPIPE`.
    socket: UnixStream,
    errors: File,
}

impl Process {
    pub fn start(compiler: &Path) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let (socket, theirs): (UnixStream, OwnedFd) = (lift(ours)?, lift(theirs)?);
        let errors: File = lift(memory_file()?)?;
        let child = Child::spawn(compiler, [theirs.as_fd(), theirs.as_fd(), errors.as_fd()])?;
        Ok(Self { child, socket, errors })
    }

    /// Whether it is still there. It writes nothing before it has a request, so any event means that it has ended.
    fn is_waiting(&self) -> bool {
        let mut watched = libc::pollfd { fd: self.socket.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: `watched` is one valid entry.
        unsafe { libc::poll(&mut watched, 1, 0) == 0 }
    }

    /// Sends the request, and reads until the compiler closes its output. Running out of time is `TimedOut`.
    pub fn exchange(&mut self, mut request: &[u8], limit: Duration) -> io::Result<Vec<u8>> {
        let start = Instant::now();
        let time_left = || limit.checked_sub(start.elapsed()).filter(|left| !left.is_zero()).ok_or(ErrorKind::TimedOut);
        while !request.is_empty() {
            self.socket.set_write_timeout(Some(time_left()?))?;
            request = &request[progress(self.socket.write(request))?.unwrap_or(0)..];
        }
        self.socket.shutdown(Shutdown::Write)?;
        let (mut response, mut chunk) = (Vec::new(), vec![0; 64 << 10]);
        while response.len() <= MAX_RESPONSE_BYTES {
            self.socket.set_read_timeout(Some(time_left()?))?;
            match progress(self.socket.read(&mut chunk))? {
                Some(0) => return Ok(response),
                count => response.extend_from_slice(&chunk[..count.unwrap_or(0)]),
            }
        }
        Err(ErrorKind::FileTooLarge.into())
    }

    /// Ends the process, and gives what is known of why it failed.
    pub fn stop(self) -> String {
        let status = self.child.stop().map(|status| format!("{status}\n")).unwrap_or_default();
        let mut last_words = vec![0; MAX_LAST_WORDS];
        let count = self.errors.read_at(&mut last_words, 0).unwrap_or(0);
        status + &String::from_utf8_lossy(&last_words[..count])
    }
}

/// The bytes that a call moved, or `None` if a signal or its time-out cut it short.
fn progress(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => Ok(None),
        other => other.map(Some),
    }
}

fn memory_file() -> io::Result<OwnedFd> {
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    unsafe {
        match libc::memfd_create(c"scoria-cc errors".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor)),
        }
    }
}
