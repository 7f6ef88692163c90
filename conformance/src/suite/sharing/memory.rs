//! `cl_khr_external_memory`.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};

use super::{ADD, added, ensure_open};
use crate::cl::sys::*;
use crate::cl::{Context, ImageShape, Range};
use crate::peer::linux::DmaBuf;
use crate::peer::vulkan::{Action, Vulkan};
use crate::peer::{INVERT, inverted};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, ensure_eq, ensure_refused, random, require};

const OPAQUE: u32 = CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR;
const DMA_BUF: u32 = CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR;

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "sharing/memory",
        [
            buffers_of_every_route,
            outside_writes_are_seen,
            imports_of_the_same_bytes,
            tiled_images,
            dma_buf_buffer,
            dma_buf_image_with_a_pitch,
            several_devices_use_an_import,
            refusals,
        ]
    );
}

/// The sizes reach snapshots, staging and bulk transfers.
fn buffers_of_every_route(s: &Session) -> Result {
    let (vulkan, kernel, mut rng) = (Vulkan::open(s)?, s.kernel(ADD, "")?, s.rng());
    for count in [3, 1 << 15, 1 << 20] {
        let (mut shared, words) = (vulkan.buffer(count)?, random::bits(&mut rng, count));
        let buffer = s.context.import_buffer(OPAQUE, vulkan.descriptor(&shared)?, 4 * count)?;
        vulkan.write(&mut shared, &words)?;
        s.queue.acquire(&[&buffer])?;
        compare(&s.read(&buffer)?, &words)?;
        s.queue.write(&buffer, 0, &added(&words, 2))?;
        s.queue.run(&kernel, count, &[&buffer, &5u32])?;
        let released = s.queue.after(&[], |q| q.release(&[&buffer]))?;
        released.wait()?;
        ensure_eq!(released.info::<u32>(CL_EVENT_COMMAND_TYPE)?, CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR);
        compare(&vulkan.read(&mut shared)?, &added(&words, 7))?;
    }
    Ok(())
}

/// Neither a snapshot nor the copy of an earlier map may stand for the buffer, with or without an acquire.
fn outside_writes_are_seen(s: &Session) -> Result {
    let vulkan = Vulkan::open(s)?;
    let shared = vulkan.buffer(64)?;
    let buffer = s.context.import_buffer(OPAQUE, vulkan.descriptor(&shared)?, 256)?;
    for round in 0..if s.is_scoria() { 8 } else { 4 } {
        let acquired = if round < 4 { &[&buffer][..] } else { &[] };
        vulkan.run(&shared, Action::Fill(round))?;
        s.queue.acquire(acquired)?;
        compare(&s.read(&buffer)?, &[round; 64])?;
        let mapping = s.queue.map(&buffer, CL_MAP_READ, 0, 256)?;
        compare(bytemuck::cast_slice(mapping.bytes), &[round; 64])?;
        s.queue.unmap(mapping)?;
        s.queue.release(acquired)?;
        s.queue.finish()?;
    }
    Ok(())
}

/// They have different addresses, so nothing but their being imports says that commands on them conflict.
fn imports_of_the_same_bytes(s: &Session) -> Result {
    const COUNT: usize = 4096;
    let (vulkan, kernel) = (Vulkan::open(s)?, s.kernel(ADD, "")?);
    let shared = vulkan.buffer(COUNT)?;
    vulkan.run(&shared, Action::Fill(0))?;
    let import = || s.context.import_buffer(OPAQUE, vulkan.descriptor(&shared)?, 4 * COUNT);
    let (first, second) = (import()?, import()?);
    s.queue.acquire(&[&first, &second])?;
    for round in 1..=20 {
        for (buffer, add) in [(&first, 1u32), (&second, 2), (&first, 3), (&second, 4)] {
            s.queue.run(&kernel, COUNT, &[buffer, &add])?;
        }
        compare(&s.read(&first)?, &[11 * round - 1; COUNT])?;
        s.queue.run(&kernel, COUNT, &[&second, &1u32])?;
        compare(&s.read(&first)?, &[11 * round; COUNT])?;
    }
    s.queue.release(&[&first, &second])?;
    s.queue.finish()
}

fn tiled_images(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    let (vulkan, kernel, mut rng, [width, height]) = (Vulkan::open(s)?, s.kernel(INVERT, "")?, s.rng(), [301, 77]);
    let (mut source, mut target) = (vulkan.image(width, height)?, vulkan.image(width, height)?);
    let description = ImageShape::plane(width, height).description();
    let import = |shared| s.context.import_image(OPAQUE, vulkan.descriptor(shared)?, &description);
    let (from, to) = (import(&source)?, import(&target)?);
    for _ in 0..2 {
        let (pixels, mut read) = (random::bits(&mut rng, width * height), vec![0u32; width * height]);
        vulkan.write(&mut source, &pixels)?;
        s.queue.acquire(&[&from, &to])?;
        s.queue.run(&kernel, Range::new(&[width, height]), &[&from, &to])?;
        s.queue.read_image(&from, [0; 3], [width, height, 1], &mut read)?;
        s.queue.release(&[&from, &to])?;
        s.queue.finish()?;
        compare(&read, &pixels)?;
        compare(&vulkan.read(&mut target)?, &inverted(&pixels))?;
    }
    Ok(())
}

