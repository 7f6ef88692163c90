//! Which of a device's memory types serves each purpose.

use ash::vk::MemoryPropertyFlags as Memory;
use scoria_quirks::{Kind, Quirks};

use crate::physical::{MAPPABLE, Physical};

const CACHED: Memory = Memory::from_raw(MAPPABLE.as_raw() | Memory::HOST_CACHED.as_raw());

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MemoryTypes {
    /// For buffers. It is mappable if its whole heap is.
    pub device: u32,
    /// For when `device` runs out. It is mappable if memory is unified.
    pub overflow: Option<u32>,
    /// Coherent, and cached if it can be.
    pub host: u32,
    /// Cached but not coherent, where `host` is not cached.
    pub incoherent: Option<u32>,
    /// Whether the host can use `device` as fast as its own memory.
    pub is_unified: bool,
}

impl MemoryTypes {
    /// Vulkan guarantees an answer, for a device that has memory.
    pub fn of(physical: &Physical, kind: Kind, quirks: Quirks) -> Option<Self> {
        let find = |flags| physical.memory_type(u32::MAX, flags);
        let local = find(Memory::DEVICE_LOCAL)?;
        let mappable = [CACHED, MAPPABLE]
            .into_iter()
            .filter_map(|flags| find(flags | Memory::DEVICE_LOCAL))
            .find(|&index| physical.heap_size(index) == physical.heap_size(local));
        let (device, cached) = (mappable.unwrap_or(local), find(CACHED));
        let host = cached.or_else(|| find(MAPPABLE))?;
        let incoherent = match cached {
            Some(_) => None,
            None if physical.models_host_cache => Some(host),
            None => find(Memory::HOST_VISIBLE | Memory::HOST_CACHED),
        };
        let separate =
            Self { device, overflow: (device != local).then_some(local), host, incoherent, is_unified: false };
        Some(match cached {
            _ if kind == Kind::Discrete => separate,
            _ if physical.memory_flags(device).contains(CACHED) => {
                Self { overflow: None, is_unified: true, ..separate }
            }
            Some(cached) if quirks.contains(Quirks::HOST_MEMORY_IS_LOCAL) => {
                Self { device: cached, overflow: mappable, is_unified: true, ..separate }
            }
            _ => separate,
        })
    }

    /// The types that buffers can have, one for each heap.
    pub fn of_buffers(&self, physical: &Physical) -> impl Iterator<Item = u32> {
        let is_elsewhere = |&other: &u32| self.is_unified && physical.heap(other) != physical.heap(self.device);
        std::iter::once(self.device).chain(self.overflow.filter(is_elsewhere))
    }
}
