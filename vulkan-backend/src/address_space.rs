//! The process's address space, where it has a limit (`ulimit -v`).
//!
//! Neither Rust nor the Vulkan drivers survive a small allocation that fails. So whatever is large and can be refused
//! must leave some room.

use std::sync::atomic::{AtomicBool, Ordering};

/// What the driver's own blocks leave, for small allocations.
pub(crate) const LAST_RESERVE: u64 = 4 << 20;
/// What the application's memory and the driver's threads leave, for staging and for compiling pipelines.
pub const RESERVE: u64 = 32 << 20;
/// With less room than this, memory is not kept for later.
const AMPLE: u64 = 256 << 20;

static HAS_RUN_SHORT: AtomicBool = AtomicBool::new(false);

/// Whether the limit allows this many more bytes.
pub fn has_room(bytes: u64) -> bool {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the limit has a place.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    if limit.rlim_cur == libc::RLIM_INFINITY {
        return true;
    }
    let has_room = bytes_in_use().is_none_or(|used| used.saturating_add(bytes) <= limit.rlim_cur);
    if !has_room {
        HAS_RUN_SHORT.store(true, Ordering::Relaxed);
    }
    has_room
}

/// Notes that the Vulkan driver refused a block, which may have been for want of room.
pub(crate) fn note_refusal() {
    has_room(AMPLE);
}

/// Whether room has run short and is still scarce. Until it has, asking costs no system call.
pub(crate) fn is_scarce() -> bool {
    HAS_RUN_SHORT.load(Ordering::Relaxed) && !has_room(AMPLE)
}

/// A trial mapping would answer too, but would take the room from other threads for a moment.
fn bytes_in_use() -> Option<u64> {
    let sizes = std::fs::read_to_string("/proc/self/statm").ok()?;
    let pages: u64 = sizes.split(' ').next()?.parse().ok()?;
    Some(pages * page_bytes())
}

pub(crate) fn page_bytes() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}
