//! The bytes behind a memory object, which its sub-buffers and images share: a replica on each device that has used
//! them, and what is known of their contents.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rangemap::RangeSet;
use scoria_interface::Usage;
use scoria_locks::{Mutex, rank};
use scoria_vulkan::{self as vulkan, Allocation, ImageDescription, Placement};
use smallvec::SmallVec;

use super::context::{Context, Member};
use super::maps::Maps;
use super::outside::{Import, Outside};
use super::snapshot::{Original, Snapshot};
use crate::base::error::Result;
use crate::base::layout::{Extent, HostBox, Layout};
use crate::copy::backing::{Backing, Position};
use crate::copy::bulk;
use crate::copy::host::Direction;
use crate::engine::Engine;
use crate::engine::ticket::Ticket;
use crate::engine::uses::{Uses, WRITES};
use crate::engine::work::{Encoder, Epilogue};

/// Contents move between devices in pieces of this size.
const MIGRATION_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy)]
pub enum BackingKind {
    Linear(Placement),
    Texture { description: ImageDescription, texel_bytes: u64 },
}

pub struct Storage {
    kind: BackingKind,
    pub size: u64,
    /// By slot.
    replicas: SmallVec<[(OnceLock<Backing>, Uses); 1]>,
    /// A bit for each slot whose replica has the contents; none until there are any.
    current: AtomicU64,
    writes: AtomicU64,
    snapshot: Snapshot,
    pub outside: Outside,
    pub maps: Mutex<rank::Maps, Maps>,
    /// The ranges that the host holds. A texture is held whole or not at all.
    pub held: Mutex<rank::HeldRanges, RangeSet<u64>>,
}

impl Storage {
    /// Storage with a replica on the context's first device: `body`, or a new one.
    pub fn new(context: &Context, kind: BackingKind, size: u64, backing: Option<Backing>) -> Result<Self> {
        let storage = Self::empty(context, kind, size);
        let backing = backing.map_or_else(|| storage.allocate(context, 0), Ok)?;
        storage.replicas[0].0.get_or_init(|| backing);
        Ok(storage)
    }

    /// Storage whose replicas in these slots are the same imported memory.
    pub(super) fn imported(
        context: &Context,
        kind: BackingKind,
        size: u64,
        import: Import,
        backings: Vec<(usize, Backing)>,
    ) -> Self {
        let mut storage = Self::empty(context, kind, size);
        for (slot, backing) in backings {
            storage.replicas[slot].0 = backing.into();
        }
        (storage.current, storage.outside) = (import.slots.into(), Outside::Import(import));
        storage
    }

    fn empty(context: &Context, kind: BackingKind, size: u64) -> Self {
        Self {
            kind,
            size,
            replicas: context.members.iter().map(|_| Default::default()).collect(),
            current: AtomicU64::new(0),
            writes: AtomicU64::new(0),
            snapshot: Snapshot::default(),
            outside: Outside::None,
            maps: Mutex::default(),
            held: Mutex::default(),
        }
    }

    fn allocate(&self, context: &Context, slot: usize) -> Result<Backing> {
        let Member { pool, engine, .. } = &context.members[slot];
        let allocate = || -> Result<Backing> {
            Ok(match self.kind {
                BackingKind::Linear(placement) => Backing::Linear(pool.allocate(placement, self.size)?),
                BackingKind::Texture { description, texel_bytes } => {
                    Backing::Texture { image: Box::new(vulkan::Image::new(pool, description)?), texel_bytes }
                }
            })
        };
        // Work in flight may hold memory that the application has released.
        let backing = allocate().or_else(|_| {
            engine.finish()?;
            context.kept_copies.clear();
            allocate()
        });
        if let Err(error) = backing {
            context.report(error);
        }
        backing
    }

    /// The replica on a device where the storage is resident.
    pub fn backing(&self, slot: usize) -> &Backing {
        self.replicas[slot].0.get().expect("storage is made resident before it is used")
    }

    pub fn is_texture(&self) -> bool {
        matches!(self.kind, BackingKind::Texture { .. })
    }

    /// Whether the host may read and write its bytes at any time, though the device has memory of its own.
    pub fn is_common(&self) -> bool {
        matches!(self.kind, BackingKind::Linear(Placement::Common))
    }

    pub fn note_use(&self, slot: usize, usage: Usage, ticket: Ticket) {
        self.replicas[slot].1.note(usage, ticket);
        if usage.writes {
            self.current.store(1 << slot, Ordering::Release);
            self.writes.fetch_add(1, Ordering::AcqRel);
            self.outside.note_write();
        }
    }

    /// Changes whenever a command is issued that may change the contents.
    pub fn version(&self, engine: &Engine) -> u64 {
        self.writes.load(Ordering::Acquire)
            + self.outside.unseen_writes()
            + engine.untraced_writes.load(Ordering::Acquire)
    }

