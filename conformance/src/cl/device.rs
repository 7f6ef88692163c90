//! Platforms and devices.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::object::{c_string, object};
use super::sys::*;
use crate::{Error, Result, call, ensure};

object!(
    #[derive(Clone, Copy)]
    Platform,
    clGetPlatformInfo
);
object!(
    #[derive(Clone, Copy)]
    Device,
    clGetDeviceInfo
);

impl Platform {
    pub fn all() -> Result<Vec<Self>> {
        // SAFETY: `list` passes room for `room` handles.
        let handles = list(|room, handles, count| unsafe { call!(clGetPlatformIDs(room, handles, count)) })?;
        Ok(handles.into_iter().map(Self).collect())
    }

    /// The platform at the index `wanted`, or else the first whose name contains it, in any case.
    pub fn find(wanted: &str) -> Result<Self> {
        let platforms = Self::all()?;
        let found = match wanted.parse::<usize>() {
            Ok(index) => platforms.get(index),
            Err(_) => platforms.iter().find(|p| p.name().to_lowercase().contains(&wanted.to_lowercase())),
        };
        let names = || platforms.iter().map(Self::name).collect::<Vec<_>>();
        found.copied().ok_or_else(|| Error::Failed(format!("no platform {wanted:?} among {:?}", names())))
    }

    pub fn name(&self) -> String {
        self.info(CL_PLATFORM_NAME).unwrap_or_default()
    }

    pub fn devices(&self, kind: cl_device_type) -> Result<Vec<Device>> {
        // SAFETY: `list` passes room for `room` handles.
        let handles =
            list(|room, handles, count| unsafe { call!(clGetDeviceIDs(self.0, kind, room, handles, count)) })?;
        Ok(handles.into_iter().map(Device).collect())
    }

    /// An extension's function.
    ///
    /// # Safety
    /// `F` is the function's pointer type.
    pub unsafe fn function<F>(&self, name: &str) -> Result<F> {
        let text = c_string(name)?;
        // SAFETY: the name is a C string.
        let address = unsafe { clGetExtensionFunctionAddressForPlatform(self.0, text.as_ptr()) };
        ensure!(!address.is_null(), "the platform has no {name}");
        // SAFETY: this function's contract.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}

fn list(get: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result) -> Result<Vec<*mut c_void>> {
    let mut count = 0;
    get(0, null_mut(), &mut count)?;
    let mut handles = vec![null_mut(); count as usize];
    get(count, handles.as_mut_ptr(), null_mut())?;
    Ok(handles)
}

impl Device {
    pub fn name(&self) -> String {
        self.info(CL_DEVICE_NAME).unwrap_or_default()
    }

    pub fn platform(&self) -> Result<Platform> {
        Ok(Platform(self.info::<usize>(CL_DEVICE_PLATFORM)? as *mut c_void))
    }

    pub fn is_gpu(&self) -> bool {
        self.info::<u64>(CL_DEVICE_TYPE).is_ok_and(|kind| kind & CL_DEVICE_TYPE_GPU != 0)
    }

    /// Whether the device lists an extension (`cl_khr_fp64`) or an OpenCL C feature (`__opencl_c_pipes`).
    pub fn has(&self, feature: &str) -> bool {
        /// A `cl_name_version`: four bytes of version, then the name.
        type Entry = [u8; 68];
        let is_it = |entry: &Entry| entry[4..].split(|&byte| byte == 0).next() == Some(feature.as_bytes());
        self.info::<String>(CL_DEVICE_EXTENSIONS).is_ok_and(|list| list.split_whitespace().any(|name| name == feature))
            || self.info::<Vec<Entry>>(CL_DEVICE_OPENCL_C_FEATURES).is_ok_and(|list| list.iter().any(is_it))
    }
}
