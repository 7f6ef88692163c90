//! Features of OpenCL C. On a device that lacks one, the kernel does the same job the plain way.

use super::{Bench, Rows, seconds};
use crate::capture::capture_stdout;
use crate::cl::Range;
use crate::{Result, ensure_eq};

/// A name, an expression in `x` that keeps it between 0 and 2, and the same on the host.
type Function = (&'static str, &'static str, fn(f64) -> f64);

const SINGLE: [Function; 6] = [
    ("sin-cos", "sin(x) * cos(x) + 0.5f", |x| x.sin() * x.cos() + 0.5),
    ("exp-log", "log(exp(-x) + 1.5f)", |x| ((-x).exp() + 1.5).ln()),
    ("pow", "pow(x + 0.5f, 0.7f)", |x| (x + 0.5).powf(0.7)),
    ("atan-tanh", "atan(x) + tanh(x) * 0.5f", |x| x.atan() + x.tanh() * 0.5),
    ("divide-sqrt", "sqrt(x + 1) / (x + 0.75f)", |x| (x + 1.0).sqrt() / (x + 0.75)),
    ("native-maths", "native_sin(x) * native_exp(-x) + 0.5f", |x| x.sin() * (-x).exp() + 0.5),
];

const DOUBLE: [Function; 3] = [
    ("fp64-polynomial", "((0.1 * x - 0.3) * x + 0.9) * x + 0.2", |x| ((0.1 * x - 0.3) * x + 0.9) * x + 0.2),
    ("fp64-divide-sqrt", "sqrt(x + 1) / (x + 0.75)", |x| (x + 1.0).sqrt() / (x + 0.75)),
    ("fp64-exp-sin", "exp(-x) + sin(x)", |x| (-x).exp() + x.sin()),
];

pub fn register(rows: &mut Rows) {
    for (functions, kind) in [(&SINGLE[..], "float"), (&DOUBLE, "double")] {
        for &function in functions {
            rows.add(format!("language/{}", function.0), move |b| iterate(b, kind, function));
        }
    }
    rows.add("language/atomic-one-counter", |b| atomics(b, 1, "atomic_add((global uint *)cell, 1)"));
    rows.add("language/atomic-scattered", |b| atomics(b, 1 << 12, "atomic_add((global uint *)cell, 1)"));
    rows.add("language/atomic-64-bit", |b| {
        b.require("cl_khr_int64_base_atomics").and_then(|()| atomics(b, 1 << 12, "atom_add(cell, 1UL)"))
    });
    rows.add("language/atomic-compare-exchange", |b| atomics(b, 1 << 16, INCREMENT_BY_EXCHANGE));
    rows.add("language/sub-group-reduce", |b| group_sums(b, "__opencl_c_subgroups", SUB_GROUP_SUM));
    rows.add("language/work-group-reduce", |b| group_sums(b, COLLECTIVES, "uint sum = work_group_reduce_add(x);"));
    rows.add("language/work-group-scan", scan);
    rows.add("language/generic-pointers", generic_pointers);
    rows.add("language/printf", print);
}

const COLLECTIVES: &str = "__opencl_c_work_group_collective_functions";

fn items(b: &Bench) -> usize {
    b.size(1 << 24, 1 << 16)
}

/// Sums sixteen steps of a function.
fn iterate(b: &Bench, kind: &str, (_, expression, function): Function) -> Result {
    if kind == "double" {
        b.require("cl_khr_fp64")?;
    }
    let source = format!(
        "kernel void k(global const float *in, global float *out, int steps) {{
            {kind} x = in[get_global_id(0)], sum = 0;
            for (int t = 0; t < steps; t++) sum += x = {expression};
            out[get_global_id(0)] = sum;
        }}"
    );
    let (input, out) = (b.floats(items(b))?, b.output::<f32>(items(b))?);
    b.measure_source(&source, Range::groups(items(b), 256), &[&input, &out, &16])?;
    b.check_near(&out, 1e-4, |i| {
        std::iter::successors(Some(input.real(i)), |&x| Some(function(x))).skip(1).take(16).sum()
    })
}

const INCREMENT_BY_EXCHANGE: &str = "volatile global uint *low = (global uint *)cell;
    for (uint seen = *low, found; (found = atomic_cmpxchg(low, seen, seen + 1)) != seen;) seen = found";

