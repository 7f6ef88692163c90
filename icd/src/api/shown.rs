//! How `SCORIA_LOG` shows the arguments of a call that is refused. `#[entry_point]` lists the types that are shown.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::UpperHex;

use opencl_sys as cl;

use super::ffi::{Bytes, FromC, In, Properties, Size, Triple, array};
use crate::base::handle::Handle;
use crate::program::kernel::Kernel;

/// Parameters that hold OpenCL's constants, which its headers give in hexadecimal.
const CONSTANTS: [&str; 6] = ["name", "kind", "flags", "types", "addressing", "filter"];

/// A call's arguments, as text.
#[derive(Default)]
pub struct Arguments(Vec<String>);

impl Arguments {
    /// # Safety
    /// As for [`FromC::from_c`].
    pub unsafe fn add<T: Shown>(&mut self, parameter: &str, raw: T::Raw) {
        // SAFETY: the caller's promise.
        self.push(parameter, unsafe { T::show(raw, CONSTANTS.contains(&parameter)) });
    }

    /// # Safety
    /// `start` is null, or has a size for each dimension.
    pub unsafe fn add_sizes(&mut self, parameter: &str, dimensions: u32, start: *const usize) {
        // SAFETY: the caller's promise.
        let sizes = (1..=3).contains(&dimensions).then(|| unsafe { array(start, dimensions as usize) });
        self.push(parameter, sizes.flatten().map(|sizes| format!("{sizes:?}")));
    }

    fn push(&mut self, parameter: &str, value: Option<String>) {
        self.0.extend(value.map(|value| format!("{parameter} {value}")));
    }

    /// What ends a line of the log.
    pub fn suffix(&self) -> String {
        if self.0.is_empty() { String::new() } else { format!(" ({})", self.0.join(", ")) }
    }
}

pub trait Shown: FromC {
    /// # Safety
    /// As for [`FromC::from_c`].
    unsafe fn show(raw: Self::Raw, is_constant: bool) -> Option<String>;
}

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Shown for $type {
            unsafe fn show(raw: Self::Raw, is_constant: bool) -> Option<String> {
                Some(if is_constant { format!("{raw:#X}") } else { raw.to_string() })
            }
        }
    )+};
}
numbers!(i32, u32, u64, usize, Size);

impl Shown for Bytes<'_> {
    unsafe fn show((_, size): (*const c_void, usize), _: bool) -> Option<String> {
        Some(format!("of {size} bytes"))
    }
}

impl Shown for Triple {
    unsafe fn show(raw: *const usize, _: bool) -> Option<String> {
        // SAFETY: the caller's promise.
        Some(format!("{:?}", unsafe { Self::from_c(raw) }.ok()?.0))
    }
}

impl Shown for Option<&CStr> {
    unsafe fn show(raw: *const c_char, _: bool) -> Option<String> {
        // SAFETY: the caller's promise.
        Some(format!("{:?}", unsafe { Self::from_c(raw) }.ok()??))
    }
}

impl Shown for &Handle<Kernel> {
    unsafe fn show(raw: *mut c_void, _: bool) -> Option<String> {
        // SAFETY: the caller's promise.
        Some(unsafe { Self::from_c(raw) }.ok()?.function().signature.name.clone())
    }
}

impl Shown for In<cl::cl_image_format> {
    unsafe fn show(raw: *const cl::cl_image_format, _: bool) -> Option<String> {
        // SAFETY: the caller's promise.
        let format = unsafe { Self::from_c(raw) }.ok()?.0?;
        Some(format!("[{:#X}, {:#X}]", format.image_channel_order, format.image_channel_data_type))
    }
}

impl<T: Copy + Default + PartialEq + UpperHex> Shown for Properties<T> {
    unsafe fn show(raw: *const T, _: bool) -> Option<String> {
        // SAFETY: the caller's promise.
        let words = unsafe { Self::from_c(raw) }.ok()?.0;
        let pairs = Vec::from_iter(words.chunks_exact(2).map(|pair| format!("{:#X} = {:#X}", pair[0], pair[1])));
        (!pairs.is_empty()).then(|| format!("[{}]", pairs.join(", ")))
    }
}
