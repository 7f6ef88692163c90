//! What issuing any command does to its memory: bringing that to the device, keeping it alive, and tracking its contents.

use std::sync::Arc;

use scoria_interface::Usage;

use super::Command;
use crate::base::error::Result;
use crate::base::handle::Shared;
use crate::engine::Engine;
use crate::engine::ticket::Ticket;
use crate::engine::work::{Encoder, Route, Routing, Work};
use crate::memory::context::Context;
use crate::memory::{Memory, host_memory};

/// A command as work for the engine of one of its context's devices, where its memory is resident.
pub struct OnDevice<'a> {
    pub command: &'a dyn Command,
    pub slot: usize,
}

impl Work for OnDevice<'_> {
    fn slot(&self) -> usize {
        self.slot
    }

    fn route(&self, routing: &mut Routing) -> Route {
        self.command.route(routing)
    }

    fn done_by_host(&self, engine: &Engine) {
        account(engine, self.slot, self.command, Ticket::DONE);
    }

    fn nanos(&self) -> u64 {
        self.command.forecast().known.nanos
    }

    fn steps(&self) -> u64 {
        self.command.steps()
    }

    fn encode(&self, encoder: &mut Encoder, ticket: Ticket) -> Result<()> {
        let untraced = self.command.untraced();
        encoder.engine.note_untraced(untraced, ticket);
        if untraced.writes {
            encoder.commands.note_untraced_write();
        }
        let mut has_import = false;
        self.command.memories(&mut |memory, usage| {
            memory.storage.note_use(self.slot, usage, ticket);
            encoder.batch.hold(memory);
            if usage.writes && memory.storage.is_common() {
                encoder.commands.note_common_write();
            }
            has_import |= memory.storage.outside.is_import();
            if usage.writes
                && memory.storage.wants_epilogue()
                && let Some(open) = &mut encoder.open
            {
                open.epilogues.push(Arc::clone(&memory.storage) as _);
            }
        });
        // Imports at different addresses may be of the same bytes.
        if has_import {
            encoder.commands.barrier();
        }
        self.command.encode(encoder)
    }

    fn issued(&self, ticket: Ticket) {
        self.command.issued(ticket);
    }
}

/// Tracks the effect on memory that a command has in a batch, or has had on the host.
pub fn account(engine: &Engine, slot: usize, command: &dyn Command, ticket: Ticket) {
    engine.note_untraced(command.untraced(), ticket);
    command.memories(&mut |memory, usage| memory.storage.note_use(slot, usage, ticket));
}

/// Visits a command's memory objects until that fails.
pub fn try_each_memory(command: &dyn Command, mut visit: impl FnMut(&Memory) -> Result<()>) -> Result<()> {
    let mut result = Ok(());
    command.memories(&mut |memory, _| {
        if result.is_ok() {
            result = visit(memory);
        }
    });
    result
}

/// The objects that a command reaches only by address. These may be their last references, so whoever takes locks to
/// issue the command owns the list, and drops it after them.
pub type Reached = Vec<Shared<Memory>>;

/// [`host_memory::upload`], for all that a command may use.
pub fn upload_for(context: &Context, work: &OnDevice, may_wait: bool, reached: &mut Reached) -> Result<bool> {
    if !context.holdings.has_any() {
        return Ok(true);
    }
    let mut is_uploaded = true;
    let mut upload = |memory: &Memory| {
        is_uploaded = is_uploaded && host_memory::upload(memory, work.slot, may_wait)?;
        Ok(())
    };
    try_each_memory(work.command, &mut upload)?;
    if work.command.untraced() != Usage::default() {
        context.holdings.list_addressed(reached);
        for memory in reached.iter() {
            upload(memory)?;
        }
        context.holdings.prune_addressed(reached);
    }
    Ok(is_uploaded)
}
