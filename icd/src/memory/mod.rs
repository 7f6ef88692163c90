//! Contexts and their memory objects. This file has buffers, sub-buffers and pipes. Images add their part in
//! [`image`], and shared virtual memory in [`svm`].

pub mod context;
pub mod format;
pub mod host_copies;
pub mod host_memory;
pub mod image;
pub mod maps;
pub mod outside;
pub mod sampler;
pub mod snapshot;
pub mod storage;
pub mod svm;

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use opencl_sys as cl;
use scoria_interface::PIPE_HEADER_BYTES;
use scoria_vulkan::{Allocation, Placement};

use self::context::Context;
use self::image::Image;
use self::storage::{BackingKind, Storage};
use crate::base::error::{Error, Result, ensure};
use crate::base::handle::{Destructors, Handle, Object, Shared};
use crate::base::layout::{Extent, HostBox, Layout};
use crate::base::nesting::Link;
use crate::copy::backing::{Backing, Position};
use crate::copy::bulk;
use crate::copy::end::CopyEnd;
use crate::engine::ticket::Ticket;
use crate::engine::uses::WRITES;

/// Keeps a pointer to the end of one allocation from being taken for the start of the next.
const PAST_THE_END: u64 = 1;

pub enum Role {
    Buffer,
    Image(Box<Image>),
    Pipe {
        packet_bytes: u32,
        capacity: u32,
    },
    /// The application knows it only by address, though a buffer may be made over it.
    Svm(Option<svm::Unified>),
}

/// What the application chose when it made the object.
#[derive(Default)]
pub struct Creation {
    pub flags: cl::cl_mem_flags,
    pub properties: Vec<cl::cl_mem_properties>,
    /// The contents, with `CL_MEM_USE_HOST_PTR` or `CL_MEM_COPY_HOST_PTR`.
    pub host: Option<HostBox>,
    /// `CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT`.
    pub shows_address: bool,
}

// The fields are dropped in this order: the callbacks run when the device has let go, and before the context's.
pub struct Memory {
    pub role: Role,
    pub storage: Arc<Storage>,
    /// Within linear storage.
    pub offset: u64,
    pub size: u64,
    pub flags: cl::cl_mem_flags,
    pub properties: Vec<cl::cl_mem_properties>,
    /// The application's memory that stands for the object, where maps must lead.
    pub host: Option<HostBox>,
    pub shows_address: bool,
    pub destructors: Destructors,
    /// The object whose storage this one shares.
    pub parent: Option<Link<Shared<Memory>>>,
    pub context: Shared<Context>,
}

impl Creation {
    /// The application's memory, if it came with this flag.
    fn host_for(&self, flag: cl::cl_mem_flags) -> Option<HostBox> {
        if self.flags & flag != 0 { self.host } else { None }
    }
}

impl Object for Memory {
    const INVALID: Error = Error::new(cl::CL_INVALID_MEM_OBJECT, "not a memory object");
}

impl Memory {
    /// An object with storage of its own.
    fn root(context: &Handle<Context>, role: Role, storage: Storage, size: u64, creation: Creation) -> Self {
        let host = creation.host_for(cl::CL_MEM_USE_HOST_PTR);
        let Creation { flags, properties, shows_address, .. } = creation;
        Self {
            role,
            storage: Arc::new(storage),
            offset: 0,
            size,
            flags,
            properties,
            host,
            shows_address,
            destructors: Destructors::default(),
            parent: None,
            context: context.share(),
        }
    }

    /// Like [`Self::root`], with the contents that the application gave, a box of this extent, if it gave any.
    pub fn with_contents(
        context: &Handle<Context>,
        role: Role,
        storage: Storage,
        size: u64,
        extent: Extent,
        creation: Creation,
    ) -> Result<Shared<Self>> {
        if let Some(contents) = creation.host_for(cl::CL_MEM_COPY_HOST_PTR) {
            storage.initialise(context, contents, extent)?;
        }
        let memory = Handle::new(Self::root(context, role, storage, size, creation));
        host_memory::hold(&memory, memory.range());
        Ok(memory)
    }

    /// An object over a range of another's storage.
    pub fn child(parent: &Handle<Self>, role: Role, range: Range<u64>, creation: Creation) -> Self {
        Self {
            role,
            storage: parent.storage.clone(),
            offset: parent.offset + range.start,
            size: range.end - range.start,
            flags: creation.flags,
            properties: creation.properties,
            host: parent.host.map(|host| host.at([range.start, 0, 0])),
            shows_address: parent.shows_address || creation.shows_address,
            destructors: Destructors::default(),
            parent: Some(Link::new(parent.share())),
            context: parent.context.clone(),
        }
    }

