//! A program's variables and constants on a device.

use std::ops::Range;

use opencl_sys as cl;
use scoria_interface::{Segment, SegmentId};
use scoria_vulkan::{Placement, QueueKind, Region, ZeroedPool};

use crate::base::error::{OrFail, Result};
use crate::copy::backing::Backing;
use crate::copy::bulk;
use crate::engine::Engine;

/// A segment in device memory. An empty one has none.
#[derive(Default)]
pub struct Loaded {
    backing: Option<Backing>,
    pub addresses: Range<u64>,
}

impl Loaded {
    pub fn allocate(pool: &ZeroedPool, segment: &Segment) -> Result<Self> {
        if segment.size == 0 {
            return Ok(Self::default());
        }
        let alignment = segment.alignment.max(1);
        let allocation = pool.allocate(Placement::Device, segment.size.next_multiple_of(4) + alignment)?;
        let address = allocation.region().address.next_multiple_of(alignment);
        Ok(Self { backing: Some(Backing::Linear(allocation)), addresses: address..address + segment.size })
    }

    pub fn region(&self) -> Option<Region> {
        let Some(Backing::Linear(allocation)) = &self.backing else { return None };
        let (whole, Range { start, end }) = (allocation.region(), &self.addresses);
        Some(whole.part(start - whole.address, end - start))
    }

    /// Writes the segment's first contents, given the program's variables and constants.
    pub fn fill(&self, engine: &'static Engine, segment: &Segment, variables: &Self, constants: &Self) -> Result<()> {
        let Some(backing @ Backing::Linear(allocation)) = &self.backing else { return Ok(()) };
        let mut bytes = segment.bytes.clone();
        for relocation in &segment.relocations {
            let word = bytes.get_mut(relocation.offset as usize..).and_then(|rest| rest.first_chunk_mut());
            let word = word.or_fail(cl::CL_INVALID_BINARY, "a relocation lies outside its segment")?;
            let target = match relocation.target {
                SegmentId::Variables => variables,
                SegmentId::Constants => constants,
                SegmentId::Tables => self,
            };
            *word = u64::from_le_bytes(*word).wrapping_add(target.addresses.start).to_le_bytes();
        }
        /// A longer run of zeros is written by the device.
        const MOST_HOST_ZEROS: u64 = 64 << 10;
        if segment.size - bytes.len() as u64 <= MOST_HOST_ZEROS {
            bytes.resize(segment.size as usize, 0);
        } else {
            let region = allocation.region();
            engine.run_aside(QueueKind::Compute, |encoder| {
                encoder.commands.fill(region.part(0, region.size / 4 * 4), 0);
                Ok(())
            })?;
        }
        if bytes.is_empty() {
            return Ok(());
        }
        bulk::write(engine, backing, self.addresses.start - backing.address(), &bytes)
    }
}
