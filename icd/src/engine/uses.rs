//! Which batches use some memory, for the host to know when it may.

use rangemap::RangeSet;
use scoria_interface::Usage;
use scoria_vulkan::Access;

use super::ticket::{AtomicTicket, Ticket};

pub const READS: Usage = Usage { reads: true, writes: false };
pub const WRITES: Usage = Usage { reads: false, writes: true };

/// The last batches that used and that wrote something.
#[derive(Default)]
pub struct Uses {
    used: AtomicTicket,
    written: AtomicTicket,
}

impl Uses {
    pub fn note(&self, usage: Usage, ticket: Ticket) {
        // Batches are noted in order, under their engine's lock.
        self.used.advance(ticket);
        if usage.writes {
            self.written.advance(ticket);
        }
    }

    /// The batches that must end before the host may read the memory, or write it.
    pub fn barring(&self, writes: bool) -> Ticket {
        if writes { self.used.load() } else { self.written.load() }
    }
}

/// The application's memory that incomplete commands will use. A command may use such memory early, when it is
/// issued, only if that conflicts with none of them.
#[derive(Default)]
pub struct HostAccesses(Vec<(Ticket, Footprint)>);

/// Maps that move nothing never fill a batch, so unlike the device's accesses these can be any number.
#[derive(Default)]
struct Footprint {
    reads: RangeSet<u64>,
    writes: RangeSet<u64>,
}

impl Footprint {
    fn conflicts_with(&self, Access { range, writes, .. }: &Access) -> bool {
        !range.is_empty() && (self.writes.overlaps(range) || *writes && self.reads.overlaps(range))
    }

    fn add(&mut self, Access { range, writes, .. }: &Access) {
        if !range.is_empty() {
            let set = if *writes { &mut self.writes } else { &mut self.reads };
            set.insert(range.clone());
        }
    }
}

impl HostAccesses {
    /// The batches, of those that have not retired, whose accesses conflict with this one.
    pub fn conflicts(&mut self, access: &Access, retired: Ticket) -> Option<Ticket> {
        self.forget(retired);
        let conflicting = self.0.iter().filter(|(_, footprint)| footprint.conflicts_with(access));
        conflicting.map(|&(ticket, _)| ticket).reduce(Ticket::max)
    }

    pub fn conflict_with(&mut self, access: &Access, retired: Ticket) -> bool {
        self.conflicts(access, retired).is_some()
    }

    /// Notes an access that lasts until a batch retires.
    pub fn add(&mut self, access: &Access, ticket: Ticket) {
        let index = self.0.iter().rposition(|&(known, _)| known == ticket).unwrap_or_else(|| {
            self.0.push((ticket, Footprint::default()));
            self.0.len() - 1
        });
        self.0[index].1.add(access);
    }

    pub fn forget(&mut self, retired: Ticket) {
        self.0.retain(|&(ticket, _)| !retired.covers(ticket));
    }
}
