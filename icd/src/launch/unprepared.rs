//! A launch that is enqueued before its code or pipeline exists. It waits in its queue while another thread compiles.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use scoria_interface::Usage;

use super::arguments::{Arguments, lay_out_locals};
use super::compiled::Compiled;
use super::module::Module;
use super::{Launch, Wish};
use crate::base::error::Result;
use crate::base::handle::Shared;
use crate::base::printer::Printer;
use crate::base::workers;
use crate::command::Command;
use crate::engine::work::{Encoder, Route, Routing};
use crate::memory::Memory;
use crate::shader::pipelines::Effort;

pub struct Unprepared {
    printer: Arc<Printer>,
    module: Arc<Module>,
    index: usize,
    arguments: Arguments,
    wish: Wish,
    launch: OnceLock<Result<Launch>>,
}

impl Unprepared {
    /// Starts the compiling. Gives none if the launch may be an error, which its enqueue has to report.
    pub fn begin(
        printer: &Arc<Printer>,
        module: &Arc<Module>,
        index: usize,
        arguments: Arguments,
        wish: Wish,
    ) -> Option<Arc<Self>> {
        let function = &module.functions[index];
        let limit = u64::from(module.engine.device.adapter.limits.shared_memory_bytes);
        // The built-in library's local memory is not foreseen, and takes less than half. With the code, the launch has
        // been checked already.
        let own_bytes = function.signature.demands.most_local_bytes.min(limit);
        let local_bytes = lay_out_locals(function, own_bytes, &mut arguments.values.clone());
        if function.failures() > 0 || function.loaded().is_none() && local_bytes > limit / 2 {
            return None;
        }
        let (printer, launch) = (printer.clone(), OnceLock::new());
        let unprepared = Arc::new(Self { printer, module: module.clone(), index, arguments, wish, launch });

        // A run of like launches needs one thread, and would otherwise take them all to wait for it.
        let mut sizes = DefaultHasher::new();
        (wish.range.global, wish.range.group, local_bytes).hash(&mut sizes);
        let sizes = sizes.finish() | 1;
        if function.anticipation.last_wish.swap(sizes, Relaxed) != sizes {
            let unprepared = Arc::downgrade(&unprepared);
            workers::PREPARATIONS.spawn(move || _ = unprepared.upgrade().map(|it| it.prepare(true)));
        }
        Some(unprepared)
    }

    fn make(&self, effort: Effort) -> Result<Option<Launch>> {
        let function = &self.module.functions[self.index];
        // The launches that waited for one attempt must not each make another.
        if function.failures() > 0 && function.loaded().is_none() {
            return Err(Compiled::FAILURE);
        }
        Launch::new(&self.printer, &self.module, self.index, self.arguments.clone(), self.wish, effort)
    }

    fn launch(&self) -> &Launch {
        self.launch.get().and_then(|launch| launch.as_ref().ok()).expect("only a prepared command is issued")
    }
}

impl Command for Arc<Unprepared> {
    fn name(&self) -> &str {
        &self.module.functions[self.index].signature.name
    }

    fn prepare(&self, may_block: bool) -> Result<bool> {
        if self.launch.get().is_none()
            && let Some(made) = self.make(if may_block { Effort::Compile } else { Effort::Recall }).transpose()
        {
            // Another thread may have been quicker.
            let _ = self.launch.set(made);
        }
        self.launch.get().map_or(Ok(false), |launch| launch.as_ref().map(|_| true).map_err(|&error| error))
    }

    fn memories(&self, visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {
        self.launch().memories(visit);
    }

    fn untraced(&self) -> Usage {
        self.launch().untraced()
    }

    fn route(&self, routing: &mut Routing) -> Route {
        self.launch().route(routing)
    }

    fn steps(&self) -> u64 {
        self.launch().steps()
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        self.launch().encode(encoder)
    }
}
