//! The answers to `clGet*Info`, and the one place where they are copied out.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use opencl_sys as cl;
use scoria_interface::Versioned;
use smallvec::SmallVec;

use super::ffi::{FromC, Out};
use crate::base::error::{Error, Result, ensure};
use crate::base::handle::{Handle, Object};

pub const UNKNOWN_QUERY: Error = Error::new(cl::CL_INVALID_VALUE, "the name is not one of this call's queries");

/// An answer's bytes.
#[derive(Default)]
pub struct Info(SmallVec<[u8; 32]>);

impl Info {
    pub fn bytes(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self(text.as_ref().iter().copied().chain([0]).collect())
    }

    pub fn flag(value: bool) -> Self {
        Self::uint(value.into())
    }

    pub fn int(value: i32) -> Self {
        Self::bytes(&value.to_ne_bytes())
    }

    pub fn uint(value: u32) -> Self {
        Self::bytes(&value.to_ne_bytes())
    }

    pub fn ulong(value: u64) -> Self {
        Self::bytes(&value.to_ne_bytes())
    }

    pub fn size(value: impl Into<u64>) -> Self {
        Self::bytes(&(value.into() as usize).to_ne_bytes())
    }

    pub fn handle<T: Object>(handle: &Handle<T>) -> Self {
        Self::size(handle.raw() as u64)
    }

    pub fn null() -> Self {
        Self::size(0u64)
    }

    /// An array, or a structure without padding.
    pub fn each<T>(items: impl IntoIterator<Item = T>, element: impl Fn(T) -> Self) -> Self {
        Self(items.into_iter().flat_map(|item| element(item).0).collect())
    }

    /// Names, separated by spaces.
    pub fn names(items: &[Versioned]) -> Self {
        Self::text(Vec::from_iter(items.iter().map(|item| item.0)).join(" "))
    }

    /// An array of `cl_name_version`.
    pub fn versions(items: &[Versioned]) -> Self {
        Self::each(items, |&(name, number)| {
            let mut entry = Self::version(number);
            entry.0.extend(name.bytes().chain(std::iter::repeat(0)).take(cl::CL_NAME_VERSION_MAX_NAME_SIZE));
            entry
        })
    }

    pub fn version([major, minor, patch]: [u32; 3]) -> Self {
        Self::uint(cl::make_version(major, minor, patch))
    }
}

/// The room for an answer, and for its size.
pub struct Query<'a> {
    room: Option<&'a mut [MaybeUninit<u8>]>,
    size: Out<'a, usize>,
}

impl FromC for Query<'_> {
    type Raw = (usize, *mut c_void, *mut usize);

    unsafe fn from_c((room, start, size): Self::Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let room =
                (!start.is_null()).then(|| std::slice::from_raw_parts_mut(start.cast(), room.min(isize::MAX as usize)));
            Ok(Self { room, size: Out::from_c(size)? })
        }
    }
}

impl<'a> Query<'a> {
    /// The size of the room, where that is part of the question.
    pub fn room(&self) -> usize {
        self.room.as_ref().map_or(0, |room| room.len())
    }

    pub fn is_wanted(&self) -> bool {
        self.room.is_some() || self.size.is_wanted()
    }

    /// Reports an answer's size. Returns the room for it, if the application gave any.
    pub fn reserve(self, size: usize) -> Result<Option<&'a mut [MaybeUninit<u8>]>> {
        let fits = self.room.as_ref().is_none_or(|room| room.len() >= size);
        ensure(fits, cl::CL_INVALID_VALUE, "param_value_size is too small for the answer")?;
        self.size.set(size);
        Ok(self.room.map(|room| &mut room[..size]))
    }

    pub fn answer(self, Info(bytes): Info) -> Result<()> {
        if let Some(room) = self.reserve(bytes.len())? {
            room.write_copy_of_slice(&bytes);
        }
        Ok(())
    }
}

/// The name of each error that the driver returns.
pub fn error_name(code: cl::cl_int) -> &'static str {
    macro_rules! names {
        ($($name:ident)+) => {
            match code {
                $(cl::$name => stringify!($name),)+
                _ => "an error",
            }
        };
    }
    names! {
        CL_BUILD_PROGRAM_FAILURE CL_COMPILE_PROGRAM_FAILURE CL_DEVICE_NOT_AVAILABLE CL_DEVICE_NOT_FOUND
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST CL_IMAGE_FORMAT_MISMATCH CL_IMAGE_FORMAT_NOT_SUPPORTED
        CL_INCOMPATIBLE_COMMAND_QUEUE_KHR CL_INVALID_ARG_INDEX CL_INVALID_ARG_SIZE CL_INVALID_ARG_VALUE
        CL_INVALID_BINARY CL_INVALID_BUFFER_SIZE CL_INVALID_BUILD_OPTIONS CL_INVALID_COMMAND_BUFFER_KHR
        CL_INVALID_COMMAND_QUEUE CL_INVALID_COMPILER_OPTIONS CL_INVALID_CONTEXT CL_INVALID_DEVICE
        CL_INVALID_DEVICE_TYPE CL_INVALID_EVENT CL_INVALID_EVENT_WAIT_LIST CL_INVALID_GLOBAL_OFFSET
        CL_INVALID_GLOBAL_WORK_SIZE CL_INVALID_HOST_PTR CL_INVALID_IMAGE_DESCRIPTOR
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR CL_INVALID_IMAGE_SIZE CL_INVALID_KERNEL CL_INVALID_KERNEL_ARGS
        CL_INVALID_KERNEL_DEFINITION CL_INVALID_KERNEL_NAME CL_INVALID_LINKER_OPTIONS CL_INVALID_MEM_OBJECT
        CL_INVALID_OPERATION CL_INVALID_PIPE_SIZE CL_INVALID_PLATFORM CL_INVALID_PROGRAM
        CL_INVALID_PROGRAM_EXECUTABLE CL_INVALID_PROPERTY CL_INVALID_QUEUE_PROPERTIES CL_INVALID_SAMPLER
        CL_INVALID_SPEC_ID CL_INVALID_SYNC_POINT_WAIT_LIST_KHR CL_INVALID_VALUE CL_INVALID_WORK_DIMENSION
        CL_INVALID_WORK_GROUP_SIZE CL_INVALID_WORK_ITEM_SIZE CL_KERNEL_ARG_INFO_NOT_AVAILABLE
        CL_LINK_PROGRAM_FAILURE CL_MEM_COPY_OVERLAP CL_MEM_OBJECT_ALLOCATION_FAILURE
        CL_MISALIGNED_SUB_BUFFER_OFFSET CL_OUT_OF_HOST_MEMORY CL_OUT_OF_RESOURCES CL_PROFILING_INFO_NOT_AVAILABLE
        CL_INVALID_GL_OBJECT CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR CL_INVALID_MIP_LEVEL CL_INVALID_SEMAPHORE_KHR
    }
}
