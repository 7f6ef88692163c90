//! Catches what a platform prints.

use std::io::{Error, Read, Seek, stdout};
use std::os::fd::{AsFd, AsRawFd};

use crate::Result;

/// Runs `work` with the process's standard output sent to a file, and returns what was written there.
pub fn capture_stdout(work: impl FnOnce() -> Result) -> Result<String> {
    let (mut file, original) = (tempfile::tempfile()?, stdout().as_fd().try_clone_to_owned()?);
    redirect_stdout(&file)?;
    let result = work();
    redirect_stdout(&original)?;
    result?;
    let mut text = String::new();
    file.rewind()?;
    file.read_to_string(&mut text)?;
    Ok(text)
}

fn redirect_stdout(to: &impl AsRawFd) -> Result {
    // SAFETY: a null stream flushes all of C's streams, and both descriptors are open.
    let status = unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::dup2(to.as_raw_fd(), libc::STDOUT_FILENO)
    };
    if status < 0 { Err(Error::last_os_error().into()) } else { Ok(()) }
}
