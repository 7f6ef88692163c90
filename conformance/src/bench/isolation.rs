//! Processes in which the ICD loader knows only one platform.

use std::ffi::{CStr, c_void};
use std::process::Command;

use tempfile::TempDir;

use crate::cl::Platform;
use crate::{Result, ensure};

pub struct Isolation {
    vendors: TempDir,
}

impl Isolation {
    /// With no platform, a process finds none.
    pub fn new(platform: Option<Platform>) -> Result<Self> {
        let vendors = tempfile::tempdir()?;
        if let Some(platform) = platform {
            std::fs::write(vendors.path().join("only.icd"), library_of(platform)?.to_bytes())?;
        }
        Ok(Self { vendors })
    }

    pub fn apply(&self, command: &mut Command) {
        command.env("OCL_ICD_VENDORS", self.vendors.path()).env_remove("OCL_ICD_FILENAMES");
    }
}

/// The path of the driver that the platform's dispatch table points into.
pub fn library_of(platform: Platform) -> Result<&'static CStr> {
    const GET_PLATFORM_INFO: usize = 1;
    // SAFETY: a handle starts with a pointer to its dispatch table, and the loader keeps drivers loaded.
    unsafe {
        let function = *(*platform.raw().cast::<*const *const c_void>()).add(GET_PLATFORM_INFO);
        let mut found: libc::Dl_info = std::mem::zeroed();
        ensure!(libc::dladdr(function, &mut found) != 0, "the platform's functions are in no library");
        Ok(CStr::from_ptr(found.dli_fname))
    }
}
