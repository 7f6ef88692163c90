//! Timing on a device without timestamps. A timed command has a batch to itself, and a thread notes when that runs.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use scoria_vulkan::Timeline;

use crate::base::clock;
use crate::base::workers::Workers;

/// When a batch was seen to start and to end.
#[derive(Default)]
pub struct Sighting {
    started: OnceLock<u64>,
    ended: OnceLock<u64>,
}

impl Sighting {
    /// Has a thread of `workers` watch a batch that has been submitted.
    pub fn start(workers: &'static Workers, timeline: &'static Timeline, serial: u64) -> Arc<Self> {
        let sighting = Arc::new(Self::default());
        let (shared, is_queued) = (sighting.clone(), timeline.poll().is_ok_and(|reached| reached + 1 < serial));
        workers.spawn(move || {
            let note = |serial, time: &OnceLock<u64>| {
                if timeline.wait(serial, Duration::ZERO).is_ok() {
                    time.get_or_init(clock::now);
                }
            };
            if is_queued {
                note(serial - 1, &shared.started);
            }
            note(serial, &shared.ended);
        });
        sighting
    }

    /// The start and end of a batch that has ended. What the thread has not seen is bounded by what is known.
    pub fn times(&self, submitted: u64, previous_end: u64) -> [u64; 2] {
        let start = self.started.get().copied().unwrap_or(submitted).max(previous_end);
        [start, self.ended.get().copied().unwrap_or_else(clock::now).max(start + 1)]
    }
}
