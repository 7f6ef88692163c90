//! Memory and semaphores that other APIs and processes can use too, by way of file descriptors.
//!
//! Nothing here is asked of the driver until an application wants it.

mod memory;
mod ownership;
mod semaphore;
mod watch;

use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd, RawFd};

pub use memory::{Exported, MemoryHandle, Refusal};
pub use ownership::{Handover, Resource};
pub use semaphore::{Semaphore, SemaphoreHandle};
pub use watch::Watch;

use crate::Error;

/// The process has all that it may. Of the other errors of an import, drivers give any for a descriptor that they refuse.
pub const NO_DESCRIPTORS: Error = Error::Refused(ash::vk::Result::ERROR_TOO_MANY_OBJECTS);

/// Gives `take` a copy of a descriptor, which it owns if it succeeds.
///
/// Some drivers close a descriptor that they refuse, and the others leave that to the caller.
pub fn lend<T, E: From<Error>>(descriptor: BorrowedFd, take: impl FnOnce(RawFd) -> Result<T, E>) -> Result<T, E> {
    let copy = descriptor.try_clone_to_owned().map_err(|_| NO_DESCRIPTORS)?.into_raw_fd();
    take(copy).inspect_err(|_| {
        if file_of(copy) == file_of(descriptor.as_raw_fd()) {
            // SAFETY: the copy is still open, and was not taken.
            unsafe { libc::close(copy) };
        }
    })
}

/// A file's type and, if it is a device, the number of its driver in the kernel.
type FileKind = (libc::mode_t, libc::c_uint);

fn kind_of(descriptor: RawFd) -> Option<FileKind> {
    status_of(descriptor).map(|status| (status.st_mode & libc::S_IFMT, libc::major(status.st_rdev)))
}

fn file_of(descriptor: RawFd) -> Option<(libc::dev_t, libc::ino_t)> {
    status_of(descriptor).map(|status| (status.st_dev, status.st_ino))
}

fn status_of(descriptor: RawFd) -> Option<libc::stat> {
    let mut status = MaybeUninit::uninit();
    // SAFETY: the call takes any number, and fills the status if it succeeds.
    unsafe { (libc::fstat(descriptor, status.as_mut_ptr()) == 0).then(|| status.assume_init()) }
}
