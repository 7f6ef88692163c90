//! Finding device memory whose addresses are free on the host.
//!
//! Vulkan lets no one choose an address, and a driver offers the same one for as long as it is free. So each offer
//! that the host has in use is *plugged* with another allocation, and plugs double in size until the offers are clear.
//! A plug is a sparse buffer if the driver puts one there. That takes no memory, so it stays, and later searches end at
//! once. Otherwise it is real memory, which is freed when the search ends.

use std::ops::Range;

use ash::vk;

use crate::block::{Block, Purpose};
use crate::{Adapter, Device, Error, Placement, Result};

const FIRST_PLUG: u64 = 64 << 20;
/// Each gap among the driver's other allocations can take a few.
const MOST_OFFERS: usize = 1024;

/// What the search needs of a driver and of the host.
trait Space {
    /// It frees its addresses when dropped.
    type Block;

    fn allocate(&self, size: u64) -> Result<Self::Block>;
    /// Addresses without memory.
    fn reserve(&self, size: u64) -> Result<Self::Block>;
    fn addresses(block: &Self::Block) -> Range<u64>;
    /// Returns false if the host has some of the block's addresses in use.
    fn share(&self, block: &mut Self::Block) -> Result<bool>;
}

struct DeviceSpace {
    device: &'static Device,
    placement: Placement,
    purpose: Purpose,
}

impl Space for DeviceSpace {
    type Block = Block;

    fn allocate(&self, size: u64) -> Result<Block> {
        match self.placement {
            Placement::Common => Block::on_host_for(self.device, size, self.purpose),
            _ => Block::on_device(self.device, size, self.purpose),
        }
    }

    fn reserve(&self, size: u64) -> Result<Block> {
        Block::sparse(self.device, size)
    }

    fn addresses(block: &Block) -> Range<u64> {
        block.region.access(false).range
    }

    fn share(&self, block: &mut Block) -> Result<bool> {
        match self.placement {
            Placement::Reserved => block.reserve_addresses(),
            Placement::Common => block.map_at_addresses(),
            _ => block.share_addresses(),
        }
    }
}

impl Adapter {
    /// Whether [`Placement::Common`] can work.
    pub fn has_common_memory(&self) -> bool {
        let can_place = self.physical.offer.placed_maps.memory_map_placed == vk::TRUE;
        self.runs_on_host() || self.features.shared_addresses && can_place
    }

    /// Such a driver's addresses can be those of its own mappings, even if a setting has it pass for a GPU.
    pub(crate) fn runs_on_host(&self) -> bool {
        self.physical.core.device_type == vk::PhysicalDeviceType::CPU
    }
}

/// A block whose device addresses are its own on the host too.
pub(crate) fn shared_block(device: &'static Device, placement: Placement, size: u64) -> Result<Block> {
    let limits = &device.adapter.limits;
    let can_capture = device.adapter.physical.offer.v12.buffer_device_address_capture_replay == vk::TRUE;
    let is_captured = can_capture && placement != Placement::Reserved;
    let search = |is_dedicated| {
        let purpose = Purpose { is_dedicated, is_captured };
        search(&DeviceSpace { device, placement, purpose }, size, limits.allocation_bytes, limits.memory_bytes / 2)
    };
    // A driver may take the addresses of the two kinds from different places.
    let block = search(true).or_else(|_| search(false))?;
    if placement == Placement::Common { block.pin() } else { Ok(block) }
}

/// `spare_bytes` is how much real memory the plugs may take.
fn search<S: Space>(space: &S, size: u64, largest_plug: u64, mut spare_bytes: u64) -> Result<S::Block> {
    let (mut real_plugs, mut stride) = (Vec::new(), FIRST_PLUG);
    for _ in 0..MOST_OFFERS {
        let mut offer = space.allocate(size)?;
        if space.share(&mut offer)? {
            return Ok(offer);
        }
        let taken = S::addresses(&offer);
        drop(offer);
        let sizes = plug_sizes(stride, size);
        let fits = |plug: &S::Block| S::addresses(plug).start < taken.end && taken.start < S::addresses(plug).end;
        let length = |plug: &S::Block| S::addresses(plug).end - S::addresses(plug).start;
        if let Some(plug) = sizes.iter().filter_map(|&size| space.reserve(size).ok()).find(fits) {
            stride = (2 * length(&plug)).min(largest_plug);
            std::mem::forget(plug);
            continue;
        }
        let affordable = sizes.into_iter().filter(|&size| size <= spare_bytes);
        let plug = match affordable.filter_map(|size| space.allocate(size).ok()).find(fits) {
            Some(plug) => plug,
            // The driver does not offer an address twice running, so any allocation moves it on.
            None => space.allocate(stride.min(spare_bytes).max(FIRST_PLUG))?,
        };
        spare_bytes = spare_bytes.checked_sub(length(&plug)).ok_or(Error::OutOfDeviceMemory)?;
        stride = (2 * length(&plug)).min(largest_plug);
        real_plugs.push(plug);
    }
    Err(Error::OutOfHostMemory)
}

