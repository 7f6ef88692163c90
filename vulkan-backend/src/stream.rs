//! Submission, and waiting for it.
//!
//! Batches are numbered from 1, and complete in order. Each signals a timeline semaphore, on which a thread can sleep.
//! Where that is quicker to see, it first writes its number to a word of host memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ash::vk;

use crate::block::Block;
use crate::device::Queue;
use crate::hazards::Barrier;
use crate::{Commands, Device, Error, Kind, Result, Stamps};

/// A sleeping wait wakes this often to see whether another thread found the device lost.
const LONGEST_SLEEP: Duration = Duration::from_millis(250);
/// After this long a polling wait gives way to other threads.
const BUSY_POLL: Duration = Duration::from_micros(100);

/// How far a stream has come. Any thread may ask.
pub struct Timeline {
    device: &'static Device,
    semaphore: vk::Semaphore,
    flag_memory: Block,
    /// The low half of the number of the last batch that ended.
    flag: &'static AtomicU32,
    /// The last batch known to have ended, by either report.
    seen: AtomicU64,
    /// The last batch that the semaphore has reported.
    confirmed: AtomicU64,
}

impl Timeline {
    fn new(device: &'static Device) -> Result<&'static Self> {
        let flag_memory = Block::on_host(device, 64)?;
        let flag = flag_memory.host().ok_or(Error::OutOfHostMemory)?;
        // SAFETY: the mapping is aligned, and is never freed because the timeline is leaked.
        let flag = unsafe { AtomicU32::from_ptr(flag.as_ptr().cast()) };
        flag.store(0, Ordering::Relaxed);
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: timeline semaphores are a required feature.
        let semaphore =
            unsafe { device.raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None) }?;
        let (seen, confirmed) = Default::default();
        let timeline = Box::leak(Box::new(Self { device, semaphore, flag_memory, flag, seen, confirmed }));
        device.timelines.write().push(timeline);
        Ok(timeline)
    }

    /// The last batch that is known to have ended, without asking the driver. Its writes are visible to the caller.
    pub fn reached(&self) -> u64 {
        let seen = self.seen.load(Ordering::Acquire);
        let ahead = self.flag.load(Ordering::Acquire).wrapping_sub(seen as u32).cast_signed();
        if ahead <= 0 {
            return seen;
        }
        let reached = seen + ahead as u64;
        self.seen.fetch_max(reached, Ordering::AcqRel);
        reached
    }

    /// Like [`Self::reached`], but asks the driver too, and so notices a lost device.
    pub fn poll(&self) -> Result<u64> {
        self.device.check()?;
        // SAFETY: the semaphore is never destroyed.
        let signalled = unsafe { self.device.raw.get_semaphore_counter_value(self.semaphore) };
        self.note_signal(signalled.map_err(|_| self.device.lose())?)?;
        Ok(self.reached())
    }

    fn note_signal(&self, serial: u64) -> Result<()> {
        // Some drivers release a lost device's waiters by signalling the largest value.
        if serial == u64::MAX {
            return Err(self.device.lose());
        }
        if serial > self.confirmed.load(Ordering::Acquire) {
            self.seen.fetch_max(serial, Ordering::AcqRel);
            self.confirmed.fetch_max(serial, Ordering::AcqRel);
        }
        Ok(())
    }

    /// Waits for a submitted batch: by polling for at most `spin`, then asleep.
    pub fn wait(&self, serial: u64, spin: Duration) -> Result<()> {
        self.device.check()?;
        let started = Instant::now();
        // A CPU device needs the core that polling would take.
        let busy = if self.device.adapter.kind == Kind::Cpu { Duration::ZERO } else { BUSY_POLL };
        while self.reached() < serial && self.poll()? < serial {
            let waited = started.elapsed();
            if waited >= spin {
                while !self.sleep(serial, LONGEST_SLEEP)? {}
            } else if waited >= busy {
                std::thread::yield_now();
            } else {
                std::hint::spin_loop();
            }
        }
        Ok(())
    }

