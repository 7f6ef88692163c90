//! Images.
//!
//! An image made over a buffer or another image keeps its texels there. A 1D buffer image is a view of them. A 2D
//! image cannot be, because Vulkan chooses its own pitches, so kernels get a proxy that is copied in and out.

use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys as cl;
use scoria_interface::{ImageProperty, ImageShape};
use scoria_locks::{OnceCell, rank};
use scoria_vulkan::{self as vulkan, Access, Binding, ImageDescription, Shape, TexelView};

use super::context::Context;
use super::format::Texel;
use super::storage::{BackingKind, Storage};
use super::{Creation, Location, Memory, Role};
use crate::base::error::Result;
use crate::base::handle::{Handle, Shared};
use crate::base::layout::{Extent, HostBox, Layout, Origin};
use crate::copy::backing::{Backing, Position};
use crate::copy::copy;
use crate::copy::end::CopyEnd;
use crate::engine::work::Encoder;

const NO_VERSION: u64 = u64::MAX;

pub const SHAPES: [(cl::cl_mem_object_type, ImageShape); 6] = [
    (cl::CL_MEM_OBJECT_IMAGE1D, ImageShape::D1),
    (cl::CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageShape::D1Buffer),
    (cl::CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageShape::D1Array),
    (cl::CL_MEM_OBJECT_IMAGE2D, ImageShape::D2),
    (cl::CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageShape::D2Array),
    (cl::CL_MEM_OBJECT_IMAGE3D, ImageShape::D3),
];

#[derive(Clone, Copy)]
pub struct Geometry {
    pub kind: cl::cl_mem_object_type,
    pub shape: ImageShape,
    pub texel: Texel,
    /// In texels, rows and slices. Layers are slices, in a 1D array too.
    pub size: [u64; 3],
    /// The pitches of the application's memory or the buffer that holds the image. The offset is 0.
    pub pitches: Layout,
}

pub struct Image {
    pub geometry: Geometry,
    /// By slot, for an image over another object.
    views: Box<[OnceCell<rank::ImageView, View>]>,
}

enum View {
    Texels(TexelView),
    /// With the version of the storage that it equals.
    Proxy(vulkan::Image, AtomicU64),
}

impl Geometry {
    pub fn extent(&self) -> Extent {
        Extent([self.size[0] * self.texel.bytes(), self.size[1], self.size[2]])
    }

    pub fn has_slices(&self) -> bool {
        matches!(self.shape, ImageShape::D1Array | ImageShape::D2Array | ImageShape::D3)
    }

    pub fn property(&self, property: ImageProperty) -> u64 {
        match property {
            ImageProperty::Width => self.size[0],
            ImageProperty::Height => self.size[1],
            ImageProperty::Depth if self.shape == ImageShape::D3 => self.size[2],
            ImageProperty::Layers if self.shape != ImageShape::D3 => self.size[2],
            ImageProperty::Depth | ImageProperty::Layers => 1,
            ImageProperty::ChannelOrder => self.texel.format.order.into(),
            ImageProperty::ChannelType => self.texel.format.data_type.into(),
        }
    }

    pub(super) fn texture(&self) -> BackingKind {
        BackingKind::Texture { description: self.description(), texel_bytes: self.texel.bytes() }
    }

    /// With the padding of its last row and slice.
    fn bytes(&self) -> u64 {
        self.pitches.slice * self.size[2]
    }

    fn description(&self) -> ImageDescription {
        let shape = match self.shape {
            ImageShape::D1 | ImageShape::D1Buffer => Shape::D1,
            ImageShape::D1Array => Shape::D1Array,
            ImageShape::D2 => Shape::D2,
            ImageShape::D2Array => Shape::D2Array,
            ImageShape::D3 => Shape::D3,
        };
        let extent = self.size.map(|count| count as u32);
        let texel = &self.texel;
        ImageDescription {
            format: texel.vulkan,
            sampled_format: texel.sampled(),
            swizzle: texel.swizzle,
            shape,
            extent,
        }
    }
}

