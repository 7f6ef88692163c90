//! Storage that other APIs use too: memory that was imported, and OpenGL's objects or copies of them.

use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use opencl_sys as cl;
use scoria_interface::ImageShape;
use scoria_vulkan::external::{Handover, MemoryHandle, Refusal};
use scoria_vulkan::{self as vulkan, Allocation, Placement};

use super::context::Context;
use super::image::{Geometry, Image};
use super::storage::{BackingKind, Storage};
use super::{Creation, Memory, Role};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, Shared};
use crate::base::layout::Extent;
use crate::copy::backing::Backing;
use crate::gl;

/// Any two imports may be of the same bytes, so a write to one counts for all.
static IMPORT_WRITES: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub enum Outside {
    #[default]
    None,
    Import(Import),
    Gl(Box<GlShare>),
}

pub struct Import {
    pub handle: MemoryHandle,
    /// A bit for each slot whose replica is the imported memory.
    pub slots: u64,
    is_acquired: AtomicBool,
}

pub struct GlShare {
    pub object: gl::Object,
    pub way: GlWay,
    /// The version of the storage when it last equalled the object.
    pub synchronised: AtomicU64,
}

/// How contents get from an object of OpenGL to the storage, and back.
pub enum GlWay {
    /// They are the same memory.
    Exported(Import),
    /// By one copy, which OpenGL makes.
    Mirrored(Box<gl::Mirror>),
    /// By a copy to a [`gl::Stage`], and one from there.
    Staged,
}

/// Memory to import, and the slots of the devices that do so.
pub struct Source<'a> {
    pub handle: MemoryHandle,
    pub descriptor: BorrowedFd<'a>,
    pub slots: &'a [usize],
}

impl Import {
    pub fn note(&self, handover: Handover) {
        self.is_acquired.store(handover == Handover::Acquire, Ordering::Release);
    }
}

impl Outside {
    fn of_gl(object: gl::Object, way: GlWay) -> Self {
        Self::Gl(Box::new(GlShare { object, way, synchronised: u64::MAX.into() }))
    }

    /// If the memory is another owner's.
    pub fn import(&self) -> Option<&Import> {
        match self {
            Self::Import(import) => Some(import),
            Self::Gl(share) => match &share.way {
                GlWay::Exported(import) => Some(import),
                _ => None,
            },
            Self::None => None,
        }
    }

    pub fn is_import(&self) -> bool {
        self.import().is_some()
    }

    pub(super) fn note_write(&self) {
        if self.is_import() {
            IMPORT_WRITES.fetch_add(1, Ordering::AcqRel);
        }
    }

    /// Grows whenever the contents may have changed by way of another object. Until they are acquired, that is always.
    pub(super) fn unseen_writes(&self) -> u64 {
        let Some(import) = self.import() else { return 0 };
        let step = u64::from(!import.is_acquired.load(Ordering::Acquire));
        IMPORT_WRITES.fetch_add(step, Ordering::AcqRel) + step
    }
}

impl Source<'_> {
    pub fn buffer(&self, context: &Handle<Context>, size: u64, creation: Creation) -> Result<Shared<Memory>> {
        let storage = self.storage(context, BackingKind::Linear(Placement::Device), size)?;
        Memory::with_contents(context, Role::Buffer, storage, size, Extent::line(size), creation)
    }

    /// The texels of a linear image lie at the geometry's pitches. Any other has the device's own tiling.
    pub fn image(
        &self,
        context: &Handle<Context>,
        geometry: Geometry,
        is_linear: bool,
        creation: Creation,
    ) -> Result<Shared<Memory>> {
        let storage = if is_linear {
            self.storage(context, BackingKind::Linear(Placement::Device), geometry.pitches.span(geometry.extent()).end)
        } else {
            self.storage(context, geometry.texture(), geometry.extent().volume())
        };
        Image::with_storage(context, geometry, storage?, creation)
    }

    fn storage(&self, context: &Context, kind: BackingKind, size: u64) -> Result<Storage> {
        let import = |slot: usize| -> Result<Backing, Refusal> {
            let device = context.members[slot].engine.vulkan;
            Ok(match kind {
                BackingKind::Linear(_) => {
                    Backing::Linear(Allocation::from_descriptor(device, self.handle, self.descriptor, size)?)
                }
                BackingKind::Texture { description, texel_bytes } => {
                    let image = Box::new(vulkan::Image::from_descriptor(device, self.descriptor, description)?);
                    Backing::Texture { image, texel_bytes }
                }
            })
        };
        let mut backings = Vec::new();
        for &slot in self.slots {
            backings.push((slot, import(slot).map_err(|refusal| explain(refusal, !backings.is_empty()))?));
        }
        let slots = self.slots.iter().fold(0, |bits, slot| bits | 1 << slot);
        let import = Import { handle: self.handle, slots, is_acquired: false.into() };
        Ok(Storage::imported(context, kind, size, import, backings))
    }
}

