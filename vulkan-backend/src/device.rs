//! An open device.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use ash::{ext, khr, vk};
use scoria_locks::{Mutex, OnceCell, RwLock, rank};
use scoria_quirks::Quirks;

use crate::interrupts::Interrupts;
use crate::stamps::Queries;
use crate::{Adapter, Commands, Error, Region, Result, Stream, Timeline};

/// How long [`Device::run_aside`] polls before it sleeps.
pub(crate) const ASIDE_SPIN: Duration = Duration::from_micros(200);

/// How many streams of kernels a device may have. Each queue adds 24 ms to the opening of an NVIDIA GPU.
pub const MOST_STREAMS: usize = 2;
/// Of the queues that run kernels, where there are several.
const PRIORITIES: [f32; MOST_STREAMS] = [0.5, 1.0];

/// Which of its queues a device is opened with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queues {
    One,
    All,
}

/// The queue for a batch that is not part of a caller's own stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum QueueKind {
    /// The first queue that runs kernels.
    Compute,
    /// The last of them, which only [`Device::free_queue`] gives.
    LastCompute,
    /// The copy engine's queue, which runs beside those, if there is one. It takes only copies between regions.
    Copy,
}

pub(crate) struct Queue {
    pub raw: Mutex<rank::VulkanQueue, vk::Queue>,
    pub family: u32,
    /// That of its stream of kernels.
    timeline: OnceLock<&'static Timeline>,
    side_stream: OnceCell<rank::SideStreamOpening, Mutex<rank::SideStream, Stream>>,
    /// The side stream's timeline, and its last batch that clears a new image.
    clearing: OnceLock<(&'static Timeline, AtomicU64)>,
}

/// A logical device. It is never closed, so that nothing can outlive it.
pub struct Device {
    pub adapter: &'static Adapter,
    pub(crate) raw: ash::Device,
    pub(crate) push_descriptors: khr::push_descriptor::Device,
    pub(crate) host_import: ext::external_memory_host::Device,
    pub(crate) spare_queries: Mutex<rank::SpareQueries, Vec<Queries>>,
    /// Pinned host memory, by its first host address.
    pub(crate) pinned: RwLock<rank::Pinned, BTreeMap<usize, Region>>,
    /// How many blocks have gone back to the driver, with whatever they held.
    pub(crate) freed_blocks: AtomicU64,
    pub(crate) timelines: RwLock<rank::Timelines, Vec<&'static Timeline>>,
    pub(crate) samplers: [OnceCell<rank::Sampler, vk::Sampler>; 4],
    pub(crate) interrupts: Interrupts,
    /// Those that run kernels.
    queues: Vec<Queue>,
    copy_queue: Option<Queue>,
    lost: AtomicBool,
    abandoned: AtomicBool,
    /// It takes no more batches, and is about to be lost.
    closed: AtomicBool,
}

impl Device {
    /// A number of streams in the settings overrides `queues`.
    pub fn open(adapter: &'static Adapter, queues: Queues) -> Result<&'static Self> {
        let instance = adapter.physical.instance;
        let (count, copy_family) = match queues {
            Queues::One if wanted_streams().is_none() => (1, None),
            _ => (queue_count(adapter), adapter.copy_family),
        };
        let raw = create(adapter, count, copy_family)?;
        log::info!("{} is tuned as {}, with these quirks: {}", adapter.name, adapter.driver.name, adapter.quirks);
        let queue = |family, index| {
            // SAFETY: the device was created with these queues.
            let raw = Mutex::new(unsafe { raw.get_device_queue(family, index) });
            let (timeline, side_stream, clearing) = Default::default();
            Queue { raw, family, timeline, side_stream, clearing }
        };
        let interrupting = adapter.pci_address.filter(|_| adapter.quirks.contains(Quirks::INTERRUPTS_FOR_EACH_BATCH));
        Ok(Box::leak(Box::new(Self {
            adapter,
            push_descriptors: khr::push_descriptor::Device::new(instance, &raw),
            host_import: ext::external_memory_host::Device::new(instance, &raw),
            spare_queries: Mutex::default(),
            pinned: RwLock::default(),
            freed_blocks: AtomicU64::new(0),
            timelines: RwLock::default(),
            samplers: Default::default(),
            interrupts: interrupting.map(|address| Interrupts::of(Path::new("/sys"), address)).unwrap_or_default(),
            queues: (0..count as u32).map(|index| queue(adapter.family, index)).collect(),
            copy_queue: copy_family.map(|family| queue(family, 0)),
            lost: AtomicBool::new(false),
            abandoned: AtomicBool::new(false),
            closed: AtomicBool::new(false),
            raw,
        })))
    }

    /// Streams that run kernels side by side. The device favours the last. If the settings ask for more streams than
    /// it has queues, they share one.
    pub fn streams(&'static self) -> Result<Vec<Stream>> {
        let count = wanted_streams().unwrap_or(self.queues.len());
        let open = |queue: &'static Queue| {
            let stream = Stream::new(self, queue)?;
            queue.timeline.get_or_init(|| stream.timeline());
            Ok(stream)
        };
        self.queues.iter().cycle().take(count).map(open).collect()
    }

