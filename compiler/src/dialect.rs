//! Which OpenCL C a source is read as.
//!
//! With no `-cl-std` that is 1.2, but vendors' drivers then take later features too. No one version serves both: 3.0
//! reserves more names, and its generic pointers cannot be passed where private ones are wanted. So each is tried in
//! turn: 1.2, then 3.0 with 1.2's pointers, then all of 3.0.

use scoria_interface::{Capabilities, Standard};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub standard: Standard,
    /// Whether a pointer with no address space is generic. Pipes depend on that.
    pub generic: bool,
    /// Whose `__OPENCL_C_VERSION__` the source sees.
    pub shown: Standard,
    /// Whether this stands in for a version 1.x, whose rule that work-groups are uniform still holds.
    pub is_fallback: bool,
}

/// Words by which a source relies on a macro or an extension that promises more than OpenCL C 1.x declares.
const PROMISES: [&str; 4] = ["__OPENCL_VERSION__", "subgroup", "sub_group", "cl_ext_float_atomics"];

pub fn relies_on_promise(text: &[u8]) -> bool {
    PROMISES.iter().any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
}

impl Dialect {
    /// The dialect that `-cl-std`, or its absence, asks for.
    pub fn asked(standard: Option<Standard>) -> Self {
        let standard = standard.unwrap_or(Standard::C12);
        Self { standard, generic: !is_early(standard), shown: standard, is_fallback: false }
    }

    /// OpenCL C 3.0 in place of an earlier version.
    pub fn fallback(generic: bool, shown: Standard) -> Self {
        Self { standard: Standard::C30, generic, shown, is_fallback: true }
    }

    /// What to try, in order, when the source fails as it was asked for.
    pub fn fallbacks(standard: Option<Standard>, relies_on_promise: bool) -> Vec<Self> {
        let shown = match standard {
            None => Standard::C30,
            Some(standard) if is_early(standard) && relies_on_promise => standard,
            Some(_) => return Vec::new(),
        };
        vec![Self::fallback(false, shown), Self::fallback(true, shown)]
    }

    /// The extension and feature macros. OpenCL C 1.x has no optional features.
    pub fn offered(self, device: &Capabilities) -> impl Iterator<Item = &'static str> {
        let is_visible = move |name: &str| match name {
            "__opencl_c_generic_address_space" | "__opencl_c_pipes" => self.generic,
            _ => !is_early(self.standard) || name.contains("integer_dot_product") || name.contains("kernel_clock"),
        };
        let features = device.features().into_iter().filter(move |(name, _)| is_visible(name));
        device.extensions().into_iter().chain(features).map(|(name, _)| name)
    }

    /// The value that `__OPENCL_C_VERSION__` must be given, where it is not clang's.
    pub fn shown_version(self) -> Option<u32> {
        match self.shown {
            Standard::C31 => Some(310),
            _ if self.shown == self.standard => None,
            Standard::C10 => Some(100),
            Standard::C11 => Some(110),
            _ => Some(120),
        }
    }
}

fn is_early(standard: Standard) -> bool {
    matches!(standard, Standard::C10 | Standard::C11 | Standard::C12)
}
