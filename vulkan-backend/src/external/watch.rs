//! Waiting on the host for binary semaphores.
//!
//! Only a queue can wait for one, and it runs nothing else meanwhile. Queues cannot be added to an open device, and
//! each makes it slower to open. So such waits go to logical devices of their own, which are opened on demand.

use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::time::Duration;

use ash::{khr, vk};
use scoria_locks::{Mutex, rank};

use super::semaphore::import;
use crate::{Adapter, Result};

/// For each adapter. Further waits queue up behind others.
const MOST_WAITERS: usize = 4;

static WAITERS: Mutex<rank::Waiters, Vec<Arc<Waiter>>> = Mutex::new(Vec::new());

/// A logical device with one queue. It is never closed, and each watch that it serves has a reference.
struct Waiter {
    adapter: &'static Adapter,
    raw: ash::Device,
    queue: Mutex<rank::VulkanQueue, vk::Queue>,
}

/// A wait that has been submitted, and so takes the semaphores' next signals.
pub struct Watch {
    waiter: Arc<Waiter>,
    semaphores: Vec<vk::Semaphore>,
    fence: vk::Fence,
    is_pending: bool,
}

impl Waiter {
    fn least_busy(adapter: &'static Adapter) -> Result<Arc<Self>> {
        let mut waiters = WAITERS.lock();
        let ours = waiters.iter().filter(|waiter| std::ptr::eq(waiter.adapter, adapter));
        let is_full = ours.clone().count() == MOST_WAITERS;
        if let Some(best) = ours.min_by_key(|waiter| Arc::strong_count(waiter))
            && (is_full || Arc::strong_count(best) == 1)
        {
            return Ok(best.clone());
        }
        let waiter = Arc::new(Self::open(adapter)?);
        waiters.push(waiter.clone());
        Ok(waiter)
    }

    fn open(adapter: &'static Adapter) -> Result<Self> {
        let family = adapter.copy_family.unwrap_or(adapter.family);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let names = [khr::external_semaphore_fd::NAME.as_ptr()];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        // SAFETY: the adapter has the family, and the extension since there are semaphores to wait for.
        unsafe {
            let raw = adapter.physical.instance.create_device(adapter.physical.handle, &info, None)?;
            Ok(Self { adapter, queue: Mutex::new(raw.get_device_queue(family, 0)), raw })
        }
    }
}

impl Watch {
    /// The descriptors are opaque, and stay the caller's.
    pub fn start(adapter: &'static Adapter, descriptors: &[BorrowedFd]) -> Result<Self> {
        let waiter = Waiter::least_busy(adapter)?;
        let mut watch = Self { waiter, semaphores: Vec::new(), fence: vk::Fence::null(), is_pending: false };
        let Waiter { raw, queue, .. } = &*watch.waiter;
        for &descriptor in descriptors {
            watch.semaphores.push(import(adapter, raw, descriptor)?);
        }
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; descriptors.len()];
        let info = vk::SubmitInfo::default().wait_semaphores(&watch.semaphores).wait_dst_stage_mask(&stages);
        // SAFETY: the queue is locked, and `drop` destroys nothing that is pending.
        unsafe {
            watch.fence = raw.create_fence(&Default::default(), None)?;
            raw.queue_submit(*queue.lock(), &[info], watch.fence)?;
        }
        watch.is_pending = true;
        Ok(watch)
    }

    /// Sleeps until all the signals have come, or for `timeout`. Returns whether they have.
    pub fn sleep(&mut self, timeout: Duration) -> Result<bool> {
        // SAFETY: the fence is alive.
        match unsafe { self.waiter.raw.wait_for_fences(&[self.fence], true, timeout.as_nanos() as u64) } {
            Ok(()) => self.is_pending = false,
            Err(vk::Result::TIMEOUT) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(!self.is_pending)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if self.is_pending {
            return;
        }
        // SAFETY: no submission uses them. A null fence is ignored.
        unsafe {
            self.waiter.raw.destroy_fence(self.fence, None);
            self.semaphores.iter().for_each(|&semaphore| self.waiter.raw.destroy_semaphore(semaphore, None));
        }
    }
}
