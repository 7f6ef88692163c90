//! Storage that other APIs use too: memory that was imported, and copies of OpenGL's objects.

use std::os::fd::BorrowedFd;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use opencl_sys as cl;
use scoria_interface::ImageShape;
use scoria_vulkan::external::{MemoryHandle, Refusal};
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
    Gl(Box<GlCopy>),
}

pub struct Import {
    pub handle: MemoryHandle,
    /// A bit for each slot whose replica is the imported memory.
    pub slots: u64,
    pub is_acquired: AtomicBool,
}

pub struct GlCopy {
    pub object: gl::Object,
    /// The version of the storage when it last equalled the object.
    pub synchronised: AtomicU64,
}

/// Memory to import, and the slots of the devices that do so.
pub struct Source<'a> {
    pub handle: MemoryHandle,
    pub descriptor: BorrowedFd<'a>,
    pub slots: &'a [usize],
}

impl Outside {
    pub fn is_import(&self) -> bool {
        matches!(self, Self::Import(_))
    }

    pub(super) fn note_write(&self) {
        if self.is_import() {
            IMPORT_WRITES.fetch_add(1, Ordering::AcqRel);
        }
    }

    /// Grows whenever the contents may have changed by way of another object. Until they are acquired, that is always.
    pub(super) fn unseen_writes(&self) -> u64 {
        let Self::Import(import) = self else { return 0 };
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
pub fn copy_of_gl(
    context: &Handle<Context>,
    object: gl::Object,
    geometry: Option<Geometry>,
    flags: cl::cl_mem_flags,
) -> Result<Shared<Memory>> {
    let kind = match geometry {
        Some(geometry) if geometry.shape != ImageShape::D1Buffer => geometry.texture(),
        _ => BackingKind::Linear(Placement::Device),
    };
    let (size, creation) = (object.bytes(), Creation { flags, ..Creation::default() });
    let mut storage = Storage::new(context, kind, size, None)?;
    storage.outside = Outside::Gl(Box::new(GlCopy { object, synchronised: u64::MAX.into() }));
    match geometry {
        Some(geometry) => Image::with_storage(context, geometry, storage, creation),
        None => Memory::with_contents(context, Role::Buffer, storage, size, Extent::line(size), creation),
    }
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
    pub fn gl_copy(&self) -> Option<&GlCopy> {
        match (&self.storage.outside, &self.parent) {
            (Outside::Gl(copy), None) => Some(copy),
            _ => None,
        }
    }
}
