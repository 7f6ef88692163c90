//! Unified shared memory, from `cl_intel_unified_shared_memory`.

use std::ffi::c_void;

use bytemuck::Pod;

use super::object::{pointer_or_null, property_list};
use super::sys::*;
use super::{Arg, Commands, Context, Device, Info, Kernel, Platform, check, create, query};
use crate::{Result, require};

type Handle = *mut c_void;
type Pointer = *mut c_void;
type Waits = *const Handle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsmKind {
    Host,
    Device,
    Shared,
}

impl UsmKind {
    pub const ALL: [(&str, Self); 3] = [("host", Self::Host), ("device", Self::Device), ("shared", Self::Shared)];

    fn capabilities_query(self) -> u32 {
        match self {
            Self::Host => CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL,
            Self::Device => CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
            Self::Shared => CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
        }
    }
}

#[derive(Clone, Copy)]
struct Functions {
    host: unsafe extern "C" fn(Handle, *const u64, usize, u32, *mut i32) -> Pointer,
    device: unsafe extern "C" fn(Handle, Handle, *const u64, usize, u32, *mut i32) -> Pointer,
    shared: unsafe extern "C" fn(Handle, Handle, *const u64, usize, u32, *mut i32) -> Pointer,
    free: unsafe extern "C" fn(Handle, Pointer) -> i32,
    blocking_free: unsafe extern "C" fn(Handle, Pointer) -> i32,
    info: unsafe extern "C" fn(Handle, Pointer, u32, usize, *mut c_void, *mut usize) -> i32,
    set_argument: unsafe extern "C" fn(Handle, u32, Pointer) -> i32,
    fill: unsafe extern "C" fn(Handle, Pointer, *const u8, usize, usize, u32, Waits, *mut Handle) -> i32,
    copy: unsafe extern "C" fn(Handle, u32, Pointer, Pointer, usize, u32, Waits, *mut Handle) -> i32,
    migrate: unsafe extern "C" fn(Handle, Pointer, usize, u64, u32, Waits, *mut Handle) -> i32,
    advise: unsafe extern "C" fn(Handle, Pointer, usize, u32, u32, Waits, *mut Handle) -> i32,
}

impl Functions {
    fn of(platform: Platform) -> Result<Self> {
        // SAFETY: those are the functions' types.
        unsafe {
            Ok(Self {
                host: platform.function("clHostMemAllocINTEL")?,
                device: platform.function("clDeviceMemAllocINTEL")?,
                shared: platform.function("clSharedMemAllocINTEL")?,
                free: platform.function("clMemFreeINTEL")?,
                blocking_free: platform.function("clMemBlockingFreeINTEL")?,
                info: platform.function("clGetMemAllocInfoINTEL")?,
                set_argument: platform.function("clSetKernelArgMemPointerINTEL")?,
                fill: platform.function("clEnqueueMemFillINTEL")?,
                copy: platform.function("clEnqueueMemcpyINTEL")?,
                migrate: platform.function("clEnqueueMigrateMemINTEL")?,
                advise: platform.function("clEnqueueMemAdviseINTEL")?,
            })
        }
    }
}

/// Makes allocations of one kind.
pub struct UsmHeap {
    functions: Functions,
    context: Context,
    device: Device,
    kind: UsmKind,
}

/// An address, which reaches the platform unchecked.
#[derive(Clone, Copy)]
pub struct UsmPointer<'a> {
    heap: &'a UsmHeap,
    pub address: usize,
}

/// An allocation. Dropping it waits for the commands that use it.
pub struct Usm<'a>(UsmPointer<'a>);

impl UsmHeap {
    /// Skips the test on a device without the kind.
    pub fn new(context: &Context, device: Device, kind: UsmKind) -> Result<Self> {
        require(device.has("cl_intel_unified_shared_memory"), "cl_intel_unified_shared_memory")?;
        require(device.info::<u64>(kind.capabilities_query())? != 0, &format!("{kind:?} allocations"))?;
        Ok(Self { functions: Functions::of(device.platform()?)?, context: context.clone(), device, kind })
    }

    pub fn allocate_with(&self, size: usize, alignment: u32, properties: &[[u64; 2]]) -> Result<Usm<'_>> {
        let list = property_list(properties);
        let (context, device, list) = (self.context.raw(), self.device.raw(), pointer_or_null(&list));
        // SAFETY: the list is null or terminated.
        let address = create("cl*MemAllocINTEL", |status| unsafe {
            match self.kind {
                UsmKind::Host => (self.functions.host)(context, list, size, alignment, status),
                UsmKind::Device => (self.functions.device)(context, device, list, size, alignment, status),
                UsmKind::Shared => (self.functions.shared)(context, device, list, size, alignment, status),
            }
        })?;
        Ok(Usm(self.pointer(address as usize)))
    }

    pub fn allocate(&self, size: usize) -> Result<Usm<'_>> {
        self.allocate_with(size, 0, &[])
    }

    pub fn upload<T: Pod>(&self, queue: &Commands, data: &[T]) -> Result<Usm<'_>> {
        let usm = self.allocate(size_of_val(data))?;
        usm.write(queue, data).map(|()| usm)
    }

    pub fn pointer(&self, address: usize) -> UsmPointer<'_> {
        UsmPointer { heap: self, address }
    }
}

