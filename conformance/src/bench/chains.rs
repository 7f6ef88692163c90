//! Chains of element-wise launches, as array libraries make them.

use super::{Bench, Rows};
use crate::cl::Range;
use crate::{Result, compare_near, random};

pub fn register(rows: &mut Rows) {
    rows.add("chains/five-large", |b| five(b, b.size(32 << 20, 1 << 20)));
    rows.add("chains/five-small", |b| five(b, 16 << 10));
}

/// `max(2x + y, 0) * x + y`, one operation at a time. Each has a program and a result of its own.
fn five(b: &Bench, count: usize) -> Result {
    // With the arrays that each reads. The first two are the inputs.
    const OPERATIONS: [(&str, usize, usize); 5] = [
        ("2 * a[i]", 0, 0),
        ("a[i] + b[i]", 2, 1),
        ("fmax(a[i], 0)", 3, 3),
        ("a[i] * b[i]", 4, 0),
        ("a[i] + b[i]", 5, 1),
    ];
    let [x, y] = [(); 2].map(|()| random::floats(&mut b.next_rng(), count, -1.0..1.0));
    let (mut arrays, mut kernels) = (vec![b.upload(&x)?, b.upload(&y)?], Vec::new());
    for (operation, first, second) in OPERATIONS {
        let source = format!(
            "kernel void k(global float *out, global const float *a, global const float *b, uint n) {{
                uint i = get_global_id(0);
                if (i < n) out[i] = {operation};
            }}"
        );
        let (kernel, out) = (b.kernel(&source, "")?, b.output::<f32>(count)?);
        kernel.set_args(&[&out, &arrays[first], &arrays[second], &(count as u32)])?;
        arrays.push(out);
        kernels.push(kernel);
    }
    b.measure_queued(|| kernels.iter().try_for_each(|kernel| b.queue.launch(kernel, Range::groups(count, 256))))?;
    let sums = Vec::from_iter(x.iter().zip(&y).map(|(x, y)| 2.0 * x + y));
    compare_near(&b.read::<f32>(&arrays[3])?, &sums, 1e-6)?;
    let results = Vec::from_iter((0..count).map(|i| sums[i].max(0.0) * x[i] + y[i]));
    compare_near(&b.read::<f32>(&arrays[6])?, &results, 1e-6)
}
