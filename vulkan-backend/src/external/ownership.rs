//! Passing buffers and images between the device's queues and their other users.

use ash::ext;
use ash::vk::{self, AccessFlags as Memory, PipelineStageFlags as Stages};

use super::MemoryHandle;
use crate::hazards::Stage;
use crate::{Commands, Image, Region};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    Acquire,
    Release,
}

#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Buffer(Region),
    /// Its other users take and leave it in the general layout.
    Image(&'a Image),
}

impl Commands {
    /// For a queue that runs kernels. To the planner, this writes the resource.
    pub fn hand_over(&mut self, resource: Resource, handle: MemoryHandle, handover: Handover) {
        let adapter = self.device.adapter;
        let is_foreign = handle == MemoryHandle::DmaBuf && adapter.physical.has(ext::queue_family_foreign::NAME);
        let outside = if is_foreign { vk::QUEUE_FAMILY_FOREIGN_EXT } else { vk::QUEUE_FAMILY_EXTERNAL };
        let families = |ours| if handover == Handover::Acquire { (outside, ours) } else { (ours, outside) };
        let (earlier, later) = (Memory::MEMORY_WRITE, Memory::MEMORY_READ | Memory::MEMORY_WRITE);
        let (mut buffer, mut image) = (None, None);
        match resource {
            Resource::Buffer(region) => {
                self.admit(Stage::Transfer, &[region.access(true)]);
                // A buffer that several families share belongs to none of them.
                let is_concurrent = adapter.families().len() > 1;
                let (from, to) = families(if is_concurrent { vk::QUEUE_FAMILY_IGNORED } else { adapter.family });
                let barrier = vk::BufferMemoryBarrier::default().src_access_mask(earlier).dst_access_mask(later);
                let barrier = barrier.src_queue_family_index(from).dst_queue_family_index(to);
                buffer = Some(barrier.buffer(region.buffer).size(vk::WHOLE_SIZE));
            }
            Resource::Image(shared) => {
                self.admit(Stage::Transfer, &[shared.access(true)]);
                let (from, to) = families(adapter.family);
                let barrier = vk::ImageMemoryBarrier::default().src_access_mask(earlier).dst_access_mask(later);
                let barrier = barrier.src_queue_family_index(from).dst_queue_family_index(to);
                let barrier = barrier.old_layout(vk::ImageLayout::GENERAL).new_layout(vk::ImageLayout::GENERAL);
                image = Some(barrier.image(shared.raw).subresource_range(Image::WHOLE));
            }
        }
        let (all, flags) = (Stages::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: as for every command.
        unsafe {
            self.device.raw.cmd_pipeline_barrier(self.raw, all, all, flags, &[], buffer.as_slice(), image.as_slice())
        };
    }
}
