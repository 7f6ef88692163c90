//! Linear algebra and machine learning.

use std::f64::consts::TAU;

use super::Kernels;
use crate::Result;
use crate::bench::Bench;
use crate::bench::device::Product;
use crate::cl::{Local, Range};

pub const KERNELS: Kernels = &[
    ("triad", triad),
    ("triad-fp64", triad_fp64),
    ("dot-product", dot_product),
    ("matrix-vector", matrix_vector),
    ("naive-gemm", naive_gemm),
    ("sparse-matrix-vector", sparse),
    ("fft", fft),
    ("softmax", softmax),
    ("quantise", quantise),
    ("k-means", k_means),
];

const TRIAD: &str = "kernel void k(global const REAL *x, global const REAL *y, global REAL *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = 3 * x[i] + y[i];
}";

fn triad(b: &Bench, n: usize) -> Result {
    let count = n - 3;
    let (x, y, out) = (b.floats(count)?, b.floats(count)?, b.output::<f32>(count)?);
    b.measure_source(&TRIAD.replace("REAL", "float"), n, &[&x, &y, &out, &(count as i32)])?;
    b.check_near(&out, 1e-6, |i| 3.0 * x.real(i) + y.real(i))
}

fn triad_fp64(b: &Bench, n: usize) -> Result {
    b.require("cl_khr_fp64")?;
    let whole_numbers = || b.input(n, |rng| f64::from(rng.u32(..)));
    let (x, y, out) = (whole_numbers()?, whole_numbers()?, b.output::<f64>(n)?);
    b.measure_source(&TRIAD.replace("REAL", "double"), Range::groups(n, 128), &[&x, &y, &out, &(n as i32)])?;
    b.check(&out, |i| 3.0 * x[i] + y[i])
}

fn dot_product(b: &Bench, n: usize) -> Result {
    let source =
        "kernel void k(global const float *x, global const float *y, global float *sums, local float *partial, int n) {
        int l = get_local_id(0);
        float sum = 0;
        for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += x[i] * y[i];
        partial[l] = sum;
        for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < step) partial[l] += partial[l + step];
        }
        if (l == 0) sums[get_group_id(0)] = partial[0];
    }";
    let items = n / 16;
    let (x, y, sums) = (b.floats(n)?, b.floats(n)?, b.output::<f32>(items / 256)?);
    b.measure_source(source, Range::groups(items, 256), &[&x, &y, &sums, &Local(1024), &(n as i32)])?;
    b.check_near(&sums, 1e-5, |group| {
        (0..16 * 256).map(|j| j / 256 * items + group * 256 + j % 256).map(|i| x.real(i) * y.real(i)).sum()
    })
}

fn matrix_vector(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *matrix, global const float *x, global float *out, int columns) {
        int row = get_global_id(0);
        float sum = 0;
        for (int j = 0; j < columns; j++) sum += matrix[row * columns + j] * x[j];
        out[row] = sum;
    }";
    let (matrix, x, out) = (b.floats(n)?, b.floats(128)?, b.output::<f32>(n / 128)?);
    b.measure_source(source, n / 128, &[&matrix, &x, &out, &128])?;
    b.check_near(&out, 1e-5, |row| (0..128).map(|j| matrix.real(row * 128 + j) * x.real(j)).sum())
}

fn naive_gemm(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *a, global const float *b, global float *c, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int t = 0; t < n; t++) sum += a[y * n + t] * b[t * n + x];
        c[y * n + x] = sum;
    }";
    let side = n.isqrt() / 4;
    let product = Product::new(b, side)?;
    b.measure_source(source, Range::new(&[side, side]).local(&[16, 16]), &product.arguments())?;
    product.check(b)
}

/// Compressed rows of 1 to 15 entries, in a band.
fn sparse(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const int *starts, global const int *columns, global const float *values,
                            global const float *x, global float *out) {
        int row = get_global_id(0);
        float sum = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[row + columns[j]];
        out[row] = sum;
    }";
    let (rows, start) = (n / 8, |row: usize| 8 * row + row * row * 5 / 3 % 8);
    let starts = b.upload(&(0..=rows).map(|row| start(row) as i32).collect::<Vec<_>>())?;
    let (columns, values) = (b.input(n + 8, |rng| rng.i32(0..1024))?, b.floats(n + 8)?);
    let (x, out) = (b.floats(rows + 1024)?, b.output::<f32>(rows)?);
    b.measure_source(source, Range::groups(rows, 128), &[&starts, &columns, &values, &x, &out])?;
    b.check_near(&out, 1e-5, |row| {
        (start(row)..start(row + 1)).map(|j| values.real(j) * x.real(row + columns[j] as usize)).sum()
    })
}

