//! The cost of the host API.

use super::Rows;

pub fn register(rows: &mut Rows) {
    rows.add_with_target("host/launch-and-finish", 0.85, |b| {
        let (kernel, buffer) = (b.kernel("kernel void k(global int *v) { v[0] = 7; }", "")?, b.zeros::<i32>(1)?);
        kernel.set_args(&[&buffer])?;
        b.measure(|| b.queue.launch(&kernel, 1).and_then(|()| b.queue.finish()))?;
        crate::compare(&b.read::<i32>(&buffer)?, &[7])
    });
}
