//! What all OpenCL objects share: status codes, reference counts and info queries.

use std::ffi::c_void;
use std::ptr::null_mut;

use bytemuck::Pod;

use super::Code;
use crate::{Error, Result, ensure};

/// Turns a call's status into a result.
pub fn check(call: &'static str, status: i32) -> Result {
    if status == 0 { Ok(()) } else { Err(Error::Call { call, code: Code(status) }) }
}

/// Runs a call that returns a pointer and reports through `errcode_ret`.
pub fn create(call: &'static str, make: impl FnOnce(*mut i32) -> *mut c_void) -> Result<*mut c_void> {
    let mut status = i32::MIN;
    let made = make(&mut status);
    check(call, status)?;
    ensure!(!made.is_null(), "{call} succeeded but returned null");
    Ok(made)
}

/// Runs a `clGet*Info` call, given as its last three arguments: once for the size, and once for the value.
pub fn query<T: Info>(call: &'static str, get: impl Fn(usize, *mut c_void, *mut usize) -> i32) -> Result<T> {
    let mut size = 0;
    check(call, get(0, null_mut(), &mut size))?;
    let mut bytes = vec![0; size];
    if size > 0 {
        check(call, get(size, bytes.as_mut_ptr().cast(), null_mut()))?;
    }
    T::decode(&bytes)
        .ok_or_else(|| Error::Failed(format!("{call}: {size} bytes are no {}", std::any::type_name::<T>())))
}

/// A type that an info query can return. Handles are read as `usize`.
pub trait Info: Sized {
    fn decode(bytes: &[u8]) -> Option<Self>;
}

macro_rules! scalar_info {
    ($($scalar:ty),*) => {$(
        impl Info for $scalar {
            fn decode(bytes: &[u8]) -> Option<Self> {
                bytemuck::try_pod_read_unaligned(bytes).ok()
            }
        }
    )*};
}
scalar_info!(i32, u32, u64, usize);

impl Info for bool {
    fn decode(bytes: &[u8]) -> Option<Self> {
        u32::decode(bytes).map(|value| value != 0)
    }
}

impl Info for String {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let text = std::ffi::CStr::from_bytes_until_nul(bytes).ok()?;
        Some(text.to_string_lossy().into_owned())
    }
}

impl<T: Pod> Info for Vec<T> {
    fn decode(bytes: &[u8]) -> Option<Self> {
        bytes.len().is_multiple_of(size_of::<T>()).then(|| bytemuck::pod_collect_to_vec(bytes))
    }
}

/// Makes an OpenCL call that returns a status, and gives a `Result`. Needs an `unsafe` block around it.
#[macro_export]
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cl::check(stringify!($function), $crate::cl::sys::$function($($argument),*))
    };
}

/// Like [`call!`], for calls that return a pointer; it supplies the final `errcode_ret`.
#[macro_export]
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cl::create(stringify!($function), |status| $crate::cl::sys::$function($($argument,)* status))
    };
}

/// Like [`call!`], for `clGet*Info` calls; it supplies the final three arguments.
#[macro_export]
macro_rules! query {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cl::query(stringify!($function), |size, value, size_out| {
            $crate::cl::sys::$function($($argument,)* size, value, size_out)
        })
    };
}

/// Declares a type that holds a valid handle. Given its retain and release calls, it owns one reference.
macro_rules! object {
    ($(#[$attribute:meta])* $name:ident, $info:ident $(, $retain:ident, $release:ident)?) => {
        $(#[$attribute])*
        #[derive(Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(*mut std::ffi::c_void);

        // SAFETY: OpenCL objects may be used from any thread.
        unsafe impl Send for $name {}

        impl $name {
            /// # Safety
            /// `raw` is a live handle of this type, and the caller gives up its reference to it.
            pub unsafe fn from_raw(raw: *mut std::ffi::c_void) -> Self {
                Self(raw)
            }

            pub fn raw(&self) -> *mut std::ffi::c_void {
                self.0
            }

            pub fn info<T: $crate::cl::Info>(&self, name: u32) -> $crate::Result<T> {
                // SAFETY: the handle is live, and `query!` sizes the buffer.
                unsafe { $crate::query!($info(self.0, name)) }
            }
        }

        // SAFETY: OpenCL calls are thread-safe. The exception, setting one kernel's arguments from several
        // threads, is no use to a test: each thread makes its own kernel.
        unsafe impl Sync for $name {}

        $(
            impl Clone for $name {
                fn clone(&self) -> Self {
                    // SAFETY: the handle is live.
                    unsafe { $crate::call!($retain(self.0)) }.expect("a live object can be retained");
                    Self(self.0)
                }
            }

            impl Drop for $name {
                fn drop(&mut self) {
                    // SAFETY: this value owns one reference.
                    unsafe { $crate::call!($release(self.0)) }.expect("a live object can be released");
                }
            }
        )?
    };
}
pub(super) use object;

/// A slice as OpenCL takes it: null when it is empty.
pub(super) fn pointer_or_null<T>(items: &[T]) -> *const T {
    if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
}

/// A property list with its terminator, or nothing when there are no properties.
pub(super) fn property_list<T: Copy + Default>(properties: &[[T; 2]]) -> Vec<T> {
    let terminator = (!properties.is_empty()).then(T::default);
    properties.iter().flatten().copied().chain(terminator).collect()
}

pub(super) fn c_string(text: &str) -> Result<std::ffi::CString> {
    std::ffi::CString::new(text).map_err(Error::failed)
}