impl Image {
    pub fn create(
        context: &Handle<Context>,
        geometry: Geometry,
        parent: Option<&Handle<Memory>>,
        creation: Creation,
    ) -> Result<Shared<Memory>> {
        if let Some(parent) = parent {
            let (role, size) = (Self::role(context, geometry), geometry.bytes().min(parent.size));
            let mut image = Memory::child(parent, role, 0..size, creation);
            // SAFETY: the image was checked to fit in its parent, and so in the parent's host memory.
            image.host = image.host.map(|host| unsafe { HostBox::new(geometry.pitches.shifted(host.layout().offset)) });
            return Ok(Handle::new(image));
        }
        let storage = Storage::new(context, geometry.texture(), geometry.extent().volume(), None)?;
        Self::with_storage(context, geometry, storage, creation)
    }

    /// In linear storage, the texels lie at the geometry's pitches.
    pub(super) fn with_storage(
        context: &Handle<Context>,
        geometry: Geometry,
        storage: Storage,
        creation: Creation,
    ) -> Result<Shared<Memory>> {
        let size = if storage.is_texture() { geometry.bytes() } else { storage.size };
        Memory::with_contents(context, Self::role(context, geometry), storage, size, geometry.extent(), creation)
    }

    fn role(context: &Context, geometry: Geometry) -> Role {
        Role::Image(Box::new(Self { geometry, views: context.members.iter().map(|_| OnceCell::default()).collect() }))
    }

    /// Where a position in bytes, rows and slices lies. `memory` is this image's object, here and below.
    pub fn location(&self, memory: &Handle<Memory>, origin: Origin) -> Location {
        if memory.storage.is_texture() {
            Location { memory: memory.share(), position: Position::Texture(origin) }
        } else {
            Location::linear(memory, self.geometry.pitches.at(origin))
        }
    }

    fn view(&self, memory: &Memory, slot: usize) -> Result<&View> {
        let member = &memory.context.members[slot];
        let create = || match memory.storage.backing(slot) {
            Backing::Linear(allocation) if self.geometry.shape == ImageShape::D1Buffer => {
                let region = allocation.region().part(memory.offset, self.geometry.extent().volume());
                // SAFETY: a memory object drops its role, which holds the view, before its storage.
                Ok(View::Texels(unsafe { TexelView::new(member.engine.vulkan, region, self.geometry.texel.vulkan) }?))
            }
            _ => Ok(View::Proxy(vulkan::Image::new(&member.pool, self.geometry.description())?, NO_VERSION.into())),
        };
        self.views[slot].get_or_try_init(create)
    }

    /// Gets the image ready for a kernel. Returns its descriptor, and what the kernel touches through that.
    /// `is_aliased` says that the kernel may also write the storage in another way.
    pub fn bind(
        &self,
        encoder: &mut Encoder,
        memory: &Handle<Memory>,
        writes: bool,
        is_aliased: bool,
    ) -> Result<(Binding, Access)> {
        if let (Backing::Texture { image, .. }, None) = (memory.storage.backing(encoder.slot), &memory.parent) {
            return Ok((image.binding(), image.access(writes)));
        }
        match self.view(memory, encoder.slot)? {
            View::Texels(view) => {
                let address = memory.address(encoder.slot);
                Ok((view.binding(), Access::new(address..address + memory.size, writes)))
            }
            View::Proxy(proxy, synchronised) => {
                let version = memory.storage.version(encoder.engine);
                let afterwards = if is_aliased { NO_VERSION } else { version };
                // A recording runs at other times, so it always copies.
                if encoder.open.is_none() || synchronised.swap(afterwards, Ordering::AcqRel) != version {
                    let location = self.location(memory, [0; 3]);
                    copy(encoder, location.copy_end(encoder.slot), self.whole(proxy), self.geometry.extent())?;
                }
                Ok((proxy.binding(), proxy.access(writes)))
            }
        }
    }

    /// Follows a kernel that wrote the image.
    pub fn write_back(&self, encoder: &mut Encoder, memory: &Handle<Memory>) -> Result<()> {
        let Some(View::Proxy(proxy, _)) = self.views[encoder.slot].get() else { return Ok(()) };
        copy(encoder, self.whole(proxy), self.location(memory, [0; 3]).copy_end(encoder.slot), self.geometry.extent())
    }

    fn whole<'a>(&self, image: &'a vulkan::Image) -> CopyEnd<'a> {
        CopyEnd::Texture { image, origin: [0; 3], texel_bytes: self.geometry.texel.bytes() }
    }
}
