//! Waiting for the commands that may use some unified shared memory, in any queue, and for no others.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use scoria_interface::Usage;
use scoria_locks::{Mutex, rank};

use super::event::Event;
use crate::base::error::Result;
use crate::base::handle::{Handle, Shared};
use crate::command::Command;
use crate::memory::Memory;

type Entry = (Weak<dyn Command>, Weak<Handle<Event>>);

/// The held commands of all contexts that have had such memory, by their context's address and their event's.
static HELD: Mutex<rank::HeldUsers, BTreeMap<(usize, usize), Entry>> = Mutex::new(BTreeMap::new());

/// Keeps a held command on the list.
pub struct Listing((usize, usize));

impl Listing {
    pub fn new(command: &Arc<dyn Command>, event: &Shared<Event>) -> Option<Self> {
        let context = event.context();
        context.members[0].pool.has_claims().then(|| {
            let key = (context.raw() as usize, event.raw() as usize);
            HELD.lock().insert(key, (Arc::downgrade(command), Arc::downgrade(event)));
            Self(key)
        })
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        HELD.lock().remove(&self.0);
    }
}

/// The memory's context has one device. No lock may be held.
pub fn wait_for_users(memory: &Memory) -> Result<()> {
    let (context, engine) = (memory.context.raw() as usize, memory.context.members[0].engine);
    let held = Vec::from_iter(HELD.lock().range((context, 0)..=(context, usize::MAX)).map(|(_, entry)| entry.clone()));
    for (command, event) in held {
        // One that has gone has been issued, but its event may not show that yet.
        if command.upgrade().is_none_or(|command| may_use(&*command, memory))
            && let Some(event) = event.upgrade()
        {
            // A command that fails has finished all the same.
            let _ = event.wait_until_settled();
        }
    }
    engine.withheld.release();
    engine.wait(memory.storage.barring(engine, 0, true), engine.usual_spin())
}

fn may_use(command: &dyn Command, memory: &Memory) -> bool {
    if command.prepare(true).is_err() {
        return false;
    }
    let mut may_use = command.untraced() != Usage::default();
    command.memories(&mut |used, _| may_use |= Arc::ptr_eq(&used.storage, &memory.storage));
    may_use
}
