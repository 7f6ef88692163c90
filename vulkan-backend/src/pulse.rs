//! Asking whether a queue is alive. Some drivers admit to a reset only when they are given the next batch.

use std::sync::OnceLock;

use ash::vk;

use crate::device::Queue;
use crate::{Commands, Device, Result};

pub(crate) struct Pulse {
    device: &'static Device,
    queue: &'static Queue,
    /// Never destroyed, so nothing need wait for it. A submission without one may never reach the kernel's driver.
    empty: OnceLock<vk::CommandBuffer>,
}

impl Pulse {
    pub fn new(device: &'static Device, queue: &'static Queue) -> Self {
        Self { device, queue, empty: OnceLock::new() }
    }

    /// Submits an empty batch, and does not wait for it.
    pub fn take(&self) -> Result<()> {
        let buffers = [self.prepare()?];
        let queue = self.queue.raw.lock();
        let info = vk::SubmitInfo::default().command_buffers(&buffers);
        // SAFETY: the queue is locked, and the buffer may be pending any number of times.
        Ok(unsafe { self.device.raw.queue_submit(*queue, &[info], vk::Fence::null()) }?)
    }

    /// Gives the empty batch. Of two threads that record it at once, one wastes its own.
    pub fn prepare(&self) -> Result<vk::CommandBuffer> {
        if let Some(&empty) = self.empty.get() {
            return Ok(empty);
        }
        let empty = self.record_empty()?;
        Ok(*self.empty.get_or_init(|| empty))
    }

    fn record_empty(&self) -> Result<vk::CommandBuffer> {
        let (device, family) = (self.device, self.queue.family);
        let pool = device.command_pool(family, vk::CommandPoolCreateFlags::empty())?;
        let mut commands = Commands::allocate(device, family, pool, vk::CommandBufferLevel::PRIMARY)?;
        commands.begin(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)?;
        // SAFETY: the buffer is in recording.
        unsafe { device.raw.end_command_buffer(commands.raw) }?;
        Ok(commands.raw)
    }
}
