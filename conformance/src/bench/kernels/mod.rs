//! Kernels of many kinds, written as people write them and not to suit any compiler.
//!
//! Each takes a number of elements, which is a power of four, and runs in a large and a small set.

mod algebra;
mod grids;
mod integers;
mod pictures;
mod simulation;

pub use integers::{PLAIN_SCAN, scan_with};

use super::{Bench, Rows};
use crate::Result;

type Kernels = &'static [(&'static str, fn(&Bench, usize) -> Result)];

pub fn register(rows: &mut Rows) {
    let kernels =
        [algebra::KERNELS, grids::KERNELS, pictures::KERNELS, integers::KERNELS, simulation::KERNELS].concat();
    for (set, full, small) in [("kernels-large", 1 << 24, 1 << 18), ("kernels-small", 1 << 18, 1 << 14)] {
        for &(name, kernel) in &kernels {
            rows.add(format!("{set}/{name}"), move |b| kernel(b, b.size(full, small)));
        }
    }
}

/// The index of the element `dx` and `dy` away from `i` in a square, or of the nearest one inside it.
fn neighbour(i: usize, side: usize, dx: isize, dy: isize) -> usize {
    let clamped = |place: usize, step| place.saturating_add_signed(step).min(side - 1);
    clamped(i / side, dy) * side + clamped(i % side, dx)
}

/// The offsets in a square window, row by row.
fn window(radius: isize) -> impl Iterator<Item = (isize, isize)> {
    (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| (dx, dy)))
}
