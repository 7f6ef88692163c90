//! Batches from their submission on. Whoever waits or asks moves them along; no thread runs otherwise.
//!
//! | A batch has | When |
//! |---|---|
//! | *ended* | the device is done with it |
//! | *retired* | its finishers have run too, which may happen under the caller's locks |
//! | *completed* | its deliveries have returned too, which happens under no lock |
//!
//! A batch retires after the earlier ones of its stream, and after those of other streams that it follows.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use scoria_locks::{Mutex, rank};
use scoria_vulkan::{Device, MOST_STREAMS, Stamps, Timeline};
use smallvec::SmallVec;

use super::batch::{Batch, Times};
use super::deliveries::Deliveries;
use super::host_timing::Sighting;
use super::ticket::{AtomicTicket, Ticket};
use crate::base::clock;
use crate::base::clock::DeviceClock;
use crate::base::error::Result;

/// Beyond either of these on its stream, an enqueue waits for the device.
const MOST_BATCHES_IN_FLIGHT: usize = 128;
const MOST_BYTES_IN_FLIGHT: u64 = 256 << 20;

pub struct Retirement {
    /// By stream.
    pub timelines: Vec<&'static Timeline>,
    in_flight: Mutex<rank::InFlight, [VecDeque<Submitted>; MOST_STREAMS]>,
    /// Locked by the thread that is retiring.
    retiring: Mutex<rank::Retiring, Retiring>,
    retired: AtomicTicket,
    deliveries: Deliveries,
}

pub struct Submitted {
    pub serial: u64,
    /// The batches of other streams that it waits for.
    pub followed: Ticket,
    pub at: u64,
    pub batch: Batch,
    pub stamps: Option<Stamps>,
    /// It stands for the stamps on a device that has none.
    pub sighting: Option<Arc<Sighting>>,
}

struct Retiring {
    clock: DeviceClock,
    /// When each stream's last batch that the host timed was seen to end.
    seen_ends: [u64; MOST_STREAMS],
    /// Retired batches, until a thread that holds no lock drops them.
    spent: SmallVec<[Batch; 2]>,
}

impl Retirement {
    pub fn new(timelines: Vec<&'static Timeline>, clock: DeviceClock) -> Self {
        let (in_flight, retired, deliveries) = Default::default();
        let retiring = Mutex::new(Retiring { clock, seen_ends: [0; MOST_STREAMS], spent: SmallVec::new() });
        Self { timelines, in_flight, retiring, retired, deliveries }
    }

    /// Takes over the batch that `submit` sends. Whoever sees that end will find it here.
    pub fn admit(&self, stream: usize, submit: impl FnOnce() -> Result<Submitted>) -> Result<()> {
        let mut in_flight = self.in_flight.lock();
        in_flight[stream].push_back(submit()?);
        Ok(())
    }

    pub fn retired(&self) -> Ticket {
        self.retired.load()
    }

    pub fn is_complete(&self, ticket: Ticket) -> bool {
        self.retired().covers(ticket) && !self.deliveries.are_due(ticket)
    }

    /// Retires the batches that are known to have ended. [`Self::tidy`] must follow.
    ///
    /// None retires on a lost device, since its commands may have been reported to have failed.
    pub fn retire(&self, device: &Device) -> Result<()> {
        let retiring = &mut *self.retiring.lock();
        device.check()?;
        for (stream, timeline) in self.timelines.iter().enumerate() {
            self.retire_stream(retiring, stream, timeline.reached())?;
        }
        Ok(())
    }

    fn retire_stream(&self, retiring: &mut Retiring, stream: usize, ended: u64) -> Result<()> {
        if ended <= self.retired().serial(stream) {
            return Ok(());
        }
        let next = || self.in_flight.lock()[stream].pop_front_if(|submitted| submitted.serial <= ended);
        while let Some(submitted) = next() {
            if let Err(error) = self.retire_followed(retiring, submitted.followed) {
                self.in_flight.lock()[stream].push_front(submitted);
                return Err(error);
            }
            let Submitted { serial, at, mut batch, stamps, sighting, .. } = submitted;
            let stamps = match (&stamps, sighting) {
                (None, _) => Vec::new(),
                (Some(stamps), None) => {
                    let mut times = stamps.read();
                    retiring.clock.convert(&mut times, at, clock::now());
                    times
                }
                (Some(stamps), Some(sighting)) => {
                    let times = sighting.times(at, retiring.seen_ends[stream]);
                    retiring.seen_ends[stream] = times[1];
                    stamps.around(times)
                }
            };
            for finisher in &batch.finishers {
                finisher(&Times { submitted: at, stamps: &stamps });
            }
            for delivery in batch.deliveries.drain(..) {
                self.deliveries.add(stream, serial, delivery);
            }
            self.retired.set(stream, serial);
            retiring.spent.push(batch);
        }
        Ok(())
    }

    /// Retires what a batch that has ended waited for. That was submitted before it, and so cannot follow it in turn.
    fn retire_followed(&self, retiring: &mut Retiring, followed: Ticket) -> Result<()> {
        for (stream, serial) in followed.beyond(self.retired()) {
            // It has ended too, but only its own timeline can tell whether a reset did that.
            self.timelines[stream].wait(serial, Duration::ZERO)?;
            self.retire_stream(retiring, stream, serial)?;
        }
        Ok(())
    }

    /// Completes retired batches, at least up to `awaited`, and lets go of what they held. No lock may be held.
    pub fn tidy(&self, awaited: Ticket) {
        scoria_locks::assert_none_held("completes batches");
        let spent = std::mem::take(&mut self.retiring.lock().spent);
        self.deliveries.run(self.retired(), awaited);
        drop(spent);
    }

    /// A batch to wait for, if a stream has too much in flight.
    pub fn backlog(&self, stream: usize) -> Option<Ticket> {
        let in_flight = &self.in_flight.lock()[stream];
        let bytes: u64 = in_flight.iter().map(|submitted| submitted.batch.bytes).sum();
        let is_crowded =
            in_flight.len() > MOST_BATCHES_IN_FLIGHT || bytes > MOST_BYTES_IN_FLIGHT && in_flight.len() > 1;
        is_crowded.then(|| Ticket::of_batch(stream, in_flight[in_flight.len() / 4].serial))
    }

    pub fn is_locked(&self) -> bool {
        self.retiring.is_locked() || self.in_flight.is_locked() || self.deliveries.is_locked()
    }
}
