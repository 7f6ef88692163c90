//! Linux's sync files, which become readable when they signal.

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::time::Duration;

/// Whether a descriptor is of a kind that can be waited for. Plain files and folders are not.
pub fn can_signal(descriptor: BorrowedFd) -> bool {
    // SAFETY: the set is new, and the event is valid for the call.
    unsafe {
        let set = libc::epoll_create1(libc::EPOLL_CLOEXEC);
        // With no descriptor to spare, the file gets the benefit of the doubt.
        set < 0 || {
            let (set, mut event) = (OwnedFd::from_raw_fd(set), libc::epoll_event { events: 0, u64: 0 });
            libc::epoll_ctl(set.as_raw_fd(), libc::EPOLL_CTL_ADD, descriptor.as_raw_fd(), &mut event) == 0
        }
    }
}

pub fn is_signalled(file: &OwnedFd) -> bool {
    sleep(file, Duration::ZERO)
}

/// Sleeps until the file has signalled, or for at most `timeout`. Returns whether it has.
pub fn sleep(file: &OwnedFd, timeout: Duration) -> bool {
    let mut watched = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: the list has one entry.
    unsafe { libc::poll(&mut watched, 1, timeout.as_millis() as i32) > 0 }
}
