//! Memory that an application can see.

use std::sync::Arc;

use ash::vk;

use crate::block::Block;
use crate::pool::{Request, Supply};
use crate::{Allocation, Device, Error, Placement, Pool, Result, address_space, claims};

/// A pool whose buffers never show what another pool's held. Zeroing a new block may take a batch on a side stream, so
/// this cannot be used while one of those is being recorded. The pool is not locked meanwhile.
#[derive(Clone)]
pub struct ZeroedPool(Arc<Pool>);

impl ZeroedPool {
    pub fn new(device: &'static Device) -> Self {
        Self(Pool::leaving(device, address_space::RESERVE))
    }

    pub(crate) fn device(&self) -> &'static Device {
        self.0.device()
    }

    /// Memory aligned to at least 256 bytes.
    pub fn allocate(&self, placement: Placement, size: u64) -> Result<Allocation> {
        let request = Request::buffer(self.device(), placement, size);
        match self.0.supply(request)? {
            Supply::Ready(allocation) => Ok(allocation),
            Supply::Foreign(block) => {
                self.erase(placement, &block)?;
                Ok(self.0.adopt(block, request))
            }
        }
    }

    /// Whether it has ever had [`Placement::Reserved`] or [`Placement::Common`] memory.
    pub fn has_claims(&self) -> bool {
        self.0.has_claims()
    }

    /// Whether an address lies in a block of such memory of its own, or in any pool's reserved one.
    pub fn is_claimed(&self, address: u64) -> bool {
        claims::covers(&self.0, address)
    }

    /// Images clear themselves.
    pub(crate) fn allocate_for_image(&self, needs: vk::MemoryRequirements) -> Result<Allocation> {
        self.0.allocate_for_image(needs)
    }

    fn erase(&self, placement: Placement, block: &Block) -> Result<()> {
        if matches!(placement, Placement::Host | Placement::Cached | Placement::Common)
            || self.device().adapter.unified_memory
        {
            let host = block.host().ok_or(Error::OutOfHostMemory)?;
            // SAFETY: the mapping spans the block, which nothing uses yet.
            unsafe { host.write_bytes(0, block.region.size as usize) };
            return Ok(());
        }
        // SAFETY: the block outlives the call, which waits for the fill.
        unsafe {
            self.device().run_aside(|commands| {
                commands.fill(block.region, 0);
                Ok(())
            })
        }
    }
}