/// The sizes to try, in order, for a plug over an offer of `size`. One that is too large for the gap goes elsewhere, as
/// does one that fits an earlier gap. The offer's own size does neither.
fn plug_sizes(stride: u64, size: u64) -> Vec<u64> {
    let mut sizes = vec![stride];
    let mut larger = 2 * stride;
    while larger < size {
        sizes.push(larger);
        larger *= 2;
    }
    let mut smaller = stride / 4;
    while smaller > size {
        sizes.push(smaller);
        smaller /= 4;
    }
    sizes.push(size);
    sizes
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};
    use std::collections::BTreeMap;

    use super::*;

    const MIB: u64 = 1 << 20;
    const GIB: u64 = 1 << 30;
    const MEMORY: u64 = 16 * GIB;
    const BOTTOM: u64 = 102 * MIB;

    /// A driver that gives the lowest addresses that fit, or never the same twice, beside a host with one mapping.
    #[derive(Default)]
    struct Model {
        host: Range<u64>,
        /// Where the search for a sparse buffer's addresses starts, if there are such buffers.
        sparse_from: Option<u64>,
        moves_on: bool,
        ends_by_start: RefCell<BTreeMap<u64, u64>>,
        highest: Cell<u64>,
        used_bytes: Cell<u64>,
        calls: Cell<u32>,
    }

    struct Taken<'a> {
        model: &'a Model,
        addresses: Range<u64>,
        bytes: u64,
    }

    impl Model {
        fn take(&self, from: u64, size: u64, bytes: u64) -> Result<Taken<'_>> {
            self.calls.update(|calls| calls + 1);
            if self.used_bytes.get() + bytes > MEMORY {
                return Err(Error::OutOfDeviceMemory);
            }
            let mut start = if self.moves_on { from.max(self.highest.get()) } else { from };
            for (&first, &end) in self.ends_by_start.borrow().iter() {
                if first < start + size {
                    start = start.max(end);
                }
            }
            self.ends_by_start.borrow_mut().insert(start, start + size);
            self.highest.set(start + size);
            self.used_bytes.update(|used| used + bytes);
            Ok(Taken { model: self, addresses: start..start + size, bytes })
        }

        /// Searches, checks that the result alone takes more memory, and returns the number of the driver's calls.
        fn search(&self, size: u64) -> u32 {
            let (used, calls) = (self.used_bytes.get(), self.calls.get());
            let mut block = search(&self, size, MEMORY, MEMORY / 2).unwrap();
            assert!(self.share(&mut block).unwrap());
            assert_eq!(self.used_bytes.get(), used + size);
            self.calls.get() - calls
        }
    }

    impl Drop for Taken<'_> {
        fn drop(&mut self) {
            self.model.ends_by_start.borrow_mut().remove(&self.addresses.start);
            self.model.used_bytes.update(|used| used - self.bytes);
        }
    }

    impl<'a> Space for &'a Model {
        type Block = Taken<'a>;

        fn allocate(&self, size: u64) -> Result<Taken<'a>> {
            self.take(BOTTOM, size, size)
        }

        fn reserve(&self, size: u64) -> Result<Taken<'a>> {
            self.take(self.sparse_from.ok_or(Error::OutOfDeviceMemory)?, size, 0)
        }

        fn addresses(block: &Taken) -> Range<u64> {
            block.addresses.clone()
        }

        fn share(&self, block: &mut Taken) -> Result<bool> {
            Ok(block.addresses.end <= self.host.start || self.host.end <= block.addresses.start)
        }
    }

    #[test]
    fn steps_past_the_host_whatever_the_driver_does() {
        for (sparse_from, moves_on) in [(Some(BOTTOM), false), (Some(1 << 40), false), (None, false), (None, true)] {
            for host in [0..600 * MIB, 900 * MIB..910 * MIB, 0..3 * GIB] {
                for size in [2 * MIB, 128 * MIB, 10 * GIB] {
                    let model = Model { host: host.clone(), sparse_from, moves_on, ..Model::default() };
                    println!("{sparse_from:?}, {moves_on}, {host:?}, {size}");
                    assert!(model.search(size) < 100);
                }
            }
        }
    }

    #[test]
    fn fills_the_gaps_between_other_allocations() {
        for sparse_from in [Some(BOTTOM), None] {
            let model = Model { host: 0..4 * GIB, sparse_from, ..Model::default() };
            let others = (0..100).map(|index| model.take(BOTTOM, (2 + index * 14 % 60) * MIB, 0).unwrap());
            let _kept = Vec::from_iter(Vec::from_iter(others).into_iter().step_by(2));
            model.search(2 * MIB);
        }
    }

    #[test]
    fn sparse_plugs_pass_more_than_the_device_has_and_stay() {
        let model = Model { host: 0..20 * MEMORY, sparse_from: Some(BOTTOM), ..Model::default() };
        model.search(2 * MIB);
        assert_eq!(model.search(2 * MIB), 1);
    }

    #[test]
    fn gives_up_where_nothing_is_free() {
        for sparse_from in [Some(BOTTOM), None] {
            let model = Model { host: 0..u64::MAX, sparse_from, ..Model::default() };
            assert!(search(&&model, 2 * MIB, MEMORY, MEMORY / 2).is_err());
            assert_eq!(model.used_bytes.get(), 0);
        }
    }
}