    /// A queue that runs kernels and, if there is one, has none under way.
    pub fn free_queue(&self) -> QueueKind {
        let is_idle = |kind| self.queue(kind).timeline.get().is_none_or(|timeline| timeline.is_idle());
        let has_better = self.queues.len() > 1 && !is_idle(QueueKind::Compute) && is_idle(QueueKind::LastCompute);
        if has_better { QueueKind::LastCompute } else { QueueKind::Compute }
    }

    /// Gives an empty batch to each queue for kernels that has long had none, where the driver needs that.
    pub(crate) fn stir_idle_queues(&self) {
        if self.adapter.quirks.contains(Quirks::SLOWS_BESIDE_IDLE_QUEUE) {
            self.queues.iter().filter_map(|queue| queue.timeline.get()).for_each(|timeline| timeline.stir());
        }
    }

    fn queue(&self, kind: QueueKind) -> &Queue {
        match kind {
            QueueKind::Compute => &self.queues[0],
            QueueKind::LastCompute => &self.queues[self.queues.len() - 1],
            QueueKind::Copy => self.copy_queue.as_ref().unwrap_or(&self.queues[0]),
        }
    }

    /// Submits the commands that clear a new image. They hold back all batches of kernels that are submitted later.
    ///
    /// # Safety
    /// As for [`Stream::commands`].
    pub(crate) unsafe fn submit_clearing(
        &'static self,
        record: impl FnOnce(&mut Commands),
    ) -> Result<(&'static Timeline, u64)> {
        let record = |commands: &mut Commands| {
            record(commands);
            // This is enough for the side stream's own queue.
            commands.barrier();
            Ok::<_, Error>(())
        };
        let kind = self.free_queue();
        // SAFETY: the caller's promise.
        let (timeline, serial) = unsafe { self.submit_aside(kind, record) }?;
        self.queue(kind).clearing.get_or_init(|| (timeline, AtomicU64::new(0))).1.fetch_max(serial, Ordering::AcqRel);
        Ok((timeline, serial))
    }

    /// The side batches of other queues that a submission to this one must wait for, for the sake of new images.
    pub(crate) fn clearings_for(&self, queue: &Queue) -> impl Iterator<Item = (&'static Timeline, u64)> {
        let others =
            self.queues.iter().filter(move |other| other.family == queue.family && !std::ptr::eq(*other, queue));
        let clearings = others.filter_map(|other| other.clearing.get());
        let latest = clearings.map(|(timeline, serial)| (*timeline, serial.load(Ordering::Acquire)));
        latest.filter(|(timeline, serial)| {
            timeline.reached() < *serial && timeline.poll().is_ok_and(|reached| reached < *serial)
        })
    }

    /// Submits one batch on a side stream. It is not ordered against those of other streams.
    /// Returns the timeline and the value on it that marks the batch's end.
    ///
    /// # Safety
    /// As for [`Stream::commands`].
    pub unsafe fn submit_aside<E: From<Error>>(
        &'static self,
        queue: QueueKind,
        record: impl FnOnce(&mut Commands) -> Result<(), E>,
    ) -> Result<(&'static Timeline, u64), E> {
        let queue = self.queue(queue);
        let open = || Stream::new(self, queue).map(Mutex::new);
        let mut stream = queue.side_stream.get_or_try_init(open)?.lock_eagerly();
        // SAFETY: the caller's promise.
        let recorded = record(unsafe { stream.commands() }?);
        // A batch that failed halfway must still run before its resources go, and must not wait for the next one.
        let (serial, _) = stream.submit()?;
        if recorded.is_err() {
            stream.timeline().wait(serial, Duration::ZERO)?;
        }
        recorded?;
        Ok((stream.timeline(), serial))
    }

