//! Mesa's interface for exporting objects, as `GL/mesa_glinterop.h` has it in version 1.
//!
//! Only buffers are exported. Of a texture, Mesa does not tell the order in which it stores the channels, and radeonsi
//! does not tell the tiling.

use std::os::fd::{FromRawFd, OwnedFd};

use super::calls::*;
use super::object::bound;

/// Iris packs buffers up to this size together, and cannot export one without moving it behind the application's back.
const LARGEST_PACKED_BYTES: u64 = 1 << 20;

const ARRAY_BUFFER: u32 = 0x8892;
const BUFFER_MAPPED: u32 = 0x88BC;

#[repr(C)]
#[derive(Default)]
struct Request {
    version: u32,
    target: u32,
    name: u32,
    level: u32,
    /// Zero is for reading and writing.
    access: u32,
    driver_data_size: u32,
    driver_data: usize,
}

#[repr(C)]
#[derive(Default)]
struct Answer {
    version: u32,
    descriptor: i32,
    internal_format: u32,
    offset: isize,
    size: isize,
    view: [u32; 4],
    driver_data_size: u32,
}

type Export = unsafe extern "C" fn(usize, usize, &mut Request, &mut Answer) -> i32;

#[derive(Clone, Copy)]
pub struct Exporter {
    export: Export,
    display: usize,
    context: usize,
}

impl Exporter {
    /// # Safety
    /// `function` is null, or the window system's `GLInteropExportObjectMESA`. The handles are the driver's own.
    pub(super) unsafe fn new(function: *const (), display: usize, context: usize) -> Option<Self> {
        // SAFETY: the caller's promise.
        let export = unsafe { std::mem::transmute::<*const (), Option<Export>>(function) }?;
        Some(Self { export, display, context })
    }
}

/// A dma-buf that starts with a buffer of this size.
pub(super) fn dma_buf(gl: &Gl, buffer: u32, bytes: u64) -> Option<OwnedFd> {
    let Exporter { export, display, context } = gl.exporter.filter(|_| bytes > LARGEST_PACKED_BYTES)?;
    // SAFETY: see `Gl`.
    let ask = || answer(|to| unsafe { (gl.GetBufferParameteri64v)(COPY_READ_BUFFER, BUFFER_MAPPED, to) });
    // Other drivers may move any buffer to export it, and a mapping would stay behind.
    if bound(gl.BindBuffer, COPY_READ_BUFFER, buffer, ask) != 0 {
        return None;
    }
    let mut request = Request { version: 1, target: ARRAY_BUFFER, name: buffer, ..Request::default() };
    // Under another vendor's context the function does nothing, and its status means nothing.
    let mut answer = Answer { version: 1, descriptor: -1, ..Answer::default() };
    // SAFETY: the context is current, and a descriptor in the answer is a new one.
    unsafe {
        let status = export(display, context, &mut request, &mut answer);
        let descriptor = (status == 0 && answer.descriptor >= 0).then(|| OwnedFd::from_raw_fd(answer.descriptor))?;
        // The move is a copy on the device.
        (gl.Finish)();
        (answer.offset == 0).then_some(descriptor)
    }
}