    pub fn buffer(context: &Handle<Context>, size: u64, creation: Creation) -> Result<Shared<Self>> {
        let used = creation.host_for(cl::CL_MEM_USE_HOST_PTR);
        let address = used.map(|host| host.layout().offset);
        if let Some((svm, offset)) = address.and_then(|address| context.find_svm(address)) {
            ensure(size <= svm.size - offset, cl::CL_INVALID_BUFFER_SIZE, "the SVM allocation is smaller")?;
            return Ok(Handle::new(Self::child(&svm, Role::Buffer, offset..offset + size, creation)));
        }
        let imported = address.and_then(|address| import(context, address, size));
        let room = if creation.shows_address && imported.is_none() { size + PAST_THE_END } else { size };
        let storage =
            Storage::new(context, BackingKind::Linear(Placement::Device), room, imported.map(Backing::Linear))?;
        let buffer = Self::with_contents(context, Role::Buffer, storage, size, Extent::line(size), creation)?;
        if buffer.shows_address {
            context.add_address(buffer.address(0), &buffer);
        }
        Ok(buffer)
    }

    pub fn pipe(context: &Handle<Context>, flags: u64, packet_bytes: u32, capacity: u32) -> Result<Shared<Self>> {
        let size = PIPE_HEADER_BYTES + u64::from(packet_bytes) * u64::from(capacity);
        let storage = Storage::new(context, BackingKind::Linear(Placement::Device), size, None)?;
        let mut header = [0; PIPE_HEADER_BYTES as usize];
        header[..4].copy_from_slice(&capacity.to_le_bytes());
        storage.note_use(0, WRITES, Ticket::DONE);
        bulk::write(context.members[0].engine, storage.backing(0), 0, &header)?;
        let creation = Creation { flags, ..Creation::default() };
        Ok(Handle::new(Self::root(context, Role::Pipe { packet_bytes, capacity }, storage, size, creation)))
    }

    /// The parent, if the application has a handle for it.
    pub fn visible_parent(&self) -> Option<&Shared<Self>> {
        self.parent.as_deref().filter(|parent| !parent.is_svm())
    }

    pub fn image(&self) -> Option<&Image> {
        match &self.role {
            Role::Image(image) => Some(image),
            _ => None,
        }
    }

    /// The range of its storage that it covers.
    pub fn range(&self) -> Range<u64> {
        if self.storage.is_texture() { 0..self.storage.size } else { self.offset..self.offset + self.size }
    }

    /// The device address of the first byte.
    pub fn address(&self, slot: usize) -> u64 {
        self.storage.backing(slot).address() + self.offset
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.parent.is_none() && (self.shows_address || self.is_svm()) {
            self.context.remove_address(self.address(0));
        }
    }
}

/// Has a lone device with unified memory use the application's in place, if it is aligned as kernels may assume.
fn import(context: &Context, address: u64, size: u64) -> Option<Allocation> {
    let member = context.sole_member()?;
    if !member.engine.unified || !address.is_multiple_of(member.device.base_alignment()) {
        return None;
    }
    let start = NonNull::new(address as *mut u8)?;
    // SAFETY: with `CL_MEM_USE_HOST_PTR` the application keeps its memory for as long as the buffer lives.
    unsafe { Allocation::import(member.engine.vulkan, start, size) }
}

/// Where a box starts in a memory object.
#[derive(Clone)]
pub struct Location {
    pub memory: Shared<Memory>,
    pub position: Position,
}

impl Location {
    /// The layout counts from the start of a linear object.
    pub fn linear(memory: &Handle<Memory>, layout: Layout) -> Self {
        Self { memory: memory.share(), position: Position::Linear(layout.shifted(memory.offset)) }
    }

    pub fn backing(&self, slot: usize) -> &Backing {
        self.memory.storage.backing(slot)
    }

    pub fn copy_end(&self, slot: usize) -> CopyEnd<'_> {
        self.backing(slot).copy_end(self.position)
    }

    /// The range of its storage that a box here fills, if it has no gaps.
    pub fn range(&self, extent: Extent) -> Option<Range<u64>> {
        match self.position {
            Position::Linear(layout) if layout.is_packed(extent) => Some(layout.span(extent)),
            _ => None,
        }
    }

    pub fn overlaps(&self, other: &Self, extent: Extent) -> bool {
        Arc::ptr_eq(&self.memory.storage, &other.memory.storage)
            && self.position.overlaps(extent, other.position, extent)
    }
}
