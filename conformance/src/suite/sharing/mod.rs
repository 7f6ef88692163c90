//! Sharing memory and signals with Vulkan, OpenGL and other owners of descriptors.

mod gl;
mod memory;
mod semaphore;
pub mod soak;

use std::os::fd::{AsRawFd, OwnedFd};

use super::Suite;
use crate::{Result, ensure};

pub fn register(suite: &mut Suite) {
    memory::register(suite);
    semaphore::register(suite);
    gl::register(suite);
    suite.add("sharing/soak", |s| soak::run(s, 100));
}

const ADD: &str = "kernel void k(global uint *v, uint add) { v[get_global_id(0)] += add; }";

fn added(words: &[u32], add: u32) -> Vec<u32> {
    words.iter().map(|word| word.wrapping_add(add)).collect()
}

/// A call that fails must leave its descriptor to the application.
fn ensure_open(descriptor: &OwnedFd) -> Result {
    // SAFETY: the query takes any number.
    ensure!(unsafe { libc::fcntl(descriptor.as_raw_fd(), libc::F_GETFD) } >= 0, "a refused descriptor was closed");
    Ok(())
}
