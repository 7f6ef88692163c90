//! The host's copy of the small range that was last read from a buffer in a GPU's own memory.
//!
//! It serves further reads until the buffer changes. A buffer that was read is likely to be read again, so a batch
//! that writes it brings the range back with it, until such a copy goes unused.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use scoria_locks::{Mutex, rank};
use scoria_vulkan::{Allocation, Placement};

use crate::base::error::Result;
use crate::base::layout::{Extent, HostBox, Layout, contains};
use crate::copy::backing::{Backing, Position};
use crate::copy::copier::Copier;
use crate::copy::copy;
use crate::copy::end::CopyEnd;
use crate::engine::Engine;
use crate::engine::ticket::Ticket;
use crate::engine::uses::{READS, Uses};
use crate::engine::work::Encoder;

pub const LARGEST_SNAPSHOT: u64 = 64 << 10;

#[derive(Default)]
pub struct Snapshot {
    latest: Mutex<rank::Snapshot, Option<Taken>>,
    /// Whether the latest has been read.
    is_wanted: AtomicBool,
}

/// Its bytes never change once they have arrived, so a pending read can rely on them.
struct Taken {
    range: Range<u64>,
    bytes: Arc<Allocation>,
    version: u64,
    /// The batch that brings the bytes.
    ticket: Ticket,
}

/// What a snapshot is of.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub backing: &'a Backing,
    pub uses: &'a Uses,
    /// Of its contents now.
    pub version: u64,
}

impl Taken {
    fn new(encoder: &mut Encoder, original: Original, range: Range<u64>) -> Result<Self> {
        let (size, ticket) = (range.end - range.start, encoder.ticket().unwrap_or(Ticket::DONE));
        let bytes = Arc::new(encoder.engine.scratch.allocate(Placement::Cached, size)?);
        encoder.batch.hold(&bytes);
        let extent = Extent::line(size);
        let source = original.backing.copy_end(Position::Linear(Layout::packed(range.start, extent)));
        copy(encoder, source, CopyEnd::packed(bytes.region(), extent), extent)?;
        original.uses.note(READS, ticket);
        Ok(Self { range, bytes, version: original.version, ticket })
    }

    fn serves(&self, original: Original, range: &Range<u64>) -> bool {
        self.version == original.version && contains(&self.range, range)
    }
}

impl Snapshot {
    pub fn is_wanted(&self) -> bool {
        self.is_wanted.load(Ordering::Relaxed)
    }

    /// Copies a range into a box of the same volume now, if the bytes are at hand.
    pub fn read(&self, engine: &Engine, original: Original, range: Range<u64>, to: HostBox, extent: Extent) -> bool {
        let latest = self.latest.lock();
        if let Some(taken) = &*latest
            && taken.serves(original, &range)
            && engine.has_ended(taken.ticket)
            && let Ok(base) = taken.bytes.arrived()
        {
            // SAFETY: the range lies within what was taken, which the lock keeps.
            let from = unsafe { HostBox::from_base(base, Layout::packed(range.start - taken.range.start, extent)) };
            to.copy_from(from, extent);
            self.is_wanted.store(true, Ordering::Relaxed);
            return true;
        }
        false
    }

    /// Memory that will hold a range when the open batch has ended, and the range's offset there.
    pub fn take(&self, encoder: &mut Encoder, original: Original, range: Range<u64>) -> Result<(Arc<Allocation>, u64)> {
        let mut latest = self.latest.lock();
        let taken = match latest.take_if(|taken| taken.serves(original, &range)) {
            Some(taken) => latest.insert(taken),
            None => {
                // A buffer that is read again and again is worth the quickest way back.
                if latest.is_some() {
                    Copier::prepare(encoder.engine);
                }
                latest.insert(Taken::new(encoder, original, range.clone())?)
            }
        };
        self.is_wanted.store(true, Ordering::Relaxed);
        encoder.batch.follow(taken.ticket);
        Ok((taken.bytes.clone(), range.start - taken.range.start))
    }

    /// Has the open batch, which wrote the buffer, bring back what was last read from it.
    pub fn refresh(&self, encoder: &mut Encoder, original: Original) -> Result<()> {
        if let Some(taken) = &mut *self.latest.lock()
            && taken.version != original.version
        {
            Copier::prepare(encoder.engine);
            *taken = Taken::new(encoder, original, taken.range.clone())?;
            self.is_wanted.store(false, Ordering::Relaxed);
        }
        Ok(())
    }
}
