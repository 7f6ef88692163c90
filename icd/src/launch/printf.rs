//! Kernel output. Each launch that may print has a buffer of its own, which the host can reach. The host writes its
//! header and reads that back, so a launch that prints nothing needs no other command.

use std::sync::Arc;

use scoria_interface::PRINTF_HEADER_BYTES;
use scoria_vulkan::{self as vulkan, Allocation, Placement, QueueKind, Region};

use super::Launch;
use crate::base::error::Result;
use crate::base::printer::Printer;
use crate::copy::host;
use crate::engine::Engine;
use crate::engine::work::Encoder;

/// A GPU's copy engine fetches more than this sooner than the host reads it across the bus.
const MOST_BUS_BYTES: usize = 256;

/// Memory that the host can reach.
pub struct Buffer(Arc<Allocation>);

impl Buffer {
    fn new(engine: &Engine, placement: Placement, size: u64) -> Result<Self> {
        let allocation = engine.scratch.allocate(placement, size)?;
        allocation.host().ok_or(vulkan::Error::OutOfHostMemory)?;
        Ok(Self(Arc::new(allocation)))
    }

    pub fn region(&self) -> Region {
        self.0.region()
    }

    fn start(&self) -> *mut u8 {
        self.0.host().expect("the host can reach the buffer").as_ptr()
    }

    /// # Safety
    /// The device has finished with the buffer.
    unsafe fn read(&self, count: usize) -> Vec<u8> {
        // SAFETY: the caller's promise, and the slice lies within the buffer.
        unsafe { std::slice::from_raw_parts(self.start(), count.min(self.region().size as usize)) }.to_vec()
    }

    /// The part that is in use, unless the launch printed nothing.
    ///
    /// # Safety
    /// As for [`Self::read`].
    unsafe fn contents(&self, engine: &'static Engine) -> Option<Vec<u8>> {
        // SAFETY: the caller's promise.
        let header = unsafe { self.read(PRINTF_HEADER_BYTES as usize) };
        if header.starts_with(&[0; 4]) {
            return None;
        }
        let used = scoria_client::printf_used_bytes(&header).min(self.region().size as usize);
        let is_far = used > MOST_BUS_BYTES && !engine.unified && !self.region().is_pinned;
        let fetched = if is_far { self.fetch(engine, used as u64).ok() } else { None };
        // SAFETY: the caller's promise, and a copy has ended too.
        Some(unsafe { fetched.as_ref().unwrap_or(self).read(used) })
    }

    fn fetch(&self, engine: &'static Engine, size: u64) -> Result<Self> {
        let pinned = Self::new(engine, Placement::Host, size)?;
        engine.run_aside(QueueKind::Copy, |encoder| {
            encoder.commands.copy(self.region().part(0, size), pinned.region().part(0, size));
            Ok(())
        })?;
        Ok(pinned)
    }
}

/// An empty buffer for one launch.
pub fn open(encoder: &mut Encoder, printer: &Printer) -> Result<Buffer> {
    let header = scoria_client::printf_header(printer.capacity);
    let size = header.len() as u64 + u64::from(printer.capacity);
    let new = |placement| Buffer::new(encoder.engine, placement, size);
    let buffer = new(Placement::Device).or_else(|_| new(Placement::Host))?;
    // SAFETY: the buffer is new, and longer than its header.
    unsafe { buffer.start().copy_from_nonoverlapping(header.as_ptr(), header.len()) };
    host::publish_writes();
    encoder.batch.hold(&buffer.0);
    encoder.batch.bytes += size;
    encoder.batch.idle_bytes += size;
    Ok(buffer)
}

/// Prints the buffer's contents when the batch has ended.
pub fn close(encoder: &mut Encoder, printer: &Arc<Printer>, buffer: Buffer, launch: &Launch) {
    let (printer, module, index) = (printer.clone(), launch.module.clone(), launch.index);
    encoder.batch.on_delivery(move || {
        // SAFETY: the batch has ended.
        let Some(bytes) = (unsafe { buffer.contents(module.engine) }) else { return };
        let Some(general) = module.functions[index].loaded() else { return };
        let segments = [
            (module.variables.addresses.start, &module.executable.variables),
            (module.constants.addresses.start, &module.executable.constants),
            (general.tables.addresses.start, &general.printed_tables),
        ];
        let printed = scoria_client::render_printf(&bytes, &general.printf_calls, &segments);
        if !printed.complete {
            log::info!("printf output was lost: the buffer holds {} bytes", printer.capacity);
        }
        printer.print(&printed.text);
    });
}
