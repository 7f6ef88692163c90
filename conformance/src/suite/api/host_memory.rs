//! `CL_MEM_USE_HOST_PTR` memory that the application touches without a map. The specification does not say what
//! happens, but other drivers use the memory in place or copy it late.

use super::{STEP, step, step_kernel};
use crate::cl::sys::*;
use crate::cl::{CommandBuffer, Context, ImageShape, Mem};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, random, require};

const WORDS: usize = 2048;
const WORD: [u32; 2] = [CL_R, CL_UNSIGNED_INT32];

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/host_memory",
        [
            filled_before_any_first_use,
            filled_one_sub_buffer_at_a_time,
            filled_by_an_earlier_read,
            filled_while_the_command_is_held,
            filled_after_recording,
            images_filled_late_and_migrated,
            migrated_to_the_host_and_back,
            migrated_while_mapped,
            on_several_devices,
            read_only_pages,
        ]
    );
}

/// A buffer over zeroed memory that is too poorly aligned for a device to use in place.
struct Backed {
    buffer: Mem,
    memory: Vec<u32>,
}

impl Backed {
    fn new(s: &Session) -> Result<Self> {
        let mut memory = vec![0u32; WORDS + 1];
        // SAFETY: the memory has room, and each test waits for its commands before it drops the buffer and then that.
        let buffer = unsafe { s.context.buffer_over(CL_MEM_USE_HOST_PTR, 4 * WORDS, memory[1..].as_mut_ptr().cast()) }?;
        Ok(Self { buffer, memory })
    }

    fn host(&mut self) -> &mut [u32] {
        &mut self.memory[1..]
    }

    /// Returns the new contents.
    fn fill(&mut self, s: &Session) -> Vec<u32> {
        let words = random::bits(&mut s.rng(), WORDS);
        self.host().copy_from_slice(&words);
        words
    }
}

fn filled_before_any_first_use(s: &Session) -> Result {
    let (kernel, other) = (step_kernel(s)?, s.zeros::<u32>(WORDS)?);
    for usage in ["kernel", "read", "write", "fill", "copy", "map", "migration"] {
        let mut backed = Backed::new(s)?;
        let (mut model, buffer) = (backed.fill(s), &backed.buffer);
        match usage {
            "kernel" => s.queue.run(&kernel, WORDS, &[buffer, &3u32]).map(|()| step(&mut model, 3)),
            "write" => s.queue.write(buffer, 8, &[9u32]).map(|()| model[2] = 9),
            "fill" => s.queue.fill(buffer, &[9u32], 8, 8).map(|()| model[2..4].fill(9)),
            "copy" => s.queue.copy(buffer, 0, &other, 0, 4 * WORDS).and_then(|()| compare(&s.read(&other)?, &model)),
            "map" => s.queue.unmap(s.queue.map(buffer, CL_MAP_READ, 0, 64)?),
            "migration" => s.queue.migrate(&[buffer], 0),
            _ => Ok(()),
        }
        .and_then(|()| compare(&s.read(buffer)?, &model))
        .map_err(|error| error.during(usage))?;
    }
    Ok(())
}

fn filled_one_sub_buffer_at_a_time(s: &Session) -> Result {
    const PART: usize = WORDS / 4;
    let (kernel, mut backed, mut model) = (step_kernel(s)?, Backed::new(s)?, vec![7u32; WORDS]);
    for index in [2u32, 0, 3] {
        let first = index as usize * PART;
        let part = backed.buffer.sub_buffer(0, 4 * first, 4 * PART)?;
        backed.host()[first..][..PART].fill(index + 1);
        s.queue.run(&kernel, PART, &[&part, &5u32])?;
        s.queue.finish()?;
        model[first..][..PART].fill(31 * (index + 1) + 5);
    }
    backed.host()[PART..2 * PART].fill(7);
    compare(&s.read(&backed.buffer)?, &model)
}

fn filled_by_an_earlier_read(s: &Session) -> Result {
    let (kernel, source, mut backed) = (step_kernel(s)?, s.zeros::<u32>(WORDS)?, Backed::new(s)?);
    s.queue.run(&kernel, WORDS, &[&source, &2u32])?;
    // SAFETY: the memory is left alone until the queue has finished.
    unsafe { s.queue.start_read(&source, 0, backed.host()) }?;
    s.queue.run(&kernel, WORDS, &[&backed.buffer, &1u32])?;
    compare(&s.read(&backed.buffer)?, &[63u32; WORDS])
}

fn filled_while_the_command_is_held(s: &Session) -> Result {
    let (kernel, mut backed, gate) = (step_kernel(s)?, Backed::new(s)?, s.context.user_event()?);
    s.queue.after(&[&gate], |q| q.run(&kernel, WORDS, &[&backed.buffer, &1u32]))?;
    let mut model = backed.fill(s);
    gate.set_status(CL_COMPLETE)?;
    step(&mut model, 1);
    compare(&s.read(&backed.buffer)?, &model)
}

fn filled_after_recording(s: &Session) -> Result {
    let (kernel, mut backed, recording) = (step_kernel(s)?, Backed::new(s)?, CommandBuffer::new(s.device, &s.queue)?);
    kernel.set_args(&[&backed.buffer, &1u32])?;
    recording.launch(&kernel, WORDS)?;
    recording.finalize()?;
    let mut model = backed.fill(s);
    for _ in 0..2 {
        recording.enqueue()?;
        step(&mut model, 1);
    }
    compare(&s.read(&backed.buffer)?, &model)
}

