//! Sub-allocation. A Vulkan allocation takes hundreds of microseconds, so a pool cuts small ones from large blocks
//! and keeps some emptied blocks for later.
//!
//! The `gpu-allocator` and `vk-mem` crates cannot serve. They hand out parts of `VkDeviceMemory`, for a buffer each,
//! whereas a block here is one buffer. Nor can they find addresses that are free on the host, or clear a block that
//! another context has used.

use std::collections::VecDeque;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use ash::vk;
use scoria_locks::{Mutex, rank};
use scoria_settings::{Failure, injects};

use crate::addresses::shared_block;
use crate::block::{Block, Purpose};
use crate::free_list::FreeList;
use crate::{Device, Error, Region, Result, address_space, claims};

/// Every allocation is aligned to this, which also satisfies any device's texel buffers.
const GRANULE: u64 = 256;
/// A block is whole pages of this size, so that a GPU can map it with the fewest.
const LARGE_PAGE: u64 = 2 << 20;
/// Shared blocks double in size from the first to the largest.
const FIRST_BLOCK: u64 = 2 << 20;
const LARGEST_BLOCK: u64 = 128 << 20;
/// A larger allocation has a block to itself, which no small one can keep from being freed.
const LARGEST_PART: u64 = 32 << 20;
const MOST_SPARE_BYTES: u64 = 1 << 30;
/// In a heap's free list, the bits of a position above these number the block.
const OFFSET_BITS: u32 = 44;

/// One pool's spare blocks may be the memory that another lacks.
static POOLS: Mutex<rank::Pools, Vec<Weak<Pool>>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The device's own memory. The host may be able to write it, but reads it slowly unless memory is unified.
    Device,
    /// Pinned host memory.
    Host,
    /// Host memory that the host reads quickly. That is `Host` on most devices. On others it is not pinned or coherent:
    /// only one side may write a pool's, and if that is the device, the host reads through [`Allocation::arrived`].
    Cached,
    /// Device memory whose addresses are valid on the host too. Unless memory is unified, they lead there to
    /// separate bytes.
    Shared,
    /// Device memory whose addresses nothing else on the host has, though they may lead nowhere there.
    Reserved,
    /// Pinned host memory, at the same addresses for the host and the device.
    Common,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Buffers(Placement),
    Images { memory_type: u32 },
}

/// A source of memory. It never submits work, so it can be used while any batch is being recorded. Its buffers may show
/// what another pool's held, which those of a [`ZeroedPool`](crate::ZeroedPool) do not.
pub struct Pool {
    device: &'static Device,
    /// The address space that a new block must leave.
    reserve: u64,
    has_claims: AtomicBool,
    state: Mutex<rank::Pool, State>,
}

#[derive(Default)]
struct State {
    heaps: Vec<Heap>,
    /// Empty blocks, oldest first.
    spare: VecDeque<(Class, Arc<Block>)>,
    spare_bytes: u64,
    freed_blocks: u64,
}

/// The blocks of one class that several allocations share.
struct Heap {
    class: Class,
    blocks: Vec<Option<Arc<Block>>>,
    free: FreeList,
}

/// Memory that returns to its pool when dropped.
pub struct Allocation {
    block: Arc<Block>,
    region: Region,
    source: Option<Source>,
}

struct Source {
    pool: Arc<Pool>,
    class: Class,
    /// In the heap's free list; `None` for a whole block.
    positions: Option<Range<u64>>,
}

/// An allocation that is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    class: Class,
    size: u64,
    alignment: u64,
}

pub(crate) enum Supply {
    Ready(Allocation),
    /// A new block for [`Pool::adopt`], which the driver may have built from another pool's memory.
    Foreign(Block),
}

impl Request {
    pub fn buffer(device: &Device, placement: Placement, size: u64) -> Self {
        let is_host = placement == Placement::Cached && device.adapter.memory_types.incoherent.is_none();
        let placement = if is_host { Placement::Host } else { placement };
        Self { class: Class::Buffers(placement), size, alignment: GRANULE }
    }

    /// With room to align it.
    fn padded(self) -> u64 {
        self.size.max(1).next_multiple_of(GRANULE) + (self.alignment - GRANULE)
    }

    fn needs_whole_block(self) -> bool {
        self.padded() > LARGEST_PART
    }
}

impl Pool {
    pub fn new(device: &'static Device) -> Arc<Self> {
        Self::leaving(device, address_space::LAST_RESERVE)
    }

    pub(crate) fn leaving(device: &'static Device, reserve: u64) -> Arc<Self> {
        let pool = Arc::new(Self { device, reserve, has_claims: AtomicBool::new(false), state: Mutex::default() });
        let mut pools = POOLS.lock();
        if pools.len() == pools.capacity() {
            pools.retain(|pool| pool.strong_count() > 0);
        }
        pools.push(Arc::downgrade(&pool));
        pool
    }

