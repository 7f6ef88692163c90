//! Handing an application's descriptors to the Vulkan driver.

use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd, OwnedFd, RawFd};
use std::sync::OnceLock;

use crate::{Adapter, Error, adapters};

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

/// The kind of descriptor that each adapter's driver exports for one type of object. Vulkan does not allow it to be given
/// others, and after one NVIDIA's fails a later call that is right.
pub(super) struct OwnKinds(OnceLock<Vec<(&'static Adapter, OnceLock<FileKind>)>>);

impl OwnKinds {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Whether a descriptor is of the kind that `export` gives. If that gives none, any may be.
    pub fn admit(&self, adapter: &Adapter, descriptor: BorrowedFd, export: impl FnOnce() -> Option<OwnedFd>) -> bool {
        let all =
            self.0.get_or_init(|| adapters().into_iter().flatten().flatten().map(|it| (it, OnceLock::new())).collect());
        let Some((_, known)) = all.iter().find(|entry| std::ptr::eq(entry.0, adapter)) else { return true };
        if known.get().is_none()
            && let Some(kind) = export().and_then(|sample| kind_of(sample.as_raw_fd()))
        {
            known.get_or_init(|| kind);
        }
        known.get().is_none_or(|&kind| kind_of(descriptor.as_raw_fd()) == Some(kind))
    }
}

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
