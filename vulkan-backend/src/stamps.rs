//! A batch's timestamps.

use ash::vk;
use scoria_quirks::Quirks;
use scoria_settings::{Failure, injects};

use crate::block::Block;
use crate::{Device, Error, Region, Result};

/// Room for the timestamps of one batch. It returns to the device when dropped, after the batch has ended.
pub struct Stamps {
    device: &'static Device,
    queries: Option<Queries>,
    pub(crate) count: u32,
    /// How many of them come before all of the batch's commands.
    pub(crate) leading: u32,
}

/// These last as long as the device.
pub(crate) struct Queries {
    pool: vk::QueryPool,
    /// Where the batch copies its results, if asking for them would wait. Elsewhere the copy costs more than asking.
    copy: Option<Block>,
}

impl Stamps {
    pub const MOST: u32 = 256;

    pub(crate) fn new(device: &'static Device) -> Result<Self> {
        if injects(Failure::Allocation) {
            return Err(Error::OutOfDeviceMemory);
        }
        let spare = device.spare_queries.lock().pop();
        let queries = match spare {
            None if device.adapter.features.timestamp_bits > 0 => Some(Queries::new(device)?),
            spare => spare,
        };
        let stamps = Self { device, queries, count: 0, leading: 0 };
        if device.settle() { Ok(stamps) } else { Err(Error::Lost) }
    }

    pub(crate) fn pool(&self) -> vk::QueryPool {
        self.queries.as_ref().map_or(vk::QueryPool::null(), |queries| queries.pool)
    }

    fn copy(&self) -> Option<&Block> {
        self.queries.as_ref()?.copy.as_ref()
    }

    pub(crate) fn copy_target(&self) -> Option<Region> {
        self.copy().map(|copy| copy.region)
    }

    /// What stands for the timestamps of a device that has none, given when the batch started and ended.
    pub fn around(&self, [start, end]: [u64; 2]) -> Vec<u64> {
        (0..self.count).map(|index| if index < self.leading { start } else { end }).collect()
    }

    /// The device's tick counts, which never fall. The batch has ended.
    pub fn read(&self) -> Vec<u64> {
        let mut ticks = vec![0; self.count as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the batch wrote this many queries, and the copy has room for them all.
        unsafe {
            if let Some(copy) = self.copy().and_then(Block::host) {
                ticks.as_mut_ptr().copy_from_nonoverlapping(copy.as_ptr().cast(), ticks.len());
            } else if self.device.raw.get_query_pool_results(self.pool(), 0, &mut ticks, flags).is_err() {
                self.device.lose();
            }
        }
        carry_past_wraps(&mut ticks, self.device.adapter.features.timestamp_bits);
        ticks
    }
}

/// A counter of 36 bits starts again about once an hour.
fn carry_past_wraps(ticks: &mut [u64], bits: u32) {
    let (Some(&first), Some(period)) = (ticks.first(), 1u64.checked_shl(bits)) else { return };
    for tick in ticks {
        let elapsed = tick.wrapping_sub(first) % period;
        // A timestamp may also be a little early.
        *tick = first.saturating_add(if elapsed < period / 2 { elapsed } else { 0 });
    }
}

impl Drop for Stamps {
    fn drop(&mut self) {
        self.device.spare_queries.lock().extend(self.queries.take());
    }
}

impl Queries {
    fn new(device: &'static Device) -> Result<Self> {
        let mut copy = None;
        if device.adapter.quirks.contains(Quirks::IDLES_FOR_TIMESTAMPS) {
            copy = Some(Block::on_host(device, 8 * u64::from(Stamps::MOST))?);
        }
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(Stamps::MOST);
        // SAFETY: the description is complete.
        Ok(Self { pool: unsafe { device.raw.create_query_pool(&info, None) }?, copy })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_counter_that_starts_again_keeps_counting() {
        let mut ticks = [250, 249, 255, 4];
        super::carry_past_wraps(&mut ticks, 8);
        assert_eq!(ticks, [250, 250, 255, 260]);
    }
}
