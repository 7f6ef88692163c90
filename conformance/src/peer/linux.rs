//! Descriptors that need no graphics driver.

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileExt;

use crate::{Result, Session, require};

fn opened(number: RawFd) -> Result<File> {
    if number < 0 {
        return Err(std::io::Error::last_os_error().into());
    }
    // SAFETY: the caller has just been given the descriptor.
    Ok(unsafe { File::from_raw_fd(number) })
}

/// It acts as a sync file does, and the test says when it signals.
pub struct Fence(File);

impl Fence {
    pub fn new() -> Result<Self> {
        // SAFETY: the call has no preconditions.
        opened(unsafe { libc::eventfd(0, libc::EFD_CLOEXEC) }).map(Self)
    }

    pub fn descriptor(&self) -> Result<OwnedFd> {
        Ok(self.0.try_clone()?.into())
    }

    pub fn signal(&self) -> Result {
        Ok((&self.0).write_all(&1u64.to_ne_bytes())?)
    }
}

/// Pages of the host's memory as a dma-buf.
pub struct DmaBuf {
    pages: File,
    buffer: File,
    words: usize,
}

impl DmaBuf {
    /// Skips the test where none can be had. Lavapipe only maps a dma-buf, so there the pages' own descriptor will do.
    pub fn new(s: &Session, contents: &[u32]) -> Result<Self> {
        const UDMABUF_CREATE: libc::Ioctl = 0x4018_7542;
        s.require("cl_khr_external_memory_dma_buf")?;
        let size = size_of_val(contents).next_multiple_of(1 << 16) as u64;
        // SAFETY: the name is a string.
        let pages =
            opened(unsafe { libc::memfd_create(c"pages".as_ptr(), libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING) })?;
        pages.set_len(size)?;
        pages.write_all_at(bytemuck::cast_slice(contents), 0)?;
        let buffer = match File::options().read(true).write(true).open("/dev/udmabuf") {
            // SAFETY: the request is the descriptor and no flags, an offset, and a size.
            Ok(maker) => unsafe {
                libc::fcntl(pages.as_raw_fd(), libc::F_ADD_SEALS, libc::F_SEAL_SHRINK);
                opened(libc::ioctl(maker.as_raw_fd(), UDMABUF_CREATE, &[pages.as_raw_fd() as u64, 0, size]))?
            },
            Err(_) => {
                require(s.device.name().contains("llvmpipe"), "/dev/udmabuf")?;
                pages.try_clone()?
            }
        };
        Ok(Self { pages, buffer, words: contents.len() })
    }

    pub fn descriptor(&self) -> Result<OwnedFd> {
        Ok(self.buffer.try_clone()?.into())
    }

    pub fn read(&self) -> Result<Vec<u32>> {
        let mut words = vec![0; self.words];
        self.pages.read_exact_at(bytemuck::cast_slice_mut(&mut words), 0)?;
        Ok(words)
    }
}