    /// Whether the host can read, or write, a replica without disturbing any command that has been issued.
    pub fn is_free(&self, engine: &Engine, slot: usize, writes: bool) -> bool {
        engine.has_ended(self.barring(engine, slot, writes))
    }

    /// The batches whose use of a replica may conflict with a read, or a write.
    pub fn barring(&self, engine: &Engine, slot: usize, writes: bool) -> Ticket {
        self.replicas[slot].1.barring(writes).max(engine.untraced.barring(writes))
    }

    pub fn last_write(&self, slot: usize) -> Ticket {
        self.replicas[slot].1.barring(false)
    }

    pub fn is_resident(&self, slot: usize) -> bool {
        let current = self.current.load(Ordering::Acquire);
        self.replicas[slot].0.get().is_some() && (current == 0 || current >> slot & 1 == 1)
    }

    /// Makes sure that a device has a replica. No lock may be held.
    pub fn replicate(&self, context: &Context, slot: usize) -> Result<()> {
        if self.replicas[slot].0.get().is_none() {
            let backing = self.allocate(context, slot)?;
            self.replicas[slot].0.get_or_init(|| backing);
        }
        Ok(())
    }

    /// Brings the contents to a device's replica, through the host. The caller holds the context's residency lock, and
    /// tidies the engines afterwards.
    pub fn make_resident(&self, context: &Context, slot: usize) -> Result<()> {
        if self.is_resident(slot) {
            return Ok(());
        }
        let source = self.current.load(Ordering::Acquire).trailing_zeros() as usize;
        let ends = [(source, Direction::ToHost), (slot, Direction::ToDevice)];
        for (slot, direction) in ends {
            let engine = context.members[slot].engine;
            engine.wait_until_retired(
                self.replicas[slot].1.barring(direction == Direction::ToDevice),
                engine.usual_spin(),
            )?;
        }
        let (whole, extent) = self.whole();
        let pieces = extent.pieces(MIGRATION_BYTES);
        let carrier = context.members[source].engine.scratch.allocate(Placement::Host, pieces.largest.volume())?;
        let base = carrier.host().ok_or(vulkan::Error::OutOfHostMemory)?;
        for (origin, piece) in pieces.iter() {
            for (slot, direction) in ends {
                // SAFETY: the carrier has room for any piece, and outlives the transfer.
                let host = unsafe { HostBox::from_base(base, Layout::packed(0, piece)) };
                bulk::transfer(
                    context.members[slot].engine,
                    self.backing(slot),
                    whole.at(origin),
                    host,
                    piece,
                    direction,
                )?;
            }
        }
        self.current.fetch_or(1 << slot, Ordering::AcqRel);
        Ok(())
    }

    /// Whether a batch that writes the storage should have it as an [`Epilogue`].
    pub fn wants_epilogue(&self) -> bool {
        self.snapshot.is_wanted() && !self.outside.is_import()
    }

    /// Reads a range of linear storage now, if the snapshot has its bytes.
    pub fn read_snapshot(&self, engine: &Engine, range: Range<u64>, to: HostBox, extent: Extent) -> bool {
        self.snapshot.read(engine, self.original(engine), range, to, extent)
    }

    /// Memory that will hold a range of linear storage when the open batch has ended, and the range's offset there.
    pub fn take_snapshot(&self, encoder: &mut Encoder, range: Range<u64>) -> Result<(Arc<Allocation>, u64)> {
        self.snapshot.take(encoder, self.original(encoder.engine), range)
    }

    /// Snapshots are only for contexts of one device.
    fn original(&self, engine: &Engine) -> Original<'_> {
        Original { backing: self.backing(0), uses: &self.replicas[0].1, version: self.version(engine) }
    }

    pub fn whole(&self) -> (Position, Extent) {
        match self.kind {
            BackingKind::Linear(_) => {
                (Position::Linear(Layout::packed(0, Extent::line(self.size))), Extent::line(self.size))
            }
            BackingKind::Texture { description, texel_bytes } => {
                let [width, rows, slices] = description.extent.map(u64::from);
                (Position::Texture([0; 3]), Extent([width * texel_bytes, rows, slices]))
            }
        }
    }

    /// Gives new storage its first contents.
    pub fn initialise(&self, context: &Context, host: HostBox, extent: Extent) -> Result<()> {
        let position =
            if self.is_texture() { Position::Texture([0; 3]) } else { Position::Linear(Layout::packed(0, extent)) };
        self.note_use(0, WRITES, Ticket::DONE);
        bulk::transfer(context.members[0].engine, self.backing(0), position, host, extent, Direction::ToDevice)
    }
}

impl Epilogue for Storage {
    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        self.snapshot.refresh(encoder, self.original(encoder.engine))
    }
}
