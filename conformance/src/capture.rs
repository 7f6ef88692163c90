//! Catches what a platform prints.

use std::ffi::c_void;
use std::io::{Error, stderr, stdout};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::sync::Mutex;

use crate::Result;
use crate::cl::sys::*;
use crate::cl::{Context, Device};

/// Runs `work` with the process's standard output sent to a file, and returns what was written there.
pub fn capture_stdout(work: impl FnOnce() -> Result) -> Result<String> {
    capture(stdout().as_fd(), |_| work())
}

/// The same for standard error. `work` can ask what has been written so far.
pub fn watch_stderr(work: impl FnOnce(&dyn Fn() -> Result<String>) -> Result) -> Result<String> {
    capture(stderr().as_fd(), work)
}

fn capture(stream: BorrowedFd, work: impl FnOnce(&dyn Fn() -> Result<String>) -> Result) -> Result<String> {
    let (file, original) = (tempfile::NamedTempFile::new()?, stream.try_clone_to_owned()?);
    let written = || Ok(std::fs::read_to_string(&file)?);
    redirect(stream, &file)?;
    let result = work(&written);
    redirect(stream, &original)?;
    result.and_then(|()| written())
}

fn redirect(stream: BorrowedFd, to: &impl AsRawFd) -> Result {
    // SAFETY: a null stream flushes all of C's streams, and both descriptors are open.
    let status = unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::dup2(to.as_raw_fd(), stream.as_raw_fd())
    };
    if status < 0 { Err(Error::last_os_error().into()) } else { Ok(()) }
}

/// A context whose kernels print through the callback of `cl_arm_printf`. Finish its queues before dropping it.
pub struct PrintingContext {
    pub context: Context,
    printed: Box<Mutex<Vec<u8>>>,
}

impl PrintingContext {
    pub fn new(device: Device, buffer_size: isize) -> Result<Self> {
        extern "C" fn collect(text: *const u8, length: usize, _complete: usize, printed: *mut c_void) {
            // SAFETY: the text has that length, and the user data is the box below.
            let (text, printed) =
                unsafe { (std::slice::from_raw_parts(text, length), &*printed.cast::<Mutex<Vec<u8>>>()) };
            printed.lock().expect("nothing panics under this lock").extend(text);
        }
        let printed = Box::<Mutex<Vec<u8>>>::default();
        let properties = [
            [CL_CONTEXT_PLATFORM, device.platform()?.raw() as isize],
            [CL_PRINTF_CALLBACK_ARM as isize, collect as *const () as isize],
            [CL_PRINTF_BUFFERSIZE_ARM as isize, buffer_size],
        ];
        // SAFETY: `collect` gets the box it expects, which is dropped after the context.
        let context =
            unsafe { Context::with_properties(&[device], &properties, (&raw const *printed).cast_mut().cast()) }?;
        Ok(Self { context, printed })
    }

    /// What has been printed since the last call.
    pub fn take(&self) -> String {
        let bytes = std::mem::take(&mut *self.printed.lock().expect("nothing panics under this lock"));
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
