//! Image processing, on buffers of bytes and on images.

use super::{Kernels, neighbour, window};
use crate::Result;
use crate::bench::Bench;
use crate::bench::transfers::image_of;
use crate::cl::Range;

pub const KERNELS: Kernels = &[
    ("rgb-to-grey", rgb_to_grey),
    ("blend", blend),
    ("sobel", sobel),
    ("median", median),
    ("histogram", histogram),
    ("image-nearest", image_nearest),
    ("image-linear", image_linear),
];

fn rgb_to_grey(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const uchar *rgb, global uchar *grey) {
        int i = get_global_id(0);
        grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
    }";
    let (rgb, grey) = (b.bytes(3 * n)?, b.output::<u8>(n)?);
    b.measure_source(source, n, &[&rgb, &grey])?;
    b.check(&grey, |i| ((0..3).map(|c| [77, 150, 29][c] * u32::from(rgb[3 * i + c])).sum::<u32>() >> 8) as u8)
}

fn blend(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const uchar4 *top, global const uchar4 *bottom, global uchar4 *out) {
        int i = get_global_id(0);
        int4 over = convert_int4(top[i]), under = convert_int4(bottom[i]);
        out[i] = convert_uchar4((over * over.w + under * (255 - over.w)) / 255);
    }";
    let (top, bottom, out) = (b.bytes(4 * n)?, b.bytes(4 * n)?, b.output::<u8>(4 * n)?);
    b.measure_source(source, n, &[&top, &bottom, &out])?;
    b.check(&out, |i| {
        let [over, under, alpha] = [top[i], bottom[i], top[i | 3]].map(u32::from);
        ((over * alpha + under * (255 - alpha)) / 255) as u8
    })
}

const PIXEL: &str = "#define AT(dx, dy) in[clamp(y + (dy), 0, side - 1) * side + clamp(x + (dx), 0, side - 1)]\n";

/// Times a filter of 3 × 3 bytes, which `expected` gets row by row.
fn filter(b: &Bench, n: usize, source: &str, expected: fn(Vec<i32>) -> i32) -> Result {
    let (side, input, out) = (n.isqrt(), b.bytes(n)?, b.output::<u8>(n)?);
    b.measure_source(
        &[PIXEL, source].concat(),
        Range::new(&[side, side]).local(&[32, 8]),
        &[&input, &out, &(side as i32)],
    )?;
    b.check(&out, |i| expected(window(1).map(|(dx, dy)| input[neighbour(i, side, dx, dy)].into()).collect()) as u8)
}

fn sobel(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const uchar *in, global uchar *out, int side) {
        int x = get_global_id(0), y = get_global_id(1);
        int across = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
        int down = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
        out[y * side + x] = min(abs(across) + abs(down), 255u);
    }";
    filter(b, n, source, |p| {
        let (across, down) =
            (p[2] + 2 * p[5] + p[8] - p[0] - 2 * p[3] - p[6], p[6] + 2 * p[7] + p[8] - p[0] - 2 * p[1] - p[2]);
        (across.abs() + down.abs()).min(255)
    })
}

/// An insertion sort in a private array.
fn median(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const uchar *in, global uchar *out, int side) {
        int x = get_global_id(0), y = get_global_id(1);
        uchar sorted[9];
        for (int j = 0; j < 9; j++) {
            uchar value = AT(j % 3 - 1, j / 3 - 1);
            int place = j;
            for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
            sorted[place] = value;
        }
        out[y * side + x] = sorted[4];
    }";
    filter(b, n, source, |mut pixels| *pixels.select_nth_unstable(4).1)
}

/// Each group counts its own 16 KiB.
fn histogram(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const uchar *in, global uint *histograms, int share) {
        local uint bins[256];
        int l = get_local_id(0);
        bins[l] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = l; j < share; j += 256) atomic_inc(&bins[in[get_group_id(0) * share + j]]);
        barrier(CLK_LOCAL_MEM_FENCE);
        histograms[get_global_id(0)] = bins[l];
    }";
    const SHARE: usize = 1 << 14;
    let bins = 4 * n / SHARE * 256;
    let (input, out) = (b.bytes(4 * n)?, b.output::<u32>(bins)?);
    b.measure_source(source, Range::groups(bins, 256), &[&input, &out, &(SHARE as i32)])?;
    b.check(&out, |i| (0..SHARE).filter(|j| input[i / 256 * SHARE + j] == i as u8).count() as u32)
}

/// Times a kernel from one image to another, whose result is the mean over some offsets.
fn resample(b: &Bench, n: usize, source: &str, offsets: &[(isize, isize)]) -> Result {
    let (side, input, out) = (n.isqrt(), b.bytes(4 * n)?, b.output::<u32>(n)?);
    let ((from, region), (to, _)) = (image_of(b, &input.buffer, side)?, image_of(b, &out, side)?);
    b.measure_source(source, [side, side], &[&from, &to])?;
    b.queue.copy_image_to_buffer(&to, [0; 3], region, &out, 0)?;
    let channel = |i: usize, &(dx, dy): &(isize, isize)| usize::from(input[4 * neighbour(i / 4, side, dx, dy) + i % 4]);
    let mean = |i| offsets.iter().map(|offset| channel(i, offset)).sum::<usize>() / offsets.len();
    b.check_by(&out, mean, |&actual: &u8, &expected| expected.abs_diff(actual.into()) <= 2)
}

fn image_nearest(b: &Bench, n: usize) -> Result {
    let source =
        "constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        kernel void k(read_only image2d_t in, write_only image2d_t out) {
            int2 here = (int2)(get_global_id(0), get_global_id(1));
            float4 sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) sum += read_imagef(in, edge, here + (int2)(dx, dy));
            write_imagef(out, here, sum / 9);
        }";
    resample(b, n, source, &window(1).collect::<Vec<_>>())
}

/// Samples at each pixel's corner.
fn image_linear(b: &Bench, n: usize) -> Result {
    let source =
        "constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        kernel void k(read_only image2d_t in, write_only image2d_t out) {
            int2 here = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, here, read_imagef(in, smooth, convert_float2(here) / convert_float2(get_image_dim(out))));
        }";
    resample(b, n, source, &[(-1, -1), (0, -1), (-1, 0), (0, 0)])
}
