//! Stencils and other walks over grids of numbers.

use super::{Kernels, neighbour, window};
use crate::Result;
use crate::bench::Bench;
use crate::cl::Range;

pub const KERNELS: Kernels = &[
    ("stencil-2d", stencil_2d),
    ("stencil-3d", stencil_3d),
    ("convolution", convolution),
    ("max-pool", max_pool),
    ("transpose-naive", transpose_naive),
    ("transpose-tiled", transpose_tiled),
    ("life", life),
    ("shortest-paths", shortest_paths),
];

fn stencil_2d(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, global float *out, int side) {
        int x = get_global_id(0), y = get_global_id(1), i = y * side + x;
        if (x > 0 && x < side - 1 && y > 0 && y < side - 1)
            out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
    }";
    let (side, input, out) = (n.isqrt(), b.floats(n)?, b.output::<f32>(n)?);
    b.measure_source(source, [side, side], &[&input, &out, &(side as i32)])?;
    b.check_near(&out, 1e-6, |i| match [i % side, i / side].iter().all(|place| (1..side - 1).contains(place)) {
        true => 0.2 * [i, i - 1, i + 1, i - side, i + side].map(|j| input.real(j)).iter().sum::<f64>(),
        false => 0.0,
    })
}

/// The input has a border of one cell all round.
fn stencil_3d(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, global float *out, int side) {
        int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), row = side + 2, plane = row * row;
        int i = (z + 1) * plane + (y + 1) * row + x + 1;
        out[(z * side + y) * side + x] = in[i - 1] + in[i + 1] + in[i - row] + in[i + row]
                                         + in[i - plane] + in[i + plane] - 6 * in[i];
    }";
    let side = n.isqrt() / 4;
    let (row, plane) = (side + 2, (side + 2) * (side + 2));
    let (input, out) = (b.floats(plane * 18)?, b.output::<f32>(n)?);
    b.measure_source(source, Range::new(&[side, side, 16]).local(&[32, 4, 2]), &[&input, &out, &(side as i32)])?;
    b.check_near(&out, 1e-5, |i| {
        let i = (i / side / side + 1) * plane + (i / side % side + 1) * row + i % side + 1;
        [1, row, plane].iter().map(|step| input.real(i - step) + input.real(i + step) - 2.0 * input.real(i)).sum()
    })
}

fn convolution(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, constant float *weights, global float *out, int side) {
        int x = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++)
                sum += weights[(dy + 2) * 5 + dx + 2]
                     * in[clamp(y + dy, 0, side - 1) * side + clamp(x + dx, 0, side - 1)];
        out[y * side + x] = sum;
    }";
    let (side, input, weights, out) = (n.isqrt(), b.floats(n)?, b.floats(25)?, b.output::<f32>(n)?);
    b.measure_source(source, Range::new(&[side, side]).local(&[16, 16]), &[&input, &weights, &out, &(side as i32)])?;
    b.check_near(&out, 1e-5, |i| {
        window(2).enumerate().map(|(j, (dx, dy))| weights.real(j) * input.real(neighbour(i, side, dx, dy))).sum()
    })
}

fn max_pool(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, global float *out, int side) {
        int x = get_global_id(0), y = get_global_id(1), i = 2 * y * side + 2 * x;
        out[y * (side / 2) + x] = fmax(fmax(in[i], in[i + 1]), fmax(in[i + side], in[i + side + 1]));
    }";
    let (side, input, out) = (n.isqrt(), b.floats(n)?, b.output::<f32>(n / 4)?);
    b.measure_source(source, [side / 2, side / 2], &[&input, &out, &(side as i32)])?;
    b.check(&out, |i| {
        [0, 1, side, side + 1].iter().map(|j| input[2 * i / side * 2 * side + 2 * i % side + j]).fold(0.0, f32::max)
    })
}

fn transpose(b: &Bench, n: usize, source: &str) -> Result {
    let (side, input, out) = (n.isqrt(), b.floats(n)?, b.output::<f32>(n)?);
    b.measure_source(source, Range::new(&[side, side]).local(&[16, 16]), &[&input, &out, &(side as i32)])?;
    b.check(&out, |i| input[i % side * side + i / side])
}

fn transpose_naive(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, global float *out, int side) {
        int x = get_global_id(0), y = get_global_id(1);
        out[x * side + y] = in[y * side + x];
    }";
    transpose(b, n, source)
}

fn transpose_tiled(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, global float *out, int side) {
        local float tile[16][17];
        int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16, top = get_group_id(1) * 16;
        tile[y][x] = in[(top + y) * side + left + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[(left + y) * side + top + x] = tile[x][y];
    }";
    transpose(b, n, source)
}

/// Conway's game, on a torus.
fn life(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const uchar *in, global uchar *out, int side) {
        int x = get_global_id(0), y = get_global_id(1), count = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) count += in[(y + dy + side) % side * side + (x + dx + side) % side];
        out[y * side + x] = count == 3 || (count == 4 && in[y * side + x]);
    }";
    let (side, input, out) = (n.isqrt(), b.input(n, |rng| rng.u8(..2))?, b.output::<u8>(n)?);
    b.measure_source(source, [side, side], &[&input, &out, &(side as i32)])?;
    b.check(&out, |i| {
        let wrapped = |place: usize, step| (place + side).saturating_add_signed(step) % side;
        let count: u8 = window(1).map(|(dx, dy)| input[wrapped(i / side, dy) * side + wrapped(i % side, dx)]).sum();
        u8::from(count == 3 || (count == 4 && input[i] == 1))
    })
}

/// One step of Floyd and Warshall's algorithm.
fn shortest_paths(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const uint *in, global uint *out, uint side, uint via) {
        uint x = get_global_id(0), y = get_global_id(1);
        out[y * side + x] = min(in[y * side + x], in[y * side + via] + in[via * side + x]);
    }";
    let (side, input, out) = (n.isqrt(), b.input(n, |rng| rng.u32(..1000))?, b.output::<u32>(n)?);
    b.measure_source(source, Range::new(&[side, side]).local(&[32, 8]), &[&input, &out, &(side as u32), &5u32])?;
    b.check(&out, |i| input[i].min(input[i / side * side + 5] + input[5 * side + i % side]))
}
