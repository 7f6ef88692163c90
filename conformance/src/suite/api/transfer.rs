//! Reads, writes, copies and fills of buffers.

use super::{step, step_kernel};
use crate::cl::Rect;
use crate::cl::sys::*;
use crate::random::{self, Rng};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, enqueue, ensure_refused};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/transfer",
        [
            any_offset_and_size,
            large_around_a_kernel,
            blocking_write_frees_its_source,
            read_into_a_later_write,
            fill_stops_at_its_end,
            fill_with_every_pattern_size,
            rectangles,
            range_errors,
            overlap_errors,
            rectangle_errors,
        ]
    );
}

fn any_offset_and_size(s: &Session) -> Result {
    const SIZE: usize = 300_001;
    let mut rng = s.rng();
    let mut models: [Vec<u8>; 2] = [random::bits(&mut rng, SIZE), random::bits(&mut rng, SIZE)];
    let buffers = [s.upload(&models[0])?, s.upload(&models[1])?];
    for _ in 0..150 {
        let (scale, side) = (rng.u32(..19), rng.usize(..2));
        let size = rng.usize(1..=1 << scale);
        let [from, to] = [(); 2].map(|()| rng.usize(..=SIZE - size));
        let data = if rng.bool() {
            s.queue.copy(&buffers[1 - side], from, &buffers[side], to, size)?;
            models[1 - side][from..][..size].to_vec()
        } else {
            let data = random::bits(&mut rng, size);
            s.queue.write(&buffers[side], to, &data)?;
            data
        };
        models[side][to..][..size].copy_from_slice(&data);
        compare(&s.queue.read_part(&buffers[side], from, size)?, &models[side][from..][..size])?;
    }
    (0..2).try_for_each(|side| compare(&s.read(&buffers[side])?, &models[side]))
}

/// Large enough to pass through staging memory in many pieces, and not a whole number of them.
fn large_around_a_kernel(s: &Session) -> Result {
    let count = if s.device.is_gpu() { 40_000_003 } else { 5_000_003 };
    let mut model: Vec<u32> = random::bits(&mut s.rng(), count);
    let (buffer, mut seen) = (s.context.buffer(0, 4 * count + 4)?, vec![0u32; count]);
    let kernel = step_kernel(s)?;
    // SAFETY: both vectors are left alone until the queue has finished.
    let enqueued = (|| unsafe {
        s.queue.start_write(&buffer, 4, &model)?;
        s.queue.run(&kernel, crate::cl::Range::groups(count + 1, 4), &[&buffer, &7u32])?;
        s.queue.start_read(&buffer, 4, &mut seen)
    })();
    s.queue.finish().and(enqueued)?;
    step(&mut model, 7);
    compare(&seen, &model)
}

/// A write that queues behind a kernel takes effect in its turn, though its source is reused at once.
fn blocking_write_frees_its_source(s: &Session) -> Result {
    let source =
        "kernel void k(global const uint *in, global uint *sum) { sum[get_global_id(0)] += in[get_global_id(0)]; }";
    let kernel = s.kernel(source, "")?;
    for count in [16, 1 << 18] {
        let (input, sum, mut host) = (s.zeros::<u32>(count)?, s.zeros::<u32>(count)?, vec![0u32; count]);
        for turn in 1..=20 {
            host.fill(turn);
            s.queue.write(&input, 0, &host)?;
            s.queue.run(&kernel, count, &[&input, &sum])?;
        }
        compare(&s.read::<u32>(&sum)?, &vec![210; count])?;
    }
    Ok(())
}

/// In an in-order queue, a write sees the host memory that an earlier read fills, though neither blocks.
fn read_into_a_later_write(s: &Session) -> Result {
    let kernel = step_kernel(s)?;
    for count in [16, 1 << 20] {
        let (from, to, mut host) = (s.zeros::<u32>(count)?, s.zeros::<u32>(count)?, vec![0u32; count]);
        s.queue.run(&kernel, count, &[&from, &9u32])?;
        // SAFETY: only the queue touches `host` until it has finished.
        let enqueued =
            unsafe { s.queue.start_read(&from, 0, &mut host).and_then(|()| s.queue.start_write(&to, 0, &host)) };
        s.queue.finish().and(enqueued)?;
        compare(&s.read::<u32>(&to)?, &vec![9; count])?;
    }
    Ok(())
}

fn fill_stops_at_its_end(s: &Session) -> Result {
    let buffer = s.zeros::<u32>(3)?;
    s.queue.fill(&buffer, &[7u32], 0, 8)?;
    ensure_refused!(s.queue.fill(&buffer, &[7u32], 8, 8), CL_INVALID_VALUE);
    compare(&s.read::<u32>(&buffer)?, &[7, 7, 0])
}

fn fill_with_every_pattern_size(s: &Session) -> Result {
    let mut rng = s.rng();
    let mut model: Vec<u8> = random::bits(&mut rng, 1 << 17);
    let buffer = s.upload(&model)?;
    for size in (0..8).map(|power| 1 << power) {
        for count in [1, 3, 1001] {
            let (pattern, offset): (Vec<u8>, _) = (random::bits(&mut rng, size), size * rng.usize(..20));
            s.queue.fill(&buffer, &pattern, offset, size * count)?;
            model[offset..][..size * count].copy_from_slice(&pattern.repeat(count));
            compare(&s.read(&buffer)?, &model)
                .map_err(|error| error.during(format!("{count} of {size} bytes at {offset}")))?;
        }
    }
    Ok(())
}

