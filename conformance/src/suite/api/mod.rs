//! Tests of the host API.

use super::Suite;
use crate::{Result, Session, add_tests, compare, random};

pub fn register(suite: &mut Suite) {
    add_tests!(suite, "api/launch", [adds_vectors]);
}

fn adds_vectors(s: &Session) -> Result {
    let data: Vec<u32> = random::bits(&mut s.rng(), 1000);
    let kernel = s.kernel("kernel void k(global uint *v, uint add) { v[get_global_id(0)] += add; }", "")?;
    let buffer = s.upload(&data)?;
    s.queue.run(&kernel, data.len(), &[&buffer, &7u32])?;
    compare(&s.read::<u32>(&buffer)?, &data.iter().map(|v| v.wrapping_add(7)).collect::<Vec<_>>())
}
