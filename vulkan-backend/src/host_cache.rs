//! Memory that the host caches, and whose cache the device's writes do not reach.

use std::ptr::NonNull;
use std::sync::atomic::AtomicU8;

use ash::vk;

use crate::{Device, Result};

/// What a model's cache holds at first.
const STALE: u8 = 0xcd;
const ALIGNMENT: usize = 4096;

pub(crate) struct HostCache {
    pub device: &'static Device,
    memory: vk::DeviceMemory,
    mapping: usize,
    size: u64,
    /// For tests: a cache that never gives anything up by itself, so that a missing invalidation always shows.
    model: Option<Box<[AtomicU8]>>,
}

impl HostCache {
    /// All of the memory is mapped.
    pub fn new(device: &'static Device, memory: vk::DeviceMemory, mapping: NonNull<u8>, size: u64) -> Self {
        // It has room to start as aligned as the mapping.
        let new_model = || (0..size + ALIGNMENT as u64).map(|_| AtomicU8::new(STALE)).collect();
        let model = device.adapter.physical.models_host_cache.then(new_model);
        Self { device, memory, mapping: mapping.as_ptr() as usize, size, model }
    }

    /// The first byte, as the host sees it.
    pub fn view(&self) -> NonNull<u8> {
        let in_model = |model: &[AtomicU8]| {
            let start = model.as_ptr() as usize;
            start + self.mapping.wrapping_sub(start) % ALIGNMENT
        };
        NonNull::new(self.model.as_deref().map_or(self.mapping, in_model) as *mut u8).expect("the memory is mapped")
    }

    /// Shows the host what the device has finished writing to a range. The host never writes near it.
    pub fn invalidate(&self, offset: u64, size: u64) -> Result<()> {
        let atom = self.device.adapter.physical.core.limits.non_coherent_atom_size;
        let (start, end) = (offset / atom * atom, (offset + size).next_multiple_of(atom).min(self.size));
        let range = vk::MappedMemoryRange::default().memory(self.memory).offset(start).size(end - start);
        // SAFETY: the range lies within the mapping, in whole atoms.
        unsafe { self.device.raw.invalidate_mapped_memory_ranges(&[range]) }?;
        if self.model.is_some() {
            let (offset, mapping) = (offset as usize, self.mapping as *const u8);
            // SAFETY: the range lies within both.
            unsafe { self.view().as_ptr().add(offset).copy_from_nonoverlapping(mapping.add(offset), size as usize) };
        }
        Ok(())
    }
}