/// Many transforms of 256 points, by Stockham's algorithm.
fn fft(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float2 *in, global float2 *out) {
        local float2 data[256];
        int l = get_local_id(0), base = get_group_id(0) * 256;
        data[l] = in[base + l];
        data[l + 128] = in[base + l + 128];
        for (int span = 1; span < 256; span *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int j = l & (span - 1);
            float angle = -M_PI_F * j / span, c = cos(angle), s = sin(angle);
            float2 even = data[l], odd = data[l + 128];
            odd = (float2)(odd.x * c - odd.y * s, odd.x * s + odd.y * c);
            barrier(CLK_LOCAL_MEM_FENCE);
            data[2 * l - j] = even + odd;
            data[2 * l - j + span] = even - odd;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[base + l] = data[l];
        out[base + l + 128] = data[l + 128];
    }";
    let (input, out) = (b.floats(n)?, b.output::<f32>(n)?);
    b.measure_source(source, Range::groups(n / 4, 128), &[&input, &out])?;
    b.check_near(&out, 1e-3, |i| {
        let term = |t: usize| {
            let (sin, cos) = (-TAU * (t * (i / 2 % 256)) as f64 / 256.0).sin_cos();
            let (re, im) = (input.real(i / 512 * 512 + 2 * t), input.real(i / 512 * 512 + 2 * t + 1));
            if i % 2 == 0 { re * cos - im * sin } else { re * sin + im * cos }
        };
        (0..256).map(term).sum()
    })
}

fn softmax(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, global float *out, int columns) {
        local float partial[128];
        int l = get_local_id(0), base = get_group_id(0) * columns;
        float sum = 0;
        for (int j = l; j < columns; j += 128) sum += exp(in[base + j]);
        partial[l] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int step = 64; step > 0; step /= 2) {
            if (l < step) partial[l] += partial[l + step];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int j = l; j < columns; j += 128) out[base + j] = exp(in[base + j]) / partial[0];
    }";
    let (input, out) = (b.floats(n)?, b.output::<f32>(n)?);
    b.measure_source(source, Range::groups(n / 1024 * 128, 128), &[&input, &out, &1024])?;
    b.check_near(&out, 1e-8, |i| {
        input.real(i).exp() / (0..1024).map(|j| input.real(i / 1024 * 1024 + j).exp()).sum::<f64>()
    })
}

fn quantise(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *in, global char *out, float scale) {
        size_t i = get_global_id(0);
        out[i] = convert_char_sat_rte(in[i] * scale);
    }";
    let (input, out) = (b.floats(n)?, b.output::<i8>(n)?);
    b.measure_source(source, n, &[&input, &out, &200f32])?;
    b.check(&out, |i| (input[i] * 200.0).round_ties_even() as i8)
}

/// Finds the nearest of 16 centres for points of 8 whole-numbered features.
fn k_means(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global const float *points, constant float *centres, global int *labels,
                            int clusters, int features) {
        int i = get_global_id(0), label = 0;
        float nearest = FLT_MAX;
        for (int c = 0; c < clusters; c++) {
            float squared = 0;
            for (int f = 0; f < features; f++) {
                float d = points[f * get_global_size(0) + i] - centres[c * features + f];
                squared += d * d;
            }
            if (squared < nearest) { nearest = squared; label = c; }
        }
        labels[i] = label;
    }";
    let (count, features) = (n / 8, |count| b.input(count, |rng| f32::from(rng.u8(..))));
    let (points, centres, labels) = (features(n)?, features(128)?, b.output::<i32>(count)?);
    b.measure_source(source, count, &[&points, &centres, &labels, &16, &8])?;
    let squared =
        |i, c: i32| (0..8).map(|f| (points[f * count + i] - centres[c as usize * 8 + f]).powi(2) as u32).sum::<u32>();
    b.check(&labels, |i| (0..16).min_by_key(|&c| squared(i, c)).unwrap_or_default())
}
