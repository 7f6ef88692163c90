//! Waiting for batches.
//!
//! Each batch signals a timeline semaphore, on which a thread can sleep. It first writes its number to a word of host
//! memory, which is quicker to see, and counts as a report under [`Quirks::HOST_MAY_POLL_MEMORY`].
//!
//! Neither proves that a batch ran: after a reset, drivers signal the semaphores of the batches that they dropped, and
//! may end a batch's kernels early and let it go on to write the word. So the device is lost if the semaphore is ahead
//! of a word that every batch writes, or if the queue takes no more work after a batch that was long under way.
//! A driver may also end a batch and report nothing at all, so the queue is tried now and then while one is overdue.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ash::vk;
use scoria_quirks::Quirks;

use crate::block::Block;
use crate::device::Queue;
use crate::pulse::Pulse;
use crate::{Device, Error, Result};

/// A sleeping wait wakes this often to see whether another thread found the device lost.
const LONGEST_SLEEP: Duration = Duration::from_millis(250);
/// No watchdog ends a batch this soon after its submission.
const SAFE_AGE: Duration = Duration::from_millis(250);
/// How many batches' times of submission are kept. An earlier batch counts as old.
const DATED_BATCHES: u64 = 256;
/// See [`Timeline::stir`].
const LONGEST_IDLENESS: Duration = Duration::from_millis(20);

/// How far a stream has come. Any thread may ask.
pub struct Timeline {
    device: &'static Device,
    pub(crate) semaphore: vk::Semaphore,
    pub(crate) flag_memory: Block,
    /// The low half of the number of the last batch that ended.
    flag: &'static AtomicU32,
    /// The last batch known to have ended, by either report.
    seen: AtomicU64,
    /// The last batch that the semaphore has reported.
    confirmed: AtomicU64,
    submitted: AtomicU64,
    /// When the latest batches were submitted, in nanoseconds since `made`.
    dates: [AtomicU64; DATED_BATCHES as usize],
    /// When the queue last got a batch, empty or not.
    latest_date: AtomicU64,
    made: Instant,
    pub(crate) pulse: Pulse,
}