/// Every cell gets the same number of increments.
fn atomics(b: &Bench, cells: usize, increment: &str) -> Result {
    let source = format!(
        "#ifdef cl_khr_int64_base_atomics
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        #endif
        kernel void k(global ulong *cells, uint mask) {{
            global ulong *cell = cells + ((uint)get_global_id(0) * 40503 & mask);
            {increment};
        }}"
    );
    let (n, counters) = (b.size(1 << 22, 1 << 16), b.output::<u64>(cells)?);
    b.measure_source(&source, Range::groups(n, 256), &[&counters, &(cells as u32 - 1)])?;
    b.check_by(
        &counters,
        |_| b.runs().wrapping_mul((n / cells) as u32),
        |&count: &u64, &expected| count as u32 == expected,
    )
}

const SUB_GROUP_SUM: &str = "local uint partial[256];
    x = sub_group_reduce_add(x);
    if (get_sub_group_local_id() == 0) partial[get_sub_group_id()] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    if (l == 0) for (uint j = 0; j < get_num_sub_groups(); j++) sum += partial[j];";

fn group_sums(b: &Bench, feature: &str, with_feature: &str) -> Result {
    let plain = "local uint partial[256];
        partial[l] = x;
        for (uint step = 128; step; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < step) partial[l] += partial[l + step];
        }
        uint sum = partial[l];";
    let body = if b.device.has(feature) { with_feature } else { plain };
    let source = format!(
        "kernel void k(global const uint *in, global uint *sums) {{
            uint l = get_local_id(0), x = in[get_global_id(0)];
            {body}
            if (l == 0) sums[get_group_id(0)] = sum;
        }}"
    );
    let (input, sums) = (b.words(items(b))?, b.output::<u32>(items(b) / 256)?);
    b.measure_source(&source, Range::groups(items(b), 256), &[&input, &sums])?;
    b.check(&sums, |group| (0..256).fold(0u32, |sum, l| sum.wrapping_add(input[group * 256 + l])))
}

fn scan(b: &Bench) -> Result {
    let collective = "kernel void k(global const uint *in, global uint *out) {
        out[get_global_id(0)] = work_group_scan_inclusive_add(in[get_global_id(0)]);
    }";
    super::kernels::scan_with(
        b,
        items(b),
        if b.device.has(COLLECTIVES) { collective } else { super::kernels::PLAIN_SCAN },
    )
}

/// Each work-item sums a row that lies in global or in local memory, as its data decides.
fn generic_pointers(b: &Bench) -> Result {
    let source = "#define TOTAL(row) (row[0] + row[1] * 2 + row[2] * 3 + row[3] * 4)
        kernel void k(global const float *in, global float *out) {
            local float halved[260];
            size_t i = get_global_id(0), l = get_local_id(0);
            for (size_t j = l; j < 260; j += 256) halved[j] = in[i - l + j] / 2;
            barrier(CLK_LOCAL_MEM_FENCE);
        #ifdef __opencl_c_generic_address_space
            const float *row = in[i] < 0.5f ? (const float *)(in + i) : (const float *)(halved + l);
            out[i] = TOTAL(row);
        #else
            out[i] = in[i] < 0.5f ? TOTAL((in + i)) : TOTAL((halved + l));
        #endif
        }";
    let (input, out) = (b.floats(items(b) + 4)?, b.output::<f32>(items(b))?);
    b.measure_source(source, Range::groups(items(b), 256), &[&input, &out])?;
    let expected =
        |i| (0..4).map(|j| input.real(i + j) * (j + 1) as f64).sum::<f64>() / if input[i] < 0.5 { 1.0 } else { 2.0 };
    b.check_near(&out, 1e-5, expected)
}

/// The time for each line, of a thousand that go to a file.
fn print(b: &Bench) -> Result {
    const LINES: usize = 1024;
    let kernel =
        b.kernel(r#"kernel void k(float x) { printf("item %4d has %.2f\n", (int)get_global_id(0), x); }"#, "")?;
    b.measure_values(|| {
        let mut time = 0.0;
        let printed = capture_stdout(|| {
            time = seconds(|| b.queue.run(&kernel, LINES, &[&1.5f32]).and_then(|()| b.queue.finish()))?;
            Ok(())
        })?;
        ensure_eq!(printed.len(), LINES * "item 1000 has 1.50\n".len());
        Ok(time / LINES as f64)
    })
}
