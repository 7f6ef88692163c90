//! The application's own memory for an object (`CL_MEM_USE_HOST_PTR`, or SVM), where the device works on a copy.
//!
//! Other drivers use such memory in place or copy it late, and programs rely on that. So the host *holds* the contents
//! of a new object, and of one that has migrated to it, and they go to the device with the first command to use them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use scoria_locks::{Mutex, rank};
use scoria_vulkan::Access;

use super::Memory;
use super::context::Member;
use crate::base::error::Result;
use crate::base::handle::{Handle, Shared};
use crate::base::layout::{Extent, HostBox, Layout};
use crate::copy::backing::Position;
use crate::copy::bulk;
use crate::copy::host::Direction;
use crate::engine::ticket::Ticket;
use crate::engine::uses::WRITES;

/// What a context knows of all that the host holds.
#[derive(Default)]
pub struct Holdings {
    /// Until the host has held something, commands need not look.
    has_any: AtomicBool,
    /// The objects that a kernel can reach by address, without naming them.
    addressed: Mutex<rank::Holdings, BTreeMap<u64, Weak<Handle<Memory>>>>,
}

impl Holdings {
    pub fn has_any(&self) -> bool {
        self.has_any.load(Ordering::Acquire)
    }

    /// Adds the objects that a kernel can reach by address, and of which the host may hold something.
    pub fn list_addressed(&self, list: &mut Vec<Shared<Memory>>) {
        list.extend(self.addressed.lock().values().filter_map(Weak::upgrade));
    }

    /// Takes off that list the objects that have gone, and those among `uploaded` that the host no longer holds.
    pub fn prune_addressed(&self, uploaded: &[Shared<Memory>]) {
        let mut addressed = self.addressed.lock();
        addressed.retain(|_, memory| memory.strong_count() > 0);
        for memory in uploaded.iter().filter(|memory| !is_held(memory)) {
            addressed.remove(&memory.address(0));
        }
    }
}

/// A range of an object's storage, as a box there and in the application's memory.
struct HeldBox {
    position: Position,
    host: HostBox,
    extent: Extent,
}

impl HeldBox {
    fn of(memory: &Memory, host: HostBox, range: &Range<u64>) -> Self {
        if memory.storage.is_texture() {
            let (position, extent) = memory.storage.whole();
            return Self { position, host, extent };
        }
        let extent = Extent::line(range.end - range.start);
        let position = Position::Linear(Layout::packed(range.start, extent));
        Self { position, host: host.at([range.start - memory.offset, 0, 0]), extent }
    }

    fn transfer(&self, memory: &Memory, slot: usize, direction: Direction) -> Result<()> {
        let (engine, backing) = (memory.context.members[slot].engine, memory.storage.backing(slot));
        bulk::transfer(engine, backing, self.position, self.host, self.extent, direction)
    }
}

/// The application's memory for an object, unless there is none or the device uses it in place.
pub fn separate_host(memory: &Memory) -> Option<HostBox> {
    let host = memory.host?;
    let is_unified = memory.context.members[0].device.adapter.unified_memory;
    let position = Position::Linear(Layout::packed(memory.offset, Extent::line(memory.size)));
    if (is_unified || memory.storage.is_common())
        && let Some(own) = memory.storage.backing(0).host_layout(position)
        && own.offset == host.layout().offset
    {
        return None;
    }
    Some(host)
}

/// Lets the application's memory for an object, if it has any apart from the device's, stand for a range of it.
pub fn hold(memory: &Shared<Memory>, range: Range<u64>) {
    if range.is_empty() || separate_host(memory).is_none() {
        return;
    }
    let holdings = &memory.context.holdings;
    holdings.has_any.store(true, Ordering::Release);
    memory.storage.held.lock().insert(range);
    let mut root = memory;
    while let Some(parent) = root.parent.as_deref() {
        root = parent;
    }
    if root.shows_address || root.is_svm() {
        holdings.addressed.lock().insert(root.address(0), Arc::downgrade(root));
    }
}

fn is_held(memory: &Memory) -> bool {
    memory.storage.held.lock().overlaps(&memory.range())
}

/// Only memory of its own shows the host anything, and a map for writing has newer bytes there already.
pub fn is_worth_downloading(memory: &Memory, range: &Range<u64>) -> bool {
    let Some(host) = separate_host(memory) else { return false };
    let HeldBox { position, extent, .. } = HeldBox::of(memory, host, range);
    !memory.storage.maps.lock().may_write(position, extent)
}

/// Copies a range of an object's storage from a device to the application's memory for it.
pub fn download(memory: &Memory, slot: usize, range: &Range<u64>) -> Result<()> {
    let Some(host) = memory.host else { return Ok(()) };
    HeldBox::of(memory, host, range).transfer(memory, slot, Direction::ToHost)
}

/// Gives a device what the host holds of an object, which is resident there. Returns false if earlier commands must
/// end first, and it may not wait for them. A caller that lets it wait tidies the engines afterwards.
pub fn upload(memory: &Memory, slot: usize, may_wait: bool) -> Result<bool> {
    let Some(host) = memory.host else { return Ok(true) };
    if !is_held(memory) {
        return Ok(true);
    }
    // A read of some other object may be what fills the memory.
    let (storage, whole) = (&memory.storage, memory.range());
    let all = HeldBox::of(memory, host, &whole);
    let access = Access::new(all.host.layout().span(all.extent), false);
    for Member { engine, .. } in &memory.context.members {
        if engine.has_yet_to_touch(&access) {
            if !may_wait {
                return Ok(false);
            }
            engine.wait_until_retired(engine.last_issued(), engine.usual_spin())?;
        }
    }
    let mut held = storage.held.lock();
    while let Some(found) = held.overlapping(&whole).next().cloned() {
        let range = found.start.max(whole.start)..found.end.min(whole.end);
        HeldBox::of(memory, host, &range).transfer(memory, slot, Direction::ToDevice)?;
        storage.note_use(slot, WRITES, Ticket::DONE);
        held.remove(range);
    }
    Ok(true)
}
