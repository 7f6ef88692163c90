//! Memory and semaphores that other APIs and processes can use too, by way of file descriptors.
//!
//! Nothing here is asked of the driver until an application wants it.

mod descriptors;
mod memory;
mod ownership;
mod semaphore;
mod watch;

pub use descriptors::{NO_DESCRIPTORS, lend};
pub use memory::{Exported, MemoryHandle, Refusal};
pub use ownership::{Handover, Resource};
pub use semaphore::{Semaphore, SemaphoreHandle};
pub use watch::Watch;
