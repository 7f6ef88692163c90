//! The host's end of a transfer.

use super::end::CopyEnd;
use crate::base::layout::{Extent, HostBox, Layout};
use crate::engine::Engine;

/// Writes across the bus are posted and combined, so up to this size they beat even a DMA from pinned memory.
const LARGEST_BUS_WRITE: u64 = 256 << 10;
/// Each read across the bus is a round trip.
const LARGEST_BUS_READ: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    ToDevice,
    ToHost,
}

impl Direction {
    /// Returns the source and the target.
    pub fn order<T>(self, device: T, host: T) -> (T, T) {
        if self == Self::ToHost { (device, host) } else { (host, device) }
    }

    pub fn is_quick_in_place(self, extent: Extent) -> bool {
        extent.volume() <= if self == Self::ToHost { LARGEST_BUS_READ } else { LARGEST_BUS_WRITE }
    }
}

/// Drains this core's write-combining buffers, so that a submission from any thread finds the bytes on the device.
pub fn publish_writes() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: it is only a barrier. A device lies outside the domain that the usual fence covers.
    unsafe {
        std::arch::asm!("dmb oshst", options(nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
}

/// The device's view of a box of the host's memory, if that is pinned.
pub fn pinned_end(engine: &Engine, host: HostBox, extent: Extent) -> Option<CopyEnd<'static>> {
    let span = host.layout().span(extent);
    let region = engine.vulkan.find_pinned(span.start as usize, span.end - span.start)?;
    Some(CopyEnd::Linear(region, Layout { offset: 0, ..host.layout() }))
}
