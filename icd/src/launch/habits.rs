//! What the disk cache remembers of a kernel that has been launched, so that the next process finds it ready.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use scoria_client::Key;
use scoria_interface::{decode, encode};
use scoria_locks::{Mutex, rank};
use scoria_settings::Mode;
use serde::{Deserialize, Serialize};

use super::compiled::Compiled;
use super::contest::Verdict;
use super::module::Module;
use crate::base::process;
use crate::shader::pipelines::{Constants, Effort};

const MOST_PIPELINES: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Record {
    /// Of the general code.
    pipelines: Vec<Constants>,
    verdicts: Vec<Verdict>,
}

#[derive(Default)]
pub struct Habits {
    /// As it is on disk, or soon will be.
    record: Arc<Mutex<rank::Habits, Record>>,
    /// How many pipelines the general code had when that was last brought up to date.
    noted_pipelines: AtomicUsize,
}

impl Habits {
    pub fn are_behind(&self, general: &Compiled) -> bool {
        self.noted_pipelines.load(Relaxed) != general.shader.made_count()
    }
}

fn key(module: &Module, index: usize) -> Key {
    module.source.key("habits", &module.functions[index].signature.name)
}

fn has_trials() -> bool {
    scoria_settings::get().variants == Mode::Auto
}

/// Loads what earlier processes have used of a kernel, as far as the caches have it. Returns whether there was any.
pub fn recall(module: &Arc<Module>, index: usize) -> bool {
    let stored = scoria_client::load_cached(key(module, index));
    let Some(record) = stored.and_then(|bytes| decode::<Record>(&bytes)) else { return false };
    let Ok(Some(general)) = module.general(index, Effort::Recall) else { return false };
    let function = &module.functions[index];
    for &constants in &record.pipelines {
        // A launch that needs it will try again, and report a failure.
        let _ = process::unless_exiting(|| general.shader.obtain(constants, Effort::Recall));
    }
    *function.habits.record.lock() = record.clone();
    if has_trials() {
        function.tuner.recall(module, index, &record.verdicts);
    }
    true
}

/// Brings the record up to date.
pub fn remember(module: &Module, index: usize) {
    let function = &module.functions[index];
    let Some(general) = function.loaded() else { return };
    let mut pipelines = general.shader.made();
    function.habits.noted_pipelines.store(pipelines.len(), Relaxed);
    pipelines.drain(..pipelines.len().saturating_sub(MOST_PIPELINES));
    let verdicts = has_trials().then(|| function.tuner.verdicts());

    let mut record = function.habits.record.lock();
    let latest = Record { pipelines, verdicts: verdicts.unwrap_or_else(|| record.verdicts.clone()) };
    if *record != latest {
        *record = latest;
        let record = function.habits.record.clone();
        scoria_client::store_cached(key(module, index), move || Some(encode(&*record.lock())));
    }
}
