//! Submission. Batches are numbered from 1, and complete in order.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::mem::take;
use std::slice::from_ref;

use ash::vk;
use scoria_settings::{Failure, injects};

use crate::device::Queue;
use crate::hazards::Barrier;
use crate::{Access, Commands, Device, Error, Result, Stamps, Timeline};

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
    /// The semaphores of other streams that the open batch waits for, and their values.
    waits: (Vec<vk::Semaphore>, Vec<u64>),
}

impl Stream {
    pub(crate) fn new(device: &'static Device, queue: &'static Queue) -> Result<Self> {
        let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER | vk::CommandPoolCreateFlags::TRANSIENT;
        let (timeline, pool) = (Timeline::new(device, queue)?, device.command_pool(queue.family, flags)?);
        let (open, used, waits) = Default::default();
        Ok(Self { device, queue, timeline, pool, open, used, submitted: 0, is_fresh: true, waits })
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
        let is_idle = take(&mut self.is_fresh) && self.timeline.reached() == self.submitted;
        let commands = self.open()?;
        if is_idle {
            commands.planner.pass(Barrier::Full);
        }
        Ok(commands)
    }

    /// Makes the open batch, and all later ones, wait for a batch of another stream. That must have been submitted,
    /// since the two may share a queue.
    pub fn follow(&mut self, timeline: &Timeline, serial: u64) {
        let (semaphores, values) = &mut self.waits;
        match semaphores.iter().position(|&semaphore| semaphore == timeline.semaphore) {
            Some(index) => values[index] = values[index].max(serial),
            None => {
                semaphores.push(timeline.semaphore);
                values.push(serial);
            }
        }
    }

    /// What has been recorded into the open batch since the last call touches.
    pub fn take_accesses(&mut self) -> &[Access] {
        self.open.as_mut().map_or(&[], |commands| commands.log.take_new())
    }

    /// The last batch, after batch `known` and up to the open one, that has not ended and conflicts with some accesses.
    /// It sees what [`Self::take_accesses`] has given.
    pub fn last_conflict(&mut self, accesses: &[Access], known: u64) -> Option<u64> {
        if self.open.as_mut().is_some_and(|commands| commands.log.conflicts_with(accesses)) {
            return Some(self.submitted + 1);
        }
        if known >= self.submitted {
            return None;
        }
        let known = known.max(self.timeline.reached());
        let mut under_way = self.used.iter_mut().rev().take_while(|(serial, _)| *serial > known);
        under_way.find_map(|(serial, commands)| commands.log.conflicts_with(accesses).then_some(*serial))
    }

    /// Opens the next batch ahead of need, which is best done while the device is busy.
    pub fn prepare(&mut self) -> Result<()> {
        self.open()?;
        Ok(())
    }

    /// Makes what a first batch needs, which takes a millisecond that programs would count as their first launch's.
    pub fn warm_up(&mut self) -> Result<()> {
        drop([Stamps::new(self.device)?, Stamps::new(self.device)?]);
        self.timeline.pulse.prepare()?;
        self.prepare()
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
        self.try_submit().map_err(|_| self.device.close())
    }

    fn try_submit(&mut self) -> Result<(u64, Option<Stamps>)> {
        let (serial, timeline) = (self.submitted + 1, self.timeline);
        for (side, clearing) in self.device.clearings_for(self.queue) {
            self.follow(side, clearing);
        }
        let commands = self.open()?;
        commands.end_batch(timeline.flag_memory.region, serial as u32)?;
        let stamps = commands.stamps.take();
        let buffers = [commands.raw];
        let (binary_waits, binary_signals) = (take(&mut commands.awaited), take(&mut commands.signalled));
        let (mut awaited, mut awaited_values) = take(&mut self.waits);
        let (mut semaphores, mut values) = (Cow::from(from_ref(&timeline.semaphore)), Cow::from(from_ref(&serial)));
        // A binary semaphore's value is ignored. The timeline comes last, since it says that all may be destroyed.
        awaited.extend(binary_waits);
        awaited_values.resize(awaited.len(), 0);
        for semaphore in binary_signals {
            semaphores.to_mut().insert(0, semaphore);
            values.to_mut().insert(0, 0);
        }
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; awaited.len()];
        let mut signal = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&awaited_values)
            .signal_semaphore_values(&values);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&awaited)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&buffers)
            .signal_semaphores(&semaphores);
        if injects(Failure::Submission) {
            return Err(Error::OutOfDeviceMemory);
        }
        timeline.date(serial);
        // SAFETY: `commands` made its caller promise for the batch's resources.
        unsafe { self.device.submit(self.queue, info.push_next(&mut signal)) }?;
        if let Some(commands) = self.open.take() {
            self.used.push_back((serial, commands));
        }
        (self.submitted, self.is_fresh) = (serial, true);
        self.device.stir_idle_queues();
        Ok((serial, stamps))
    }
}
