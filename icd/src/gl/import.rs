//! A device's memory, as OpenGL imports it.

use std::os::fd::AsFd;
use std::sync::Arc;

use scoria_vulkan::external::{Exported, lend};

use super::FAILED;
use super::calls::*;
use super::thread::Thread;
use crate::base::error::{OrFail, Result};

/// It has its own reference to the memory.
pub struct Import {
    thread: Arc<Thread>,
    pub calls: Importing,
    pub name: u32,
}

/// Of OpenGL's driver and device, if it can import memory.
pub fn importable_uuids(gl: &Gl) -> Option<[[u8; 16]; 2]> {
    let (importing, [mut driver, mut device]) = (gl.importing?, [[0; 16]; 2]);
    // SAFETY: each answer has 16 bytes.
    unsafe {
        (importing.GetUnsignedBytevEXT)(DRIVER_UUID_EXT, driver.as_mut_ptr());
        (importing.GetUnsignedBytei_vEXT)(DEVICE_UUID_EXT, 0, device.as_mut_ptr());
    }
    Some([driver, device])
}

impl Import {
    /// The memory must be of the driver and device that OpenGL runs on.
    pub fn new(thread: &Arc<Thread>, Exported { descriptor, size, is_dedicated }: Exported) -> Result<Self> {
        let calls = thread.gl.importing.or_fail(FAILED, "OpenGL imports no memory")?;
        // SAFETY: see `Gl`.
        let name = thread.run(move |_| Ok(answer(|to| unsafe { (calls.CreateMemoryObjectsEXT)(1, to) })))?;
        let import = Self { thread: thread.clone(), calls, name };
        // SAFETY: the memory is described as it was made.
        thread.run(move |gl| unsafe {
            (calls.MemoryObjectParameterivEXT)(name, DEDICATED_MEMORY_OBJECT_EXT, &is_dedicated.into());
            lend(descriptor.as_fd(), |copy| {
                (calls.ImportMemoryFdEXT)(name, size, HANDLE_TYPE_OPAQUE_FD_EXT, copy);
                gl.check(FAILED, "the import failed")
            })
        })?;
        Ok(import)
    }
}

impl Drop for Import {
    fn drop(&mut self) {
        let (calls, name) = (self.calls, self.name);
        // SAFETY: see `Gl`.
        self.thread.post(move |_| unsafe { (calls.DeleteMemoryObjectsEXT)(1, &name) });
    }
}
