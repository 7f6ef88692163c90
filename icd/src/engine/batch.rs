//! The host's side of a batch: what must outlive it, and what remains to be done when it has ended.

use std::any::Any;
use std::sync::Arc;

use scoria_vulkan::{Allocation, Region};

use super::ticket::Ticket;

/// When a batch was submitted, and its timestamps, on the host's clock.
pub struct Times<'a> {
    pub submitted: u64,
    pub stamps: &'a [u64],
}

/// What it captures goes with the batch, when no lock is held.
type Finisher = Box<dyn Fn(&Times) + Send + Sync>;
pub type Delivery = Box<dyn FnOnce() + Send + Sync>;

/// Dropping one may run the application's destructors.
#[derive(Default)]
pub struct Batch {
    objects: Vec<Arc<dyn Any + Send + Sync>>,
    /// By a hash of an object's address, where among `objects` it may be. It is one table, nested for `Default`.
    hints: [[u16; 32]; 4],
    allocations: Vec<Allocation>,
    pub(super) finishers: Vec<Finisher>,
    pub(super) deliveries: Vec<Delivery>,
    /// Batches that it must follow, though none of its commands may conflict with theirs.
    pub(super) needs: Ticket,
    /// An estimate of its time on the device.
    pub nanos: u64,
    /// The part of that in launches that seek company: see [`super::work::Encoder::has_company`].
    pub narrow_nanos: u64,
    /// How many of its commands each stand for several of the application's.
    pub fused_commands: u64,
    /// The lanes of the variant that the command just recorded ran as, until its stopwatch takes them.
    pub variant_lanes: Option<u32>,
    /// The scratch memory that it holds.
    pub bytes: u64,
    /// The part of that which is seldom touched, and so no reason to start soon.
    pub idle_bytes: u64,
}

impl Batch {
    /// Commands often share objects, which are then mostly held once.
    pub fn hold<T: Any + Send + Sync>(&mut self, object: &Arc<T>) {
        let (address, hints) = (Arc::as_ptr(object), self.hints.as_flattened_mut());
        let hash = (address.addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let hint = &mut hints[hash as usize % hints.len()];
        if !self.objects.get(usize::from(*hint)).is_some_and(|held| std::ptr::addr_eq(Arc::as_ptr(held), address)) {
            *hint = self.objects.len() as u16;
            self.objects.push(object.clone());
        }
    }

    pub fn hold_allocation(&mut self, allocation: Allocation) -> Region {
        let region = allocation.region();
        self.bytes += region.size;
        self.allocations.push(allocation);
        region
    }

    /// Makes it start after another batch has ended, and retire after that has.
    pub fn follow(&mut self, ticket: Ticket) {
        self.needs = self.needs.max(ticket);
    }

    /// Finishers run once, in order and under a lock, when the batch retires.
    pub fn on_finish(&mut self, finisher: impl Fn(&Times) + Send + Sync + 'static) {
        self.finishers.push(Box::new(finisher));
    }

    /// Deliveries may call the application. They run in order and under no lock, after the batch has retired and
    /// before it is complete.
    pub fn on_delivery(&mut self, delivery: impl FnOnce() + Send + Sync + 'static) {
        self.deliveries.push(Box::new(delivery));
    }
}
