//! Contexts.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::Device;
use super::object::{object, pointer_or_null, property_list};
use crate::{Result, create};

object!(Context, clGetContextInfo, clRetainContext, clReleaseContext);

impl Context {
    pub fn new(devices: &[Device]) -> Result<Self> {
        // SAFETY: there are no properties and no user data.
        unsafe { Self::with_properties(devices, &[], null_mut()) }
    }

    /// # Safety
    /// Handles and callbacks among the properties are valid, and `user_data` suits those callbacks for as long as
    /// the context lives.
    pub unsafe fn with_properties(
        devices: &[Device],
        properties: &[[isize; 2]],
        user_data: *mut c_void,
    ) -> Result<Self> {
        let (properties, count) = (property_list(properties), devices.len() as u32);
        // SAFETY: the lists are as long as they claim; the caller answers for the rest.
        unsafe {
            create!(clCreateContext(
                pointer_or_null(&properties),
                count,
                pointer_or_null(devices).cast(),
                None,
                user_data
            ))
        }
        .map(Self)
    }
}
