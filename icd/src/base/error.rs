//! An error is the code that the application gets, with the reason that `SCORIA_LOG` shows.

use opencl_sys as cl;
use scoria_vulkan as vulkan;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: cl::cl_int,
    pub reason: &'static str,
}

impl Error {
    pub const FAILED_WAIT: Self =
        Self::new(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event that was waited for has failed");

    pub const fn new(code: cl::cl_int, reason: &'static str) -> Self {
        Self { code, reason }
    }

    /// A command's failure, as a later command reports it. Wrappers repeat a call that lacks memory or resources, which
    /// would then succeed and hide the failure.
    pub fn of_earlier_command(reason: &'static str) -> Self {
        Self { reason, ..Self::FAILED_WAIT }
    }

    /// The same failure, for a call that can have no wait list.
    pub fn without_wait_list(self) -> Self {
        if self.code == Self::FAILED_WAIT.code { Self::new(cl::CL_OUT_OF_RESOURCES, self.reason) } else { self }
    }
}

pub fn fail<T>(code: cl::cl_int, reason: &'static str) -> Result<T> {
    Err(Error::new(code, reason))
}

pub fn ensure(condition: bool, code: cl::cl_int, reason: &'static str) -> Result<()> {
    if condition { Ok(()) } else { fail(code, reason) }
}

pub trait OrFail<T> {
    fn or_fail(self, code: cl::cl_int, reason: &'static str) -> Result<T>;
}

impl<T> OrFail<T> for Option<T> {
    fn or_fail(self, code: cl::cl_int, reason: &'static str) -> Result<T> {
        self.ok_or(Error::new(code, reason))
    }
}

impl From<vulkan::Error> for Error {
    fn from(error: vulkan::Error) -> Self {
        match error {
            vulkan::Error::OutOfHostMemory => Self::new(cl::CL_OUT_OF_HOST_MEMORY, "out of host memory"),
            vulkan::Error::OutOfDeviceMemory => Self::new(cl::CL_MEM_OBJECT_ALLOCATION_FAILURE, "out of device memory"),
            vulkan::Error::Lost => Self::new(cl::CL_OUT_OF_RESOURCES, "the device was lost"),
            other => {
                log::info!("{other}");
                Self::new(cl::CL_OUT_OF_RESOURCES, "the Vulkan driver refused")
            }
        }
    }
}