    pub(crate) fn device(&self) -> &'static Device {
        self.device
    }

    pub(crate) fn has_claims(&self) -> bool {
        self.has_claims.load(Ordering::Acquire)
    }

    /// Memory aligned to at least 256 bytes.
    pub fn allocate(self: &Arc<Self>, placement: Placement, size: u64) -> Result<Allocation> {
        self.allocate_in(Request::buffer(self.device, placement, size))
    }

    pub(crate) fn allocate_for_image(self: &Arc<Self>, needs: vk::MemoryRequirements) -> Result<Allocation> {
        let physical = &self.device.adapter.physical;
        let memory_type = physical.memory_type(needs.memory_type_bits, vk::MemoryPropertyFlags::DEVICE_LOCAL);
        let memory_type = memory_type.ok_or(Error::OutOfDeviceMemory)?;
        let alignment = needs.alignment.max(GRANULE);
        self.allocate_in(Request { class: Class::Images { memory_type }, size: needs.size, alignment })
    }

    fn allocate_in(self: &Arc<Self>, request: Request) -> Result<Allocation> {
        Ok(match self.supply(request)? {
            Supply::Ready(allocation) => allocation,
            Supply::Foreign(block) => self.adopt(block, request),
        })
    }

    /// Meets a request from a shared block, or else from a spare one, or else from a new one.
    pub(crate) fn supply(self: &Arc<Self>, request: Request) -> Result<Supply> {
        self.device.check()?;
        if request.size > self.device.adapter.limits.allocation_bytes || injects(Failure::Allocation) {
            return Err(Error::OutOfDeviceMemory);
        }
        self.try_supply(request, false).or_else(|error| {
            log::debug!("a block for {} bytes was refused ({error}), so spare blocks are freed", request.size);
            address_space::note_refusal();
            let pools: Vec<_> = POOLS.lock().iter().filter_map(Weak::upgrade).collect();
            for pool in pools {
                pool.trim(&mut pool.state.lock(), 0);
            }
            self.try_supply(request, true)
        })
    }

    /// A frugal attempt makes a new block no larger than the request needs.
    fn try_supply(self: &Arc<Self>, request: Request, is_frugal: bool) -> Result<Supply> {
        let state = &mut *self.state.lock();
        let heap = state.heap(request.class);
        if !request.needs_whole_block()
            && let Some(positions) = heap.free.take(request.padded())
        {
            let block = heap.blocks[(positions.start >> OFFSET_BITS) as usize].clone();
            let block = block.expect("free ranges lie in live blocks");
            return Ok(Supply::Ready(self.allocation(request, block, Some(positions))));
        }
        let (sizes, preferred) = heap.block_sizes(request);
        if let Some(block) = state.take_spare(request.class, &sizes) {
            return Ok(Supply::Ready(self.start_block(state, block, request)));
        }
        let block = self.create(request.class, if is_frugal { sizes.start } else { preferred })?;
        if self.device.freed_blocks.load(Ordering::Relaxed) > state.freed_blocks {
            return Ok(Supply::Foreign(block));
        }
        Ok(Supply::Ready(self.start_block(state, Arc::new(block), request)))
    }

    /// Meets a request from the block that was supplied for it.
    pub(crate) fn adopt(self: &Arc<Self>, block: Block, request: Request) -> Allocation {
        self.start_block(&mut self.state.lock(), Arc::new(block), request)
    }

    /// Meets a request from an empty block, whose rest goes to the heap unless the request is large.
    fn start_block(self: &Arc<Self>, state: &mut State, block: Arc<Block>, request: Request) -> Allocation {
        if let Class::Buffers(placement @ (Placement::Reserved | Placement::Common)) = request.class {
            claims::add(self, placement, &block);
            self.has_claims.store(true, Ordering::Release);
        }
        if request.needs_whole_block() {
            return self.allocation(request, block, None);
        }
        let heap = state.heap(request.class);
        let index = heap.blocks.iter().position(Option::is_none).unwrap_or(heap.blocks.len());
        if index == heap.blocks.len() {
            heap.blocks.push(None);
        }
        heap.blocks[index] = Some(block.clone());
        let whole = usable_positions(index, &block);
        let end = whole.start + request.padded();
        heap.free.insert(end..whole.end);
        self.allocation(request, block, Some(whole.start..end))
    }

    fn allocation(self: &Arc<Self>, request: Request, block: Arc<Block>, positions: Option<Range<u64>>) -> Allocation {
        let Request { class, size, alignment } = request;
        let base = block.region.address;
        let offset = positions.as_ref().map_or(0, |positions| positions.start & ((1 << OFFSET_BITS) - 1));
        let region = block.region.part((base + offset).next_multiple_of(alignment) - base, size);
        Allocation { block, region, source: Some(Source { pool: self.clone(), class, positions }) }
    }

    fn create(&self, class: Class, size: u64) -> Result<Block> {
        let (device, size) = (self.device, size.next_multiple_of(LARGE_PAGE));
        let block = match class {
            Class::Images { memory_type } => Block::for_images(device, memory_type, size),
            Class::Buffers(Placement::Device) => Block::on_device(device, size, Purpose::DEDICATED),
            Class::Buffers(Placement::Cached) if let Some(memory_type) = device.adapter.memory_types.incoherent => {
                Block::incoherent(device, memory_type, size)
            }
            Class::Buffers(Placement::Host | Placement::Cached) => Block::on_host(device, size)?.pin(),
            Class::Buffers(placement) => shared_block(device, placement, size),
        }?;
        // Only the driver knows whether a block takes address space.
        if address_space::has_room(self.reserve) { Ok(block) } else { Err(Error::OutOfDeviceMemory) }
    }

    fn take_back(&self, source: &Source, block: &Arc<Block>) {
        let mut state = self.state.lock();
        if let Some(positions) = &source.positions {
            let (heap, index) = (state.heap(source.class), (positions.start >> OFFSET_BITS) as usize);
            if !heap.free.give(positions.clone(), &usable_positions(index, block)) {
                return;
            }
            heap.blocks[index] = None;
        }
        state.spare_bytes += block.region.size;
        state.spare.push_back((source.class, block.clone()));
        let most = MOST_SPARE_BYTES.min(self.device.adapter.limits.memory_bytes / 16);
        self.trim(&mut state, if address_space::is_scarce() { 0 } else { most });
    }

    /// Frees spare blocks until no more than `kept` bytes of them remain.
    fn trim(&self, state: &mut State, kept: u64) {
        while state.spare_bytes > kept
            && let Some((_, block)) = state.spare.pop_front()
        {
            state.spare_bytes -= block.region.size;
            state.freed_blocks += 1;
            self.device.freed_blocks.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.trim(&mut self.state.lock(), 0);
    }
}