fn explain(refusal: Refusal, suits_another_device: bool) -> Error {
    match refusal {
        Refusal::Descriptor if suits_another_device => {
            Error::new(cl::CL_INVALID_DEVICE, "one of the devices cannot import the memory")
        }
        Refusal::Descriptor => Error::new(cl::CL_INVALID_VALUE, "the device does not accept the descriptor"),
        Refusal::TooSmall => Error::new(cl::CL_INVALID_BUFFER_SIZE, "the external memory is too small"),
        Refusal::Format => Error::new(cl::CL_IMAGE_FORMAT_NOT_SUPPORTED, "such an image cannot be imported"),
        Refusal::Failed(error) => error.into(),
    }
}

/// A buffer for an object of OpenGL, or with a geometry an image.
pub fn of_gl(
    context: &Handle<Context>,
    link: &gl::Link,
    object: gl::Object,
    geometry: Option<Geometry>,
    flags: cl::cl_mem_flags,
) -> Result<Shared<Memory>> {
    let kind = match geometry {
        Some(geometry) if geometry.shape != ImageShape::D1Buffer => geometry.texture(),
        _ => BackingKind::Linear(Placement::Device),
    };
    let (size, creation) = (object.bytes(), Creation { flags, ..Creation::default() });
    let storage = match exported_by_gl(context, link, object, kind) {
        Some(storage) => storage,
        None => {
            let (backing, mirror) = mirrored_by_gl(context, link, object, kind).unzip();
            let mut storage = Storage::new(context, kind, size, backing)?;
            storage.outside = Outside::of_gl(object, mirror.map(Box::new).map_or(GlWay::Staged, GlWay::Mirrored));
            storage
        }
    };
    match geometry {
        Some(geometry) => Image::with_storage(context, geometry, storage, creation),
        None => Memory::with_contents(context, Role::Buffer, storage, size, Extent::line(size), creation),
    }
}

fn exported_by_gl(context: &Context, link: &gl::Link, object: gl::Object, kind: BackingKind) -> Option<Storage> {
    let descriptor = link.export(object, context.sole_member()?.engine.vulkan.adapter)?;
    let source = Source { handle: MemoryHandle::DmaBuf, descriptor: descriptor.as_fd(), slots: &[0] };
    let storage = source.storage(context, kind, object.bytes());
    let mut storage = storage.inspect_err(|error| log::info!("OpenGL's buffer is copied: {}", error.reason)).ok()?;
    let Outside::Import(import) = std::mem::take(&mut storage.outside) else { return None };
    storage.outside = Outside::of_gl(object, GlWay::Exported(import));
    Some(storage)
}

fn mirrored_by_gl(
    context: &Context,
    link: &gl::Link,
    object: gl::Object,
    kind: BackingKind,
) -> Option<(Backing, gl::Mirror)> {
    let BackingKind::Texture { description, texel_bytes } = kind else { return None };
    let (image, mirror) = link.mirror(object, context.sole_member()?.engine.vulkan, description)?;
    Some((Backing::Texture { image: Box::new(image), texel_bytes }, mirror))
}

impl Memory {
    /// If this very object was imported.
    pub fn import(&self) -> Option<&Import> {
        match (&self.storage.outside, &self.parent) {
            (Outside::Import(import), None) => Some(import),
            _ => None,
        }
    }

    /// If this very object was made from one of OpenGL's.
    pub fn gl_share(&self) -> Option<&GlShare> {
        match (&self.storage.outside, &self.parent) {
            (Outside::Gl(share), None) => Some(share),
            _ => None,
        }
    }
}
