//! The blocks behind unified shared memory, by address. An application's pointer into one, but into no live allocation,
//! must not be taken for ordinary host memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use scoria_locks::{RwLock, rank};

use crate::block::Block;
use crate::{Placement, Pool};

struct Claim {
    end: u64,
    /// The pool whose users it concerns. One that the host cannot reach concerns all.
    pool: Option<usize>,
    block: Weak<Block>,
}

static CLAIMS: RwLock<rank::Claims, BTreeMap<u64, Claim>> = RwLock::new(BTreeMap::new());

/// Until there has been a claim, transfers need not look.
static HAS_HAD_ANY: AtomicBool = AtomicBool::new(false);
static HAS_HAD_COMMON: AtomicBool = AtomicBool::new(false);

/// Whether a kernel's pointers may lead to pinned memory, in any pool.
pub(crate) fn has_had_common() -> bool {
    HAS_HAD_COMMON.load(Ordering::Acquire)
}

pub(crate) fn add(pool: &Pool, placement: Placement, block: &Arc<Block>) {
    let is_common = placement == Placement::Common;
    HAS_HAD_ANY.store(true, Ordering::Release);
    HAS_HAD_COMMON.fetch_or(is_common, Ordering::Release);
    let pool = is_common.then_some(std::ptr::from_ref(pool) as usize);
    let (addresses, mut claims) = (block.region.access(false).range, CLAIMS.write());
    claims.retain(|_, claim| claim.block.strong_count() > 0);
    claims.insert(addresses.start, Claim { end: addresses.end, pool, block: Arc::downgrade(block) });
}

pub(crate) fn covers(pool: &Pool, address: u64) -> bool {
    if !HAS_HAD_ANY.load(Ordering::Acquire) {
        return false;
    }
    CLAIMS.read().range(..=address).next_back().is_some_and(|(_, claim)| {
        let concerns_pool = claim.pool.is_none_or(|owner| owner == std::ptr::from_ref(pool) as usize);
        address < claim.end && concerns_pool && claim.block.strong_count() > 0
    })
}
