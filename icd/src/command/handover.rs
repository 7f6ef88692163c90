//! Acquiring and releasing imported memory.

use scoria_interface::Usage;
use scoria_vulkan::external::Handover;

use super::Command;
use crate::base::error::Result;
use crate::base::handle::Shared;
use crate::engine::ticket::Ticket;
use crate::engine::uses::WRITES;
use crate::engine::work::{Encoder, Route, Routing};
use crate::memory::Memory;

pub struct ImportHandover {
    pub memories: Vec<Shared<Memory>>,
    pub handover: Handover,
}

impl Command for ImportHandover {
    fn name(&self) -> &str {
        if self.handover == Handover::Acquire { "acquire" } else { "release" }
    }

    /// Both stand for what the memory's other users do to it.
    fn memories(&self, visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {
        self.memories.iter().for_each(|memory| visit(memory, WRITES));
    }

    fn route(&self, _: &mut Routing) -> Route {
        if self.memories.is_empty() { Route::DONE } else { Route::Device }
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        for (memory, import) in self.memories.iter().filter_map(|memory| Some((memory, memory.import()?))) {
            let resource = memory.storage.backing(encoder.slot).resource();
            encoder.commands.hand_over(resource, import.handle, self.handover);
        }
        Ok(())
    }

    fn issued(&self, _: Ticket) {
        for import in self.memories.iter().filter_map(|memory| memory.import()) {
            import.note(self.handover);
        }
    }
}