    /// Runs one batch on a side stream, to its end.
    ///
    /// # Safety
    /// As for [`Stream::commands`].
    pub unsafe fn run_aside<E: From<Error>>(
        &'static self,
        record: impl FnOnce(&mut Commands) -> Result<(), E>,
    ) -> Result<(), E> {
        // SAFETY: the caller's promise.
        let (timeline, serial) = unsafe { self.submit_aside(self.free_queue(), record) }?;
        Ok(timeline.wait(serial, ASIDE_SPIN)?)
    }

    /// The device's view of a range of host memory, if all of it is pinned.
    pub fn find_pinned(&self, start: usize, size: u64) -> Option<Region> {
        let pinned = self.pinned.read();
        let (&first, region) = pinned.range(..=start).next_back()?;
        let offset = (start - first) as u64;
        (offset + size <= region.size).then(|| region.part(offset, size))
    }

    pub(crate) fn command_pool(&self, family: u32, flags: vk::CommandPoolCreateFlags) -> Result<vk::CommandPool> {
        let info = vk::CommandPoolCreateInfo::default().flags(flags).queue_family_index(family);
        // SAFETY: the device has queues of this family.
        Ok(unsafe { self.raw.create_command_pool(&info, None) }?)
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Acquire)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_lost() { Err(Error::Lost) } else { Ok(()) }
    }

    /// Fails all later submissions, waits and allocations.
    pub fn lose(&self) -> Error {
        self.lost.store(true, Ordering::Release);
        Error::Lost
    }

    /// Loses a device that may still be running batches, once they have ended. Whoever hears of the loss is free to
    /// release the memory that they use.
    pub(crate) fn close(&self) -> Error {
        self.closed.store(true, Ordering::Release);
        for queue in self.queues.iter().chain(&self.copy_queue).take_while(|_| !self.is_lost()) {
            // SAFETY: the queue is locked. If this fails, it runs nothing any more.
            let _ = unsafe { self.raw.queue_wait_idle(*queue.raw.lock()) };
        }
        self.lose()
    }

    /// # Safety
    /// `info` is valid, and all that its commands name lasts until they have ended.
    pub(crate) unsafe fn submit(&self, queue: &Queue, info: vk::SubmitInfo) -> Result<()> {
        let queue = queue.raw.lock();
        if self.closed.load(Ordering::Acquire) {
            return Err(Error::Lost);
        }
        // SAFETY: the caller's promise, and the queue is locked.
        Ok(unsafe { self.raw.queue_submit(*queue, &[info], vk::Fence::null()) }?)
    }

    /// Stops all calls into the driver, which is about to be torn down. Objects are left to the end of the process.
    pub fn abandon(&self) {
        self.lose();
        self.abandoned.store(true, Ordering::Release);
    }

    /// Waits until Vulkan agrees that the batches seen to end through host memory have ended. Returns whether the
    /// objects that they used may now be destroyed.
    #[must_use]
    pub(crate) fn settle(&self) -> bool {
        if !self.is_lost() {
            for timeline in self.timelines.read().iter() {
                timeline.confirm(timeline.reached());
            }
        }
        !self.abandoned.load(Ordering::Acquire)
    }
}

fn wanted_streams() -> Option<usize> {
    scoria_settings::get().streams.map(|count| (count as usize).clamp(1, MOST_STREAMS))
}

/// How many queues that run kernels are opened.
fn queue_count(adapter: &Adapter) -> usize {
    let offered = adapter.physical.families[adapter.family as usize].queue_count as usize;
    wanted_streams().unwrap_or(MOST_STREAMS).min(offered)
}

fn create(adapter: &Adapter, count: usize, copy_family: Option<u32>) -> Result<ash::Device> {
    let queue = |(family, count): (u32, usize)| {
        let priorities = &PRIORITIES[MOST_STREAMS - count..];
        vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(priorities)
    };
    let families = std::iter::once((adapter.family, count)).chain(copy_family.map(|family| (family, 1)));
    let queues: Vec<_> = families.map(queue).collect();
    adapter.physical.offer.open(&adapter.physical, &queues)
}
