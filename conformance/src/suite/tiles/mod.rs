//! Tests of how kernels move data: async copies, TTL, pipes and image sampling.

mod copies;
mod pipes;
mod sampling;
mod ttl;

use super::Suite;
use crate::cl::sys::CL_KERNEL_WORK_GROUP_SIZE;
use crate::cl::{Kernel, Range};
use crate::{Result, Session};

pub fn register(suite: &mut Suite) {
    copies::register(suite);
    pipes::register(suite);
    sampling::register(suite);
    ttl::register(suite);
}

/// Launches of one group: an odd block, the largest that the kernel allows, a lone work-item, and a random row.
///
/// A CPU device takes seconds to make a pipeline for each size, so there the tests take one size each, in `turn`.
fn single_groups(s: &Session, kernel: &Kernel, turn: usize) -> Result<Vec<Range>> {
    let largest = kernel.group_info(s.device, CL_KERNEL_WORK_GROUP_SIZE)?;
    let sizes = [[3, 5, 2], [largest, 1, 1], [1, 1, 1], [s.rng().usize(1..=largest), 1, 1]];
    let count = if s.device.is_gpu() { sizes.len() } else { 1 };
    Ok(sizes.iter().cycle().skip(turn).take(count).map(|size| Range::new(size).local(size)).collect())
}

/// Every point of a box, with x running fastest.
fn points([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..width * height * depth).map(move |i| [i % width, i / width % height, i / (width * height)])
}
