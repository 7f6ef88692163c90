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

/// Launches of one group: a lone work-item, an odd block, and the largest that the kernel allows.
fn single_groups(s: &Session, kernel: &Kernel) -> Result<[Range; 3]> {
    let largest = kernel.group_info(s.device, CL_KERNEL_WORK_GROUP_SIZE)?;
    Ok([[1, 1, 1], [3, 5, 2], [largest, 1, 1]].map(|size| Range::new(&size).local(&size)))
}

/// Every point of a box, with x running fastest.
fn points([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..width * height * depth).map(move |i| [i % width, i / width % height, i / (width * height)])
}
