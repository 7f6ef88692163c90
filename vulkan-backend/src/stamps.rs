//! A batch's timestamps.

use ash::vk;

use crate::block::Block;
use crate::{Device, Driver, Error, Region, Result};

/// Room for the timestamps of one batch. It returns to the device when dropped, after the batch has ended.
pub struct Stamps {
    device: &'static Device,
    queries: Option<Queries>,
    pub(crate) count: u32,
}

/// These last as long as the device.
pub(crate) struct Queries {
    pool: vk::QueryPool,
    /// Where the batch copies its results, on lavapipe, which answers a request for them by waiting until it is idle.
    /// Elsewhere the copy costs more than the request.
    copy: Option<Block>,
}

impl Stamps {
    pub const MOST: u32 = 256;

    pub(crate) fn new(device: &'static Device) -> Result<Self> {
        let spare = device.spare_queries.lock().pop();
        let queries = spare.map_or_else(|| Queries::new(device), Ok)?;
        let stamps = Self { device, queries: Some(queries), count: 0 };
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

    /// The device's tick counts. The batch has ended.
    pub fn read(&self) -> Vec<u64> {
        let mut ticks = vec![0; self.count as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the batch wrote this many queries, and the copy has room for them all.
        unsafe {
            match self.copy().and_then(Block::host) {
                Some(copy) => ticks.as_mut_ptr().copy_from_nonoverlapping(copy.as_ptr().cast(), ticks.len()),
                None if self.device.raw.get_query_pool_results(self.pool(), 0, &mut ticks, flags).is_ok() => {}
                None => _ = self.device.lose(),
            }
        }
        ticks
    }
}

impl Drop for Stamps {
    fn drop(&mut self) {
        self.device.spare_queries.lock().extend(self.queries.take());
    }
}

impl Queries {
    fn new(device: &'static Device) -> Result<Self> {
        let copy = matches!(device.adapter.driver, Driver::Lavapipe { .. })
            .then(|| Block::on_host(device, 8 * u64::from(Stamps::MOST)))
            .transpose()?;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(Stamps::MOST);
        // SAFETY: the description is complete.
        Ok(Self { pool: unsafe { device.raw.create_query_pool(&info, None) }?, copy })
    }
}
