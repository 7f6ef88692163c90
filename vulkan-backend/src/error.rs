//! Vulkan's errors, sorted by what a caller can do about them.

use ash::vk;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the Vulkan loader (libvulkan.so.1) was not found")]
    NoLoader,
    #[error("the Vulkan loader found no driver")]
    NoDriver,
    #[error("out of host memory")]
    OutOfHostMemory,
    #[error("out of device memory")]
    OutOfDeviceMemory,
    #[error("the device was lost")]
    Lost,
    #[error("the Vulkan driver answered {0:?}")]
    Refused(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDriver,
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfHostMemory,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_TOO_MANY_OBJECTS => Self::OutOfDeviceMemory,
            vk::Result::ERROR_DEVICE_LOST => Self::Lost,
            other => Self::Refused(other),
        }
    }
}
