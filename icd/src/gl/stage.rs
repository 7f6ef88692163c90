//! The buffer of OpenGL through which objects pass, packed, on their way to and from a device.
//!
//! Where OpenGL runs on that device and can import its memory, the buffer is the device's own, and the bytes never
//! leave it. Otherwise the host maps the buffer.

use std::sync::Arc;

use scoria_quirks::Quirks;
use scoria_vulkan::{self as vulkan, Allocation, Region};

use super::calls::*;
use super::import::Import;
use super::object::bound;
use super::thread::Thread;
use super::{FAILED, Object};
use crate::base::error::{Result, ensure};

/// A driver may want more memory than its buffer has bytes, as llvmpipe does.
const SLACK: u64 = 4096;

pub struct Stage {
    thread: Arc<Thread>,
    device: &'static vulkan::Device,
    size: u64,
    buffer: u32,
    shared: Option<(Allocation, Import)>,
}

impl Stage {
    pub(super) fn new(
        thread: &Arc<Thread>,
        device: &'static vulkan::Device,
        size: u64,
        is_alike: bool,
    ) -> Result<Self> {
        // SAFETY: see `Gl`.
        let buffer = thread.run(|gl| Ok(answer(|to| unsafe { (gl.GenBuffers)(1, to) })))?;
        let mut stage = Self { thread: thread.clone(), device, size, buffer, shared: None };
        if is_alike && device.adapter.exports_memory() {
            return stage.share().map(|()| stage).or_else(|error| {
                log::info!("OpenGL cannot use the device's memory: {}", error.reason);
                Self::new(thread, device, size, false)
            });
        }
        log::info!("OpenGL's objects are copied through the host");
        thread.run(move |gl| {
            // SAFETY: there is no data to read.
            let allocate =
                || unsafe { (gl.BufferData)(COPY_WRITE_BUFFER, size as isize, std::ptr::null(), STREAM_READ) };
            bound(gl.BindBuffer, COPY_WRITE_BUFFER, buffer, allocate);
            gl.check(FAILED, "OpenGL could not make a buffer")
        })?;
        Ok(stage)
    }

    fn share(&mut self) -> Result<()> {
        let (allocation, exported) = Allocation::exported(self.device, self.size + SLACK)?;
        let (_, import) = self.shared.insert((allocation, Import::new(&self.thread, exported)?));
        let (calls, memory, buffer, size) = (import.calls, import.name, self.buffer, self.size as isize);
        self.thread.run(move |gl| {
            // SAFETY: the memory has room for the buffer.
            let attach = || unsafe { (calls.BufferStorageMemEXT)(COPY_WRITE_BUFFER, size, memory, 0) };
            bound(gl.BindBuffer, COPY_WRITE_BUFFER, buffer, attach);
            gl.check(FAILED, "no buffer could be made of it")
        })
    }

    pub(super) fn serves(&self, device: &vulkan::Device, size: u64) -> bool {
        std::ptr::eq(self.device, device) && self.size >= size
    }

    /// The stage as the device sees it, if it can.
    pub fn region(&self) -> Option<Region> {
        self.shared.as_ref().map(|(allocation, _)| allocation.region())
    }

    /// Copies objects to their offsets, and waits for that.
    pub fn gather(&self, objects: Vec<(Object, u64)>) -> Result<()> {
        let is_slow = self.shared.is_some() && self.device.adapter.quirks.contains(Quirks::GL_MOVES_PIXELS_SLOWLY);
        self.copy(objects, if is_slow { Object::read_by_detour } else { Object::read })
    }

    /// Copies from the offsets to their objects, and waits for that.
    pub fn scatter(&self, objects: Vec<(Object, u64)>) -> Result<()> {
        self.copy(objects, Object::write)
    }

    fn copy(&self, objects: Vec<(Object, u64)>, copy: fn(&Object, &Gl, u32, u64)) -> Result<()> {
        let buffer = self.buffer;
        self.thread.run(move |gl| {
            objects.iter().for_each(|(object, offset)| copy(object, gl, buffer, *offset));
            gl.finish_copies()
        })
    }

    /// Gives `work` the address at which the host can read the stage's first bytes, or else replace them.
    pub fn with_mapping(&self, size: u64, writes: bool, work: impl FnOnce(u64) -> Result<()>) -> Result<()> {
        let access = if writes { MAP_WRITE_BIT | MAP_INVALIDATE_RANGE_BIT } else { MAP_READ_BIT };
        let (buffer, size) = (self.buffer, size as isize);
        let address = self.thread.run(move |gl| {
            // SAFETY: see `Gl`.
            let map = || unsafe { (gl.MapBufferRange)(COPY_WRITE_BUFFER, 0, size, access) };
            Ok(bound(gl.BindBuffer, COPY_WRITE_BUFFER, buffer, map) as u64)
        })?;
        ensure(address != 0, FAILED, "OpenGL could not map a buffer")?;
        let result = work(address);
        let is_intact = self.thread.run(move |gl| {
            // SAFETY: see `Gl`.
            Ok(bound(gl.BindBuffer, COPY_WRITE_BUFFER, buffer, || unsafe { (gl.UnmapBuffer)(COPY_WRITE_BUFFER) }) != 0)
        })?;
        result.and(ensure(is_intact, FAILED, "OpenGL lost a mapped buffer's contents"))
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let buffer = self.buffer;
        // SAFETY: see `Gl`.
        self.thread.post(move |gl| unsafe { (gl.DeleteBuffers)(1, &buffer) });
    }
}