impl UsmPointer<'_> {
    fn raw(self) -> Pointer {
        self.address as _
    }

    pub fn at(self, offset: usize) -> Self {
        Self { address: self.address + offset, ..self }
    }

    pub fn info<T: Info>(self, name: u32) -> Result<T> {
        let UsmHeap { functions, context, .. } = self.heap;
        // SAFETY: `query` sizes the buffer.
        query("clGetMemAllocInfoINTEL", |room, value, size| unsafe {
            (functions.info)(context.raw(), self.raw(), name, room, value, size)
        })
    }

    pub fn free(self, blocking: bool) -> Result {
        let UsmHeap { functions, context, .. } = self.heap;
        let free = if blocking { functions.blocking_free } else { functions.free };
        // SAFETY: the platform checks the address.
        check("clMem*FreeINTEL", unsafe { free(context.raw(), self.raw()) })
    }

    pub fn fill<T: Pod>(self, queue: &Commands, pattern: &[T], size: usize) -> Result {
        let (pattern, (count, waits, event)) = (bytemuck::cast_slice::<_, u8>(pattern), queue.events());
        // SAFETY: the pattern has that size.
        check("clEnqueueMemFillINTEL", unsafe {
            let fill = self.heap.functions.fill;
            fill(queue.raw(), self.raw(), pattern.as_ptr(), pattern.len(), size, count, waits, event)
        })
    }

    /// An address in no allocation is taken for the host's, which must then have the memory until the copy ends.
    pub fn copy_from(self, queue: &Commands, source: UsmPointer, size: usize, blocking: bool) -> Result {
        let (count, waits, event) = queue.events();
        // SAFETY: as above.
        check("clEnqueueMemcpyINTEL", unsafe {
            (self.heap.functions.copy)(
                queue.raw(),
                blocking.into(),
                self.raw(),
                source.raw(),
                size,
                count,
                waits,
                event,
            )
        })
    }

    pub fn write<T: Pod>(self, queue: &Commands, data: &[T]) -> Result {
        self.copy_from(queue, self.heap.pointer(data.as_ptr() as usize), size_of_val(data), true)
    }

    pub fn read_into<T: Pod>(self, queue: &Commands, data: &mut [T]) -> Result {
        self.heap.pointer(data.as_mut_ptr() as usize).copy_from(queue, self, size_of_val(data), true)
    }

    pub fn read<T: Pod>(self, queue: &Commands, count: usize) -> Result<Vec<T>> {
        let mut data = vec![T::zeroed(); count];
        self.read_into(queue, &mut data).map(|()| data)
    }

    pub fn migrate(self, queue: &Commands, size: usize, flags: cl_mem_migration_flags) -> Result {
        let (count, waits, event) = queue.events();
        // SAFETY: only a hint is given.
        check("clEnqueueMigrateMemINTEL", unsafe {
            (self.heap.functions.migrate)(queue.raw(), self.raw(), size, flags, count, waits, event)
        })
    }

    pub fn advise(self, queue: &Commands, size: usize, advice: u32) -> Result {
        let (count, waits, event) = queue.events();
        // SAFETY: only a hint is given.
        check("clEnqueueMemAdviseINTEL", unsafe {
            (self.heap.functions.advise)(queue.raw(), self.raw(), size, advice, count, waits, event)
        })
    }
}

impl Arg for UsmPointer<'_> {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        // SAFETY: any pointer may be set.
        check("clSetKernelArgMemPointerINTEL", unsafe {
            (self.heap.functions.set_argument)(kernel.raw(), index, self.raw())
        })
    }
}

impl Arg for Usm<'_> {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        self.0.set(kernel, index)
    }
}

impl<'a> Usm<'a> {
    /// Leaves the freeing to the caller.
    pub fn leak(self) -> UsmPointer<'a> {
        std::mem::ManuallyDrop::new(self).0
    }
}

impl<'a> std::ops::Deref for Usm<'a> {
    type Target = UsmPointer<'a>;

    fn deref(&self) -> &UsmPointer<'a> {
        &self.0
    }
}

impl Drop for Usm<'_> {
    fn drop(&mut self) {
        self.free(true).expect("a live allocation can be freed");
    }
}