impl Timeline {
    pub(crate) fn new(device: &'static Device, queue: &'static Queue) -> Result<&'static Self> {
        let flag_memory = Block::on_host(device, 64)?;
        let flag = flag_memory.host().ok_or(Error::OutOfHostMemory)?;
        // SAFETY: the mapping is aligned, and is never freed because the timeline is leaked.
        let flag = unsafe { AtomicU32::from_ptr(flag.as_ptr().cast()) };
        flag.store(0, Ordering::Relaxed);
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: timeline semaphores are a required feature.
        let semaphore =
            unsafe { device.raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None) }?;
        let (seen, confirmed, submitted, latest_date) = Default::default();
        let (dates, made, pulse) = (std::array::from_fn(|_| 0.into()), Instant::now(), Pulse::new(device, queue));
        let timeline =
            Self { device, semaphore, flag_memory, flag, seen, confirmed, submitted, dates, latest_date, made, pulse };
        let timeline = Box::leak(Box::new(timeline));
        device.timelines.write().push(timeline);
        Ok(timeline)
    }

    /// Notes that a batch is about to be submitted.
    pub(crate) fn date(&self, serial: u64) {
        self.submitted.store(serial, Ordering::Release);
        let now = self.made.elapsed().as_nanos() as u64;
        self.dates[(serial % DATED_BATCHES) as usize].store(now, Ordering::Release);
        self.latest_date.store(now, Ordering::Relaxed);
    }

    /// Whether the queue has had no batch for this long. The caller then gives it an empty one, which counts as the latest.
    fn claim_pulse(&self, now: Duration, idleness: Duration) -> bool {
        let is_due = now >= Duration::from_nanos(self.latest_date.load(Ordering::Relaxed)) + idleness;
        if is_due {
            self.latest_date.store(now.as_nanos() as u64, Ordering::Relaxed);
        }
        is_due
    }

    /// Submits an empty batch, if the queue has had none for a while.
    pub(crate) fn stir(&self) {
        if self.claim_pulse(self.made.elapsed(), LONGEST_IDLENESS) {
            // A lost device shows at the next wait.
            let _ = self.pulse.take();
        }
    }

    /// Tries the queue each time that the age of a batch which has not ended doubles.
    fn check_overdue(&self, serial: u64) -> Result<()> {
        let now = self.made.elapsed();
        let age = now.saturating_sub(self.date_of(serial));
        if !self.claim_pulse(now, SAFE_AGE.max(age / 2)) {
            return Ok(());
        }
        log::info!("the device has not finished batch {serial} after {age:.1?}");
        self.check_alive()
    }

    fn check_alive(&self) -> Result<()> {
        if self.pulse.take() == Err(Error::Lost) { Err(self.device.lose()) } else { Ok(()) }
    }

    fn date_of(&self, serial: u64) -> Duration {
        Duration::from_nanos(self.dates[(serial % DATED_BATCHES) as usize].load(Ordering::Acquire))
    }

    fn is_old(&self, serial: u64) -> bool {
        self.made.elapsed() >= self.date_of(serial) + SAFE_AGE
            || self.submitted.load(Ordering::Acquire) >= serial + DATED_BATCHES
    }

    /// Accepts a report that the batches after `seen` have ended, up to `serial`, unless a reset ended them.
    fn advance(&self, seen: u64, serial: u64) -> Result<u64> {
        self.device.check()?;
        if self.is_old(seen + 1) {
            self.check_alive()?;
        }
        self.seen.fetch_max(serial, Ordering::AcqRel);
        Ok(serial)
    }

    /// The last batch that is known to have ended, without asking the driver. Its writes are visible to the caller.
    pub fn reached(&self) -> u64 {
        let seen = self.seen.load(Ordering::Acquire);
        let flagged = self.flagged(seen);
        if flagged == seen || !self.device.adapter.quirks.contains(Quirks::HOST_MAY_POLL_MEMORY) {
            return seen;
        }
        self.advance(seen, flagged).unwrap_or(seen)
    }

    /// The last batch that wrote the word, if that is after `seen`.
    fn flagged(&self, seen: u64) -> u64 {
        seen + self.flag.load(Ordering::Acquire).wrapping_sub(seen as u32).cast_signed().max(0) as u64
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.poll().is_ok_and(|reached| reached >= self.submitted.load(Ordering::Acquire))
    }

    /// Like [`Self::reached`], but asks the driver too, and so notices a lost device.
    pub fn poll(&self) -> Result<u64> {
        self.device.check()?;
        // SAFETY: the semaphore is never destroyed.
        let signalled = unsafe { self.device.raw.get_semaphore_counter_value(self.semaphore) };
        self.note_signal(signalled.map_err(|_| self.device.lose())?)?;
        let reached = self.reached();
        if reached < self.submitted.load(Ordering::Acquire) {
            self.check_overdue(reached + 1)?;
        }
        Ok(reached)
    }

    fn note_signal(&self, serial: u64) -> Result<()> {
        // Some drivers release a lost device's waiters by signalling the largest value.
        if serial == u64::MAX {
            return Err(self.device.lose());
        }
        if serial > self.confirmed.load(Ordering::Acquire) {
            let seen = self.reached();
            if serial > seen {
                let is_always_flagged = !self.device.adapter.quirks.contains(Quirks::HOST_NEEDS_NO_BARRIER);
                if is_always_flagged && self.flagged(seen) < serial {
                    return Err(self.device.lose());
                }
                self.advance(seen, serial)?;
            }
            self.confirmed.fetch_max(serial, Ordering::AcqRel);
        }
        Ok(())
    }

    /// Waits for a submitted batch: by polling for at most `spin`, then asleep.
    pub fn wait(&self, serial: u64, spin: Duration) -> Result<()> {
        self.device.check()?;
        if !spin.is_zero() {
            self.device.interrupts.dodge();
        }
        let started = Instant::now();
        let busy = self.device.adapter.driver.tuning.busy_poll_time;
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
            Ok(()) => {
                self.poll()?;
                Ok(true)
            }
            Err(vk::Result::TIMEOUT) => self.poll().map(|_| false),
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