impl Heap {
    /// The sizes that a further block for a request may have, and the best for a new one.
    fn block_sizes(&self, request: Request) -> (Range<u64>, u64) {
        let least = request.padded() + GRANULE;
        if request.needs_whole_block() {
            return (least..least + least / 4, least);
        }
        let grown = FIRST_BLOCK << self.blocks.iter().flatten().count().min(16);
        (least..LARGEST_BLOCK + 1, grown.max((2 * request.padded()).next_power_of_two()).min(LARGEST_BLOCK))
    }
}

impl State {
    /// The newest spare block whose size is among `sizes`.
    fn take_spare(&mut self, class: Class, sizes: &Range<u64>) -> Option<Arc<Block>> {
        let index = self.spare.iter().rposition(|(of, block)| *of == class && sizes.contains(&block.region.size))?;
        let (_, block) = self.spare.remove(index)?;
        self.spare_bytes -= block.region.size;
        Some(block)
    }

    fn heap(&mut self, class: Class) -> &mut Heap {
        let index = self.heaps.iter().position(|heap| heap.class == class).unwrap_or(self.heaps.len());
        if index == self.heaps.len() {
            self.heaps.push(Heap { class, blocks: Vec::new(), free: FreeList::default() });
        }
        &mut self.heaps[index]
    }
}

/// The part of a block that starts at an aligned address, as positions in its heap's free list.
fn usable_positions(index: usize, block: &Block) -> Range<u64> {
    let (first, Region { address, size, .. }) = ((index as u64) << OFFSET_BITS, block.region);
    first + (address.next_multiple_of(GRANULE) - address)..first + size
}

impl Allocation {
    /// Lets the device use host memory in place, where it can.
    ///
    /// # Safety
    /// The range stays mapped for as long as the allocation lives.
    pub unsafe fn import(device: &'static Device, start: NonNull<u8>, size: u64) -> Option<Self> {
        device.check().ok()?;
        let (unit, start) = (device.adapter.limits.import_alignment?, start.as_ptr() as u64);
        let skipped = start % unit;
        // SAFETY: the caller's promise extends to the whole pages around the range.
        let block =
            unsafe { Block::import(device, (start - skipped) as usize, (skipped + size).next_multiple_of(unit)) };
        let block = Arc::new(block.ok()?);
        Some(Self { region: block.region.part(skipped, size), block, source: None })
    }

    /// A block that belongs to no pool.
    pub(crate) fn whole(block: Block) -> Self {
        Self { region: block.region, block: Arc::new(block), source: None }
    }

    pub fn region(&self) -> Region {
        self.region
    }

    /// The first byte as the host sees it, if it can.
    pub fn host(&self) -> Option<NonNull<u8>> {
        // SAFETY: the region lies within the block, all of which is mapped.
        self.block.host().map(|host| unsafe { host.add(self.region.offset as usize) })
    }

    /// Like [`Self::host`], for reading what the device has finished writing.
    pub fn arrived(&self) -> Result<NonNull<u8>> {
        if let Some(cache) = &self.block.cache {
            cache.invalidate(self.region.offset, self.region.size).map_err(|_| cache.device.lose())?;
        }
        self.host().ok_or(Error::OutOfHostMemory)
    }

    pub(crate) fn memory(&self) -> vk::DeviceMemory {
        self.block.memory
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(source) = &self.source {
            source.pool.take_back(source, &self.block);
        }
    }
}