fn random_rect(rng: &mut Rng, region: [usize; 3]) -> Rect {
    if rng.u8(..5) == 0 {
        return Rect::default();
    }
    let row_pitch = region[0] + rng.usize(..9);
    Rect { origin: [(); 3].map(|()| rng.usize(..4)), row_pitch, slice_pitch: row_pitch * (region[1] + rng.usize(..3)) }
}

fn copy_rect(source: &[u8], from: Rect, target: &mut [u8], to: Rect, region: [usize; 3]) {
    for row in (0..region[1] * region[2]).map(|row| [0, row % region[1], row / region[1]]) {
        target[to.offset(region, row)..][..region[0]].copy_from_slice(&source[from.offset(region, row)..][..region[0]]);
    }
}

fn rectangles(s: &Session) -> Result {
    const SIZE: usize = 16_000;
    let mut rng = s.rng();
    let [host, mut first, mut second]: [Vec<u8>; 3] = [(); 3].map(|()| random::bits(&mut rng, SIZE));
    let buffers = [s.upload(&first)?, s.upload(&second)?];
    for _ in 0..60 {
        let region = [rng.usize(1..70), rng.usize(1..12), rng.usize(1..5)];
        let [a, b, c, d] = [(); 4].map(|()| random_rect(&mut rng, region));
        let (mut seen, mut expected) = (host.clone(), host.clone());
        s.queue.write_rect(&host, a, &buffers[0], b, region)?;
        s.queue.copy_rect(&buffers[0], b, &buffers[1], c, region)?;
        s.queue.read_rect(&buffers[1], c, &mut seen, d, region)?;
        copy_rect(&host, a, &mut first, b, region);
        copy_rect(&first, b, &mut second, c, region);
        copy_rect(&second, c, &mut expected, d, region);
        compare(&seen, &expected).map_err(|error| error.during(format!("{region:?} through {:?}", [a, b, c, d])))?;
    }
    compare(&s.read(&buffers[0])?, &first).and(compare(&s.read(&buffers[1])?, &second))
}

fn range_errors(s: &Session) -> Result {
    let (buffer, other) = (s.upload(&[7u8; 64])?, s.zeros::<u8>(64)?);
    for offset in [61, 65, usize::MAX - 3] {
        ensure_refused!(s.queue.write(&buffer, offset, &[0u32]), CL_INVALID_VALUE);
        ensure_refused!(s.queue.read_into(&buffer, offset, &mut [0u32]), CL_INVALID_VALUE);
        ensure_refused!(s.queue.copy(&other, offset, &buffer, 0, 4), CL_INVALID_VALUE);
        ensure_refused!(s.queue.copy(&other, 0, &buffer, offset, 4), CL_INVALID_VALUE);
        ensure_refused!(s.queue.fill(&buffer, &[0u8], offset, 4), CL_INVALID_VALUE);
    }
    ensure_refused!(s.queue.fill(&buffer, &[0u8; 3], 0, 6), CL_INVALID_VALUE);
    ensure_refused!(s.queue.fill(&buffer, &[0u32], 2, 8), CL_INVALID_VALUE);
    ensure_refused!(s.queue.fill(&buffer, &[0u32], 0, 6), CL_INVALID_VALUE);
    // SAFETY: a null pointer is refused, not written to.
    let into_null =
        unsafe { enqueue!(s.queue, clEnqueueReadBuffer(buffer.raw(), CL_TRUE, 0, 4, std::ptr::null_mut())) };
    ensure_refused!(into_null, CL_INVALID_VALUE);
    compare(&s.read::<u8>(&buffer)?, &[7; 64])
}

fn overlap_errors(s: &Session) -> Result {
    let buffer = s.zeros::<u8>(8192)?;
    ensure_refused!(s.queue.copy(&buffer, 0, &buffer, 15, 16), CL_MEM_COPY_OVERLAP);
    s.queue.copy(&buffer, 0, &buffer, 16, 16)?;
    let (whole, upper) = (buffer.sub_buffer(0, 0, 8192)?, buffer.sub_buffer(0, 4096, 4096)?);
    ensure_refused!(s.queue.copy(&whole, 4100, &upper, 0, 16), CL_MEM_COPY_OVERLAP);
    let column = |x| Rect { origin: [x, 0, 0], row_pitch: 32, slice_pitch: 0 };
    ensure_refused!(s.queue.copy_rect(&buffer, column(0), &buffer, column(7), [8, 4, 1]), CL_MEM_COPY_OVERLAP);
    // These rows interleave without touching.
    s.queue.copy_rect(&buffer, column(0), &buffer, column(8), [8, 4, 1])
}

fn rectangle_errors(s: &Session) -> Result {
    let (buffer, host) = (s.zeros::<u8>(256)?, [0; 256]);
    let write = |origin, row_pitch, slice_pitch, region| {
        s.queue.write_rect(&host, Rect::default(), &buffer, Rect { origin, row_pitch, slice_pitch }, region)
    };
    ensure_refused!(write([0; 3], 0, 0, [4, 0, 1]), CL_INVALID_VALUE);
    ensure_refused!(write([0; 3], 3, 0, [4, 2, 1]), CL_INVALID_VALUE);
    ensure_refused!(write([0; 3], 8, 8, [4, 2, 2]), CL_INVALID_VALUE);
    ensure_refused!(write([0, 31, 0], 8, 0, [4, 2, 1]), CL_INVALID_VALUE);
    ensure_refused!(write([0, 1 << 61, 0], 8, 0, [4, 2, 1]), CL_INVALID_VALUE);
    // The last row needs no padding after it.
    write([4, 30, 0], 8, 0, [4, 2, 1])
}
