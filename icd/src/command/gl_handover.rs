//! Acquiring and releasing OpenGL's objects, each in its [`GlWay`].

use std::sync::atomic::Ordering;

use scoria_interface::Usage;
use scoria_vulkan::Region;
use scoria_vulkan::external::{Handover, MemoryHandle, Resource};

use super::Command;
use crate::base::error::Result;
use crate::base::handle::Shared;
use crate::base::layout::{HostBox, Layout};
use crate::copy::end::CopyEnd;
use crate::copy::host::Direction;
use crate::copy::{bulk, copy};
use crate::engine::Engine;
use crate::engine::ticket::Ticket;
use crate::engine::uses::{READS, WRITES};
use crate::engine::work::{Route, Routing};
use crate::gl::{self, Link, Stage};
use crate::memory::Memory;
use crate::memory::outside::{GlShare, GlWay};

/// Of each object in the stage. It suits any texel, and the fastest copies.
const ALIGNMENT: u64 = 256;

pub struct GlHandover {
    pub memories: Vec<Shared<Memory>>,
    pub handover: Handover,
}

/// An object to copy, and its offset in the stage.
type Placed<'a> = (&'a Memory, gl::Object, u64);

/// Changes whenever a command on any device may have changed the contents.
fn version(memory: &Memory) -> u64 {
    memory.context.members.iter().map(|member| memory.storage.version(member.engine)).sum()
}

impl GlHandover {
    fn shares(&self) -> impl Iterator<Item = (&Memory, &GlShare)> {
        self.memories.iter().filter_map(|memory| Some((&***memory, memory.gl_share()?)))
    }

    /// Those to copy. A release leaves out what has not changed.
    fn outdated(&self) -> impl Iterator<Item = (&Memory, &GlShare)> {
        self.shares().filter(|(memory, share)| {
            !matches!(share.way, GlWay::Exported(_))
                && (self.handover == Handover::Acquire || share.synchronised.load(Ordering::Acquire) != version(memory))
        })
    }

    /// Those whose memory OpenGL uses too.
    fn common(&self) -> impl Iterator<Item = (&Memory, MemoryHandle)> {
        self.shares().filter_map(|(memory, share)| match &share.way {
            GlWay::Exported(import) => Some((memory, import.handle)),
            GlWay::Mirrored(_) => Some((memory, MemoryHandle::Opaque)),
            GlWay::Staged => None,
        })
    }

    fn hand_over_common(&self, engine: &'static Engine, slot: usize) -> Result<()> {
        if self.common().next().is_none() {
            return Ok(());
        }
        engine.run_aside(engine.vulkan.free_queue(), |encoder| {
            for (memory, handle) in self.common() {
                encoder.commands.hand_over(memory.storage.backing(slot).resource(), handle, self.handover);
            }
            Ok(())
        })
    }

    /// With the stage in the host's place.
    fn direction(&self) -> Direction {
        if self.handover == Handover::Acquire { Direction::ToDevice } else { Direction::ToHost }
    }

    fn copy_mirrored(&self, link: &Link) -> Result<()> {
        let mirrors = self.outdated().filter_map(|(_, share)| match &share.way {
            GlWay::Mirrored(mirror) => Some(&**mirror),
            _ => None,
        });
        link.reflect(mirrors, self.handover)
    }

    fn copy_staged(&self, link: &Link, engine: &'static Engine, slot: usize) -> Result<()> {
        let (mut placed, mut size) = (Vec::<Placed>::new(), 0);
        for (memory, share) in self.outdated().filter(|(_, share)| matches!(share.way, GlWay::Staged)) {
            placed.push((memory, share.object, size));
            size += memory.storage.size.next_multiple_of(ALIGNMENT);
        }
        if placed.is_empty() {
            return Ok(());
        }
        let (stage, objects) = (link.stage(engine.vulkan, size)?, placed.iter().map(|&(_, object, at)| (object, at)));
        if self.handover == Handover::Acquire {
            stage.gather(objects.clone().collect())?;
        }
        match stage.region() {
            Some(region) => self.copy_on_device(engine, slot, region, &placed)?,
            None => self.copy_by_host(engine, slot, &stage, &placed)?,
        }
        if self.handover == Handover::Release {
            stage.scatter(objects.collect())?;
        }
        link.keep(stage);
        Ok(())
    }

    fn copy_on_device(&self, engine: &'static Engine, slot: usize, stage: Region, placed: &[Placed]) -> Result<()> {
        engine.run_aside(engine.vulkan.free_queue(), |encoder| {
            encoder.commands.hand_over(Resource::Buffer(stage), MemoryHandle::Opaque, Handover::Acquire);
            for &(memory, _, offset) in placed {
                let (position, extent) = memory.storage.whole();
                let staged = CopyEnd::Linear(stage, Layout::packed(offset, extent));
                let (from, to) = self.direction().order(memory.storage.backing(slot).copy_end(position), staged);
                copy(encoder, from, to, extent)?;
            }
            encoder.commands.hand_over(Resource::Buffer(stage), MemoryHandle::Opaque, Handover::Release);
            Ok(())
        })
    }

    fn copy_by_host(&self, engine: &'static Engine, slot: usize, stage: &Stage, placed: &[Placed]) -> Result<()> {
        let size = placed.last().map_or(0, |&(memory, _, offset)| offset + memory.storage.size);
        stage.with_mapping(size, self.handover == Handover::Release, |address| {
            placed.iter().try_for_each(|&(memory, _, offset)| {
                let (position, extent) = memory.storage.whole();
                // SAFETY: the stage has room for each object, and is mapped until this returns.
                let host = unsafe { HostBox::new(Layout::packed(address + offset, extent)) };
                bulk::transfer(engine, memory.storage.backing(slot), position, host, extent, self.direction())
            })
        })
    }
}

impl Command for GlHandover {
    fn name(&self) -> &str {
        if self.handover == Handover::Acquire { "acquire from OpenGL" } else { "release to OpenGL" }
    }

    fn memories(&self, visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {
        let usage = if self.handover == Handover::Acquire { WRITES } else { READS };
        self.memories.iter().for_each(|memory| visit(memory, usage));
    }

    fn route(&self, _: &mut Routing) -> Route {
        if self.outdated().next().is_none() && self.common().next().is_none() { Route::DONE } else { Route::Blocking }
    }

    fn run(&self, engine: &'static Engine, slot: usize) -> Result<()> {
        let Some(link) = self.memories.first().and_then(|memory| memory.context.gl.get()) else { return Ok(()) };
        if self.handover == Handover::Acquire {
            self.copy_mirrored(link)?;
        }
        self.hand_over_common(engine, slot)?;
        if self.handover == Handover::Release {
            self.copy_mirrored(link)?;
        }
        self.copy_staged(link, engine, slot)
    }

    fn issued(&self, _: Ticket) {
        for (memory, share) in self.shares() {
            match &share.way {
                GlWay::Exported(import) => import.note(self.handover),
                _ => share.synchronised.store(version(memory), Ordering::Release),
            }
        }
    }
}
