//! Async copies, TTL and pipes.

use bytemuck::Pod;

use super::{Bench, Rows};
use crate::cl::Range;
use crate::cl::sys::CL_MEM_READ_WRITE;
use crate::{Result, compare, random, ttl};

const GROUP: usize = 256;

pub fn register(rows: &mut Rows) {
    rows.add("tiles/async-copy-bytes", |b| {
        let data = random::bits(&mut b.rng(), b.size(256 << 20, 1 << 20));
        through_local_memory(b, "uchar", &data, |value: u8| value.wrapping_add(1))
    });
    rows.add("tiles/async-copy-floats", |b| {
        let data = random::floats(&mut b.rng(), b.size(64 << 20, 1 << 18), 0.0..1.0);
        through_local_memory(b, "float", &data, |value| value + 1.0)
    });
    rows.add("tiles/ttl-stencil", stencil);
    rows.add("tiles/ttl-few-groups-buffered", |b| few_groups(b, ""));
    rows.add("tiles/ttl-few-groups-blocking", |b| few_groups(b, "-DBLOCKING"));
    rows.add("tiles/pipe", |b| queue(b, ""));
    rows.add("tiles/pipe-guarded", |b| queue(b, "-DGUARDED"));
    rows.add("tiles/pipe-by-group", |b| queue(b, "-DBY_GROUP"));
}

fn through_local_memory<T: Pod + PartialEq + std::fmt::Debug>(
    b: &Bench,
    name: &str,
    data: &[T],
    add_one: impl Fn(T) -> T,
) -> Result {
    let tile = 4096 / size_of::<T>();
    let kernel = b.kernel(include_str!("tiles.cl"), &format!("-DT={name} -DTILE={tile}"))?;
    let (input, output) = (b.upload(data)?, b.zeros::<T>(data.len())?);
    kernel.set_args(&[&input, &output])?;
    b.measure_kernel(&kernel, Range::groups(data.len() / tile * GROUP, GROUP))?;
    let expected: Vec<T> = data.chunks(tile).flat_map(|tile| tile.iter().rev().map(|&value| add_one(value))).collect();
    compare(&b.read::<T>(&output)?, &expected)
}

/// The stencil among the examples.
fn stencil(b: &Bench) -> Result {
    let (size, groups) = b.size((4096, 2048), (512, 16));
    let kernel = ttl::build(b, include_str!("../../../examples/stencil.cl"), "")?.kernel("blur")?;
    let image: Vec<f32> = random::bits::<u8>(&mut b.rng(), size * size).into_iter().map(f32::from).collect();
    let (input, output) = (b.upload(&image)?, b.zeros::<f32>(image.len())?);
    kernel.set_args(&[&input, &output, &(size as i32), &(size as i32)])?;
    b.measure_kernel(&kernel, Range::new(&[groups * 32, 8]).local(&[32, 8]))?;
    let pixel = |x: usize, y: usize| if x < size && y < size { image[y * size + x] } else { 0.0 };
    let blurred = |(x, y): (usize, usize)| {
        let around = pixel(x, y.wrapping_sub(1)) + pixel(x.wrapping_sub(1), y) + pixel(x + 1, y) + pixel(x, y + 1);
        0.5 * pixel(x, y) + 0.125 * around
    };
    let expected: Vec<f32> = (0..image.len()).map(|i| blurred((i % size, i / size))).collect();
    compare(&b.read::<f32>(&output)?, &expected)
}

/// With so few groups, none runs while another waits for its tile. Double buffering is to hide that wait.
fn few_groups(b: &Bench, options: &str) -> Result {
    // A tile then takes about as long to compute as to fetch.
    const TAPS: usize = 32;
    const TILE_WIDTH: usize = 64;
    let (size, groups) = b.size((4096, 128), (256, 4));
    let kernel = ttl::build(b, include_str!("buffering.cl"), &format!("-DTAPS={TAPS} {options}"))?.kernel("k")?;
    let image: Vec<f32> = random::bits::<u8>(&mut b.rng(), size * size).into_iter().map(f32::from).collect();
    let (input, output) = (b.upload(&image)?, b.zeros::<f32>(image.len())?);
    kernel.set_args(&[&input, &output, &(size as i32)])?;
    b.measure_kernel(&kernel, Range::groups(groups * GROUP, GROUP))?;
    let tap = |i: usize, tap: usize| image[i - i % TILE_WIDTH + (i + tap) % TILE_WIDTH];
    b.check(&output, |i| (0..TAPS).map(|number| tap(i, number)).sum::<f32>() / TAPS as f32)
}

fn queue(b: &Bench, options: &str) -> Result {
    let count: usize = b.size(1 << 22, 1 << 16);
    let (queue, kind) = if b.device.has("__opencl_c_pipes") {
        (b.context.pipe(0, 4, count as u32)?, "-cl-std=CL3.0 -DPIPES")
    } else {
        (b.context.buffer(CL_MEM_READ_WRITE, 4 * count)?, "")
    };
    let program = b.context.build(include_str!("queues.cl"), &format!("{options} {kind} -DCAPACITY={count}u"))?;
    let words: Vec<u32> = (1..=count as u32).collect();
    let (ends, input, output) = (b.zeros::<u32>(64)?, b.upload(&words)?, b.zeros::<u32>(count)?);
    let (put, take, range) = (program.kernel("put")?, program.kernel("take")?, Range::groups(count, GROUP));
    put.set_args(&[&queue, &ends, &input])?;
    take.set_args(&[&queue, &ends, &output])?;
    b.measure_queued(|| b.queue.launch(&put, range).and_then(|()| b.queue.launch(&take, range)))?;
    let mut taken = b.read::<u32>(&output)?;
    taken.sort_unstable();
    compare(&taken, &words)
}