fn dma_buf_buffer(s: &Session) -> Result {
    let words = random::bits(&mut s.rng(), 1000);
    let pages = DmaBuf::new(s, &words)?;
    ensure_refused!(s.context.import_buffer(DMA_BUF, pages.descriptor()?, 1 << 20), CL_INVALID_BUFFER_SIZE);
    let buffer = s.context.import_buffer(DMA_BUF, pages.descriptor()?, 4000)?;
    s.queue.acquire(&[&buffer])?;
    s.queue.run(&s.kernel(ADD, "")?, 500, &[&buffer.sub_buffer(0, 0, 2000)?, &9u32])?;
    s.queue.release(&[&buffer])?;
    s.queue.finish()?;
    compare(&pages.read()?, &[&added(&words[..500], 9), &words[500..]].concat())
}

/// The bytes between rows stay as they are.
fn dma_buf_image_with_a_pitch(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    let (mut rng, [width, pitch, height]) = (s.rng(), [50, 64, 20]);
    let [source, target] = [(); 2].map(|()| random::bits::<u32>(&mut rng, pitch * height));
    let (source_pages, target_pages) = (DmaBuf::new(s, &source)?, DmaBuf::new(s, &target)?);
    let description = cl_image_desc { image_row_pitch: 4 * pitch, ..ImageShape::plane(width, height).description() };
    let import = |pages: &DmaBuf, description| s.context.import_image(DMA_BUF, pages.descriptor()?, description);
    let too_high = cl_image_desc { image_height: 1000, ..description };
    ensure_refused!(import(&source_pages, &too_high), CL_INVALID_IMAGE_SIZE);
    let (from, to) = (import(&source_pages, &description)?, import(&target_pages, &description)?);
    ensure_eq!(from.image_info::<usize>(CL_IMAGE_ROW_PITCH)?, 4 * pitch);
    s.queue.acquire(&[&from, &to])?;
    s.queue.run(&s.kernel(INVERT, "")?, Range::new(&[width, height]), &[&from, &to])?;
    s.queue.release(&[&from, &to])?;
    s.queue.finish()?;
    let expected = (0..source.len()).map(|i| if i % pitch < width { !source[i] } else { target[i] });
    compare(&target_pages.read()?, &Vec::from_iter(expected))
}

fn several_devices_use_an_import(s: &Session) -> Result {
    let other = s.device.platform()?.devices(CL_DEVICE_TYPE_ALL)?.into_iter().find(|&device| device != s.device);
    require(other.is_some() && s.is_scoria(), "two devices of Scoria")?;
    let (vulkan, other) = (Vulkan::open(s)?, other.unwrap_or(s.device));
    let (context, mut shared) = (Context::new(&[other, s.device])?, vulkan.buffer(64)?);
    vulkan.run(&shared, Action::Fill(3))?;
    let number = std::os::fd::IntoRawFd::into_raw_fd(vulkan.descriptor(&shared)?) as u64;
    let properties = [OPAQUE.into(), number, CL_MEM_DEVICE_HANDLE_LIST_KHR, s.device.raw() as u64, 0];
    let (buffer, ours, theirs) =
        (context.buffer_with(&properties, 0, 256)?, context.queue(s.device, 0)?, context.queue(other, 0)?);
    ensure_refused!(theirs.acquire(&[&buffer]), CL_INVALID_COMMAND_QUEUE);
    let acquired = ours.after(&[], |q| q.acquire(&[&buffer]))?;
    let copied = theirs.after(&[&acquired], |q| q.fill(&buffer, &[8u32], 0, 128))?;
    ours.after(&[&copied], |q| q.release(&[&buffer]))?.wait()?;
    compare(&vulkan.read(&mut shared)?, &[[8; 32], [3; 32]].concat())
}

fn refusals(s: &Session) -> Result {
    let vulkan = Vulkan::open(s)?;
    let shared = vulkan.buffer(64)?;
    let (good, wrong) = (vulkan.descriptor(&shared)?, OwnedFd::from(File::open("/dev/null")?));
    let handle = |descriptor: &OwnedFd| [OPAQUE.into(), descriptor.as_raw_fd() as u64];
    let with = |more: &[u64], flags, size| s.context.buffer_with(&[&handle(&good), more].concat(), flags, size);
    ensure_refused!(with(&[], 0, 0), CL_INVALID_BUFFER_SIZE);
    ensure_refused!(with(&[], CL_MEM_ALLOC_HOST_PTR, 256), CL_INVALID_VALUE);
    ensure_refused!(with(&handle(&good), 0, 256), CL_INVALID_PROPERTY);
    ensure_refused!(with(&[CL_MEM_DEVICE_HANDLE_LIST_KHR, s.context.raw() as u64, 0], 0, 256), CL_INVALID_DEVICE);
    let list = [CL_MEM_DEVICE_HANDLE_LIST_KHR, s.device.raw() as u64, 0];
    ensure_refused!(s.context.buffer_with(&list, 0, 256), CL_INVALID_PROPERTY);
    ensure_refused!(s.context.buffer_with(&[OPAQUE.into(), -64i64 as u64], 0, 256), CL_INVALID_VALUE);
    ensure_refused!(s.context.buffer_with(&handle(&wrong), 0, 256), CL_INVALID_VALUE);
    ensure_open(&good)?;
    ensure_open(&wrong)?;

    let buffer = s.context.import_buffer(OPAQUE, good, 256)?;
    ensure_refused!(s.queue.acquire(&[&s.zeros::<u32>(4)?]), CL_INVALID_MEM_OBJECT);
    ensure_refused!(s.queue.release(&[&buffer.sub_buffer(0, 0, 16)?]), CL_INVALID_MEM_OBJECT);
    ensure_refused!(Context::new(&[s.device])?.queue(s.device, 0)?.acquire(&[&buffer]), CL_INVALID_CONTEXT);
    Ok(())
}