/// An image with memory of its own, and one over a buffer. Both have gaps between their rows.
fn images_filled_late_and_migrated(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    let (shape, pitch) = (ImageShape::plane(3, 2), WORDS / 2);
    let source = "kernel void k(read_only image2d_t image, global uint *out) {
        out[get_global_id(0)] = read_imageui(image, (int2)(get_global_id(0) % 3, get_global_id(0) / 3)).x;
    }";
    let (kernel, out) = (s.kernel(source, "")?, s.zeros::<u32>(6)?);
    let choices = if s.device.has("cl_khr_image2d_from_buffer") { &[false, true][..] } else { &[false] };
    for &is_over_buffer in choices {
        let mut backed = Backed::new(s)?;
        let image = if is_over_buffer {
            s.context.image_of_buffer(WORD, shape, &backed.buffer, 4 * pitch)
        } else {
            let description = cl_image_desc { image_row_pitch: 4 * pitch, ..shape.description() };
            // SAFETY: the memory holds two rows at that pitch, and outlives the image and its commands.
            unsafe { s.context.image_over(CL_MEM_USE_HOST_PTR, WORD, &description, backed.host().as_mut_ptr().cast()) }
        }?;
        let mut model = backed.fill(s);
        for turn in 0..2u32 {
            s.queue.run(&kernel, 6, &[&image, &out])?;
            compare(&s.read::<u32>(&out)?, &[&model[..3], &model[pitch..][..3]].concat())?;
            s.queue.fill_image(&image, [turn; 4], [1, 1, 0], [1; 3])?;
            s.queue.migrate(&[&image], CL_MIGRATE_MEM_OBJECT_HOST)?;
            s.queue.finish()?;
            model[pitch + 1] = turn;
            compare(backed.host(), &model)?;
            (backed.host()[2], model[2]) = (77, 77);
        }
    }
    Ok(())
}

/// What the host then writes is seen, with or without a migration back.
fn migrated_to_the_host_and_back(s: &Session) -> Result {
    let (kernel, mut backed) = (step_kernel(s)?, Backed::new(s)?);
    let (mut model, half) = (backed.fill(s), backed.buffer.sub_buffer(0, 2 * WORDS, 2 * WORDS)?);
    for turn in 0..4u32 {
        s.queue.run(&kernel, WORDS, &[&backed.buffer, &turn])?;
        step(&mut model, turn);
        let (moved, first) = if turn < 2 { (&backed.buffer, 0) } else { (&half, WORDS / 2) };
        s.queue.migrate(&[moved], CL_MIGRATE_MEM_OBJECT_HOST)?;
        s.queue.finish()?;
        compare(&backed.memory[1 + first..], &model[first..])?;
        (backed.memory[WORDS], model[WORDS - 1]) = (turn, turn);
        if turn % 2 == 0 {
            s.queue.migrate(&[moved], 0)?;
        }
    }
    compare(&s.read(&backed.buffer)?, &model)
}

fn migrated_while_mapped(s: &Session) -> Result {
    let backed = Backed::new(s)?;
    let mapping = s.queue.map(&backed.buffer, CL_MAP_WRITE, 0, 4 * WORDS)?;
    mapping.bytes.fill(1);
    s.queue.migrate(&[&backed.buffer], CL_MIGRATE_MEM_OBJECT_HOST)?;
    s.queue.unmap(mapping)?;
    compare(&s.read(&backed.buffer)?, &[1u8; 4 * WORDS])
}

/// Each half is filled late and first used by another device, and a third command brings all of it to the host.
fn on_several_devices(s: &Session) -> Result {
    const HALF: usize = WORDS / 2;
    let devices = s.device.platform()?.devices(CL_DEVICE_TYPE_ALL)?;
    require(devices.len() > 1, "several devices")?;
    let (context, mut host) = (Context::new(&devices[..2])?, vec![0u32; WORDS]);
    let kernel = context.build(STEP, "")?.kernel("k")?;
    // SAFETY: `host` has that size, and outlives the buffer and its commands.
    let buffer = unsafe { context.buffer_over(CL_MEM_USE_HOST_PTR, 4 * WORDS, host.as_mut_ptr().cast()) }?;
    let queues = [context.queue(devices[1], 0)?, context.queue(devices[0], 0)?];
    for (index, queue) in queues.iter().enumerate() {
        host[index * HALF..][..HALF].fill(index as u32 + 1);
        queue.run(&kernel, HALF, &[&buffer.sub_buffer(0, 4 * index * HALF, 4 * HALF)?, &5u32])?;
        queue.finish()?;
    }
    queues[0].migrate(&[&buffer], CL_MIGRATE_MEM_OBJECT_HOST)?;
    queues[0].finish()?;
    compare(&host, &[[36; HALF], [67; HALF]].concat())
}

/// Some drivers lose the device if they are asked to use such memory in place.
fn read_only_pages(s: &Session) -> Result {
    #[repr(align(4096))]
    struct Table([u32; WORDS]);
    static TABLE: Table = Table([7; WORDS]);
    let (flags, start) = (CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, TABLE.0.as_ptr().cast_mut().cast());
    // SAFETY: the table lasts, and nothing writes it.
    let table = unsafe { s.context.buffer_over(flags, 4 * WORDS, start) }?;
    let source =
        "kernel void k(global const uint *a, global uint *b) { b[get_global_id(0)] = a[get_global_id(0)] + 1; }";
    let sums = s.zeros::<u32>(WORDS)?;
    s.queue.run(&s.kernel(source, "")?, WORDS, &[&table, &sums])?;
    compare(&s.read::<u32>(&sums)?, &[8; WORDS])
}
