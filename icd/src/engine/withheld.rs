//! Work that a higher layer keeps from the engine for a moment, because it expects more.
//!
//! Only one client of a device does so at a time. Whoever else has work for the device releases it first, so commands
//! reach the engine in the order in which they were enqueued. A thread releases it if no more comes.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use scoria_locks::{Mutex, rank};

use crate::base::process;
use crate::base::workers::Workers;

/// The thread keeps looking for this long, since waking it for each piece of work would cost more than the work.
const WATCH: Duration = Duration::from_millis(10);

pub trait Withholder: Send + Sync {
    /// Issues the work, and calls [`Withheld::end`]. No lock is held.
    fn release(&self);
}

pub struct Withheld {
    holder: Mutex<rank::Withholder, Option<Arc<dyn Withholder>>>,
    has_holder: AtomicBool,
    additions: AtomicU64,
    is_watched: AtomicBool,
    watcher: Workers,
}

impl Default for Withheld {
    fn default() -> Self {
        let (holder, has_holder, additions, is_watched) = Default::default();
        Self { holder, has_holder, additions, is_watched, watcher: Workers::new("scoria-flush", 1) }
    }
}

impl Withheld {
    /// Returns false if another client is withholding work. The caller keeps a reference to `holder`.
    pub fn begin(&self, holder: Arc<dyn Withholder>) -> bool {
        let mut present = self.holder.lock();
        if present.is_some() {
            return false;
        }
        *present = Some(holder);
        self.has_holder.store(true, SeqCst);
        true
    }

    /// The holder has issued its work.
    pub fn end(&self) {
        let mut present = self.holder.lock();
        *present = None;
        self.has_holder.store(false, SeqCst);
    }

    /// No lock may be held.
    pub fn release(&self) {
        if self.has_holder.load(SeqCst) {
            let holder = self.holder.lock().clone();
            if let Some(holder) = holder {
                holder.release();
            }
        }
    }

    /// The holder has added work. It is released within twice `patience` of the last addition. No lock may be held.
    pub fn add(&'static self, patience: Duration) {
        self.additions.store(self.additions.load(Relaxed) + 1, Relaxed);
        if !self.is_watched.load(SeqCst) && !self.is_watched.swap(true, SeqCst) {
            self.watcher.spawn(move || self.watch(patience));
        }
    }

    fn watch(&self, patience: Duration) {
        let mut idle = Duration::ZERO;
        while process::check_not_exiting().is_ok() {
            let seen = self.additions.load(Relaxed);
            std::thread::sleep(patience);
            if self.additions.load(Relaxed) != seen {
                idle = Duration::ZERO;
                continue;
            }
            self.release();
            idle += patience;
            if idle >= WATCH {
                self.is_watched.store(false, SeqCst);
                // A new holder may have found it still watched.
                if !self.has_holder.load(SeqCst) || self.is_watched.swap(true, SeqCst) {
                    return;
                }
            }
        }
    }
}
