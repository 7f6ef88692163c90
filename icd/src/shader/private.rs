//! Device memory for the private arrays that are too large for a Vulkan driver.
//!
//! It serves the work-items of one dispatch, and a launch is cut into as many dispatches as keep it within a budget. A
//! program's launches share it, and take turns because each declares that it writes it.

use std::sync::{Arc, Weak};

use scoria_interface::Code;
use scoria_locks::{Mutex, rank};
use scoria_vulkan::{Allocation, Placement, Region, ZeroedPool};

use super::grid::Part;
use crate::base::error::Result;
use crate::device::Description;
use crate::engine::work::Encoder;

/// How many work-items a dispatch may have within the budget. A larger group still runs, alone.
pub fn most_items(device: &Description, code: &Code) -> u64 {
    let budget = (device.memory_bytes() / 16).min(device.tuning().private_bytes_per_dispatch);
    budget.checked_div(code.overflow.bytes.into()).map_or(u64::MAX, |items| items.max(1))
}

/// The largest group whose arrays fit in one allocation, if each work-item has so many bytes of them.
pub fn largest_group(device: &Description, bytes: u64) -> u32 {
    let room = (device.memory_bytes() / 4).min(device.largest_allocation());
    let fitting = room.checked_div(bytes).map_or(u64::MAX, |items| 1 << items.max(1).ilog2());
    fitting.min(device.largest_group().into()) as u32
}

/// The most groups that one dispatch of a part may have on each axis.
pub fn group_limits(device: &Description, code: &Code, part: &Part) -> [u32; 3] {
    let limits = device.adapter.limits.group_count;
    if code.overflow.bytes == 0 {
        return limits;
    }
    part.limits_for_items(most_items(device, code), limits)
}

/// A program's memory, for as long as a batch or a recording holds it.
#[derive(Default)]
pub struct PrivateMemory(Mutex<rank::PrivateMemory, Weak<Allocation>>);

impl PrivateMemory {
    /// Room for a dispatch of this many work-items.
    pub fn reserve(&self, encoder: &mut Encoder, pool: &ZeroedPool, code: &Code, items: u64) -> Result<Region> {
        let mut latest = self.0.lock();
        let needed = code.overflow.bytes_for(items);
        let allocation = match latest.upgrade().filter(|allocation| allocation.region().size >= needed) {
            Some(allocation) => allocation,
            None => {
                // Launches that grow a little each time must not each hold memory of their own.
                let most = encoder.engine.device.tuning().private_bytes_per_dispatch;
                let size = needed.next_power_of_two().min(most).max(needed);
                let allocation = Arc::new(pool.allocate(Placement::Device, size)?);
                encoder.batch.bytes += size;
                *latest = Arc::downgrade(&allocation);
                allocation
            }
        };
        encoder.batch.hold(&allocation);
        Ok(allocation.region())
    }
}
