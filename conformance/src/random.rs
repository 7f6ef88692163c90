//! Repeatable random data.

use bytemuck::Pod;
pub use fastrand::Rng;

/// `count` values with every bit random.
pub fn bits<T: Pod>(rng: &mut Rng, count: usize) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(count);
    rng.fill(bytemuck::cast_slice_mut(&mut values));
    values
}

/// `count` floats, uniform in `range`.
pub fn floats(rng: &mut Rng, count: usize, range: std::ops::Range<f32>) -> Vec<f32> {
    (0..count).map(|_| range.start + rng.f32() * (range.end - range.start)).collect()
}

/// One of `choices`, which is not empty.
pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