    /// Sleeps until a submitted batch has ended, or for `timeout`. Returns whether it has.
    pub fn sleep(&self, serial: u64, timeout: Duration) -> Result<bool> {
        self.device.check()?;
        let (semaphores, values) = ([self.semaphore], [serial]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is never destroyed.
        match unsafe { self.device.raw.wait_semaphores(&info, timeout.as_nanos() as u64) } {
            Ok(()) => self.poll().map(|_| true),
            Err(vk::Result::TIMEOUT) => Ok(false),
            Err(_) => Err(self.device.lose()),
        }
    }

    /// Waits the moment that may pass between a batch's two reports. A lost device has nothing to wait for.
    pub(crate) fn confirm(&self, serial: u64) {
        let is_confirmed = || self.confirmed.load(Ordering::Acquire) >= serial;
        while !is_confirmed() && self.poll().is_ok() && !is_confirmed() {
            std::thread::yield_now();
        }
    }
}

/// A sequence of batches on one queue. It lasts as long as its device.
pub struct Stream {
    device: &'static Device,
    queue: &'static Queue,
    timeline: &'static Timeline,
    pool: vk::CommandPool,
    open: Option<Commands>,
    /// With the batches that they held, oldest first.
    used: VecDeque<(u64, Commands)>,
    submitted: u64,
    /// Whether the open batch is empty, and its planner holds only what the last batch left unordered.
    is_fresh: bool,
}

impl Stream {
    pub(crate) fn new(device: &'static Device, queue: &'static Queue) -> Result<Self> {
        let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER | vk::CommandPoolCreateFlags::TRANSIENT;
        let (timeline, pool) = (Timeline::new(device)?, device.command_pool(queue.family, flags)?);
        Ok(Self { device, queue, timeline, pool, open: None, used: VecDeque::new(), submitted: 0, is_fresh: true })
    }

    pub fn timeline(&self) -> &'static Timeline {
        self.timeline
    }

    /// The number of the last batch submitted. The open batch has the next.
    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    /// The open batch.
    ///
    /// # Safety
    /// Everything that the recorded commands name, by handle or by address, stays alive until the batch has ended.
    pub unsafe fn commands(&mut self) -> Result<&mut Commands> {
        let is_idle = std::mem::take(&mut self.is_fresh) && self.timeline.reached() == self.submitted;
        let commands = self.open()?;
        if is_idle {
            commands.planner.pass(Barrier::Full);
        }
        Ok(commands)
    }

    /// Opens the next batch ahead of need, which is best done while the device is busy.
    pub fn prepare(&mut self) -> Result<()> {
        self.open().map(drop)
    }

    fn open(&mut self) -> Result<&mut Commands> {
        self.device.check()?;
        if self.open.is_none() {
            let reached = self.timeline.poll()?;
            let mut commands = match self.used.pop_front_if(|(serial, _)| *serial < reached) {
                Some((serial, commands)) => {
                    self.timeline.confirm(serial);
                    commands
                }
                None => Commands::allocate(self.device, self.queue.family, self.pool, vk::CommandBufferLevel::PRIMARY)?,
            };
            commands.begin(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT)?;
            if let Some((_, last)) = self.used.back_mut() {
                std::mem::swap(&mut commands.planner, &mut last.planner);
            }
            self.open = Some(commands);
        }
        Ok(self.open.as_mut().expect("a batch was just opened"))
    }

    /// Submits the open batch and returns its number and its timestamps. Since a batch cannot be dropped, failure
    /// loses the device.
    pub fn submit(&mut self) -> Result<(u64, Option<Stamps>)> {
        self.try_submit().map_err(|_| self.device.lose())
    }

    fn try_submit(&mut self) -> Result<(u64, Option<Stamps>)> {
        let (serial, timeline) = (self.submitted + 1, self.timeline);
        let commands = self.open()?;
        commands.end_batch(timeline.flag_memory.region, serial as u32)?;
        let stamps = commands.stamps.take();
        let (buffers, semaphores, values) = ([commands.raw], [timeline.semaphore], [serial]);
        let mut signal = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
        let info = vk::SubmitInfo::default().command_buffers(&buffers).signal_semaphores(&semaphores);
        // SAFETY: the queue is locked, and `commands` made its caller promise for the batch's resources.
        unsafe {
            self.device.raw.queue_submit(*self.queue.raw.lock(), &[info.push_next(&mut signal)], vk::Fence::null())
        }?;
        self.used.extend(self.open.take().map(|commands| (serial, commands)));
        (self.submitted, self.is_fresh) = (serial, true);
        Ok((serial, stamps))
    }
}
