//! The benchmark: the same checked work on several platforms, side by side. A row's name is `set/row`.

mod build;
mod chains;
mod chart;
mod clblast;
mod data;
mod device;
mod events;
mod footprint;
mod host;
mod isolation;
mod join;
mod kernels;
mod language;
mod narrow;
mod programs;
mod programs_report;
mod queues;
mod report;
pub mod runner;
mod scale;
mod sharing;
mod tiles;
mod timing;
mod transfers;
mod usm;

pub use footprint::serve_start_up;
pub use timing::{Bench, seconds, serve};

use crate::Result;

/// Every row.
pub fn all() -> Rows {
    let mut rows = Rows::default();
    host::register(&mut rows);
    device::register(&mut rows);
    kernels::register(&mut rows);
    language::register(&mut rows);
    narrow::register(&mut rows);
    build::register(&mut rows);
    events::register(&mut rows);
    queues::register(&mut rows);
    chains::register(&mut rows);
    transfers::register(&mut rows);
    usm::register(&mut rows);
    footprint::register(&mut rows);
    scale::register(&mut rows);
    sharing::register(&mut rows);
    tiles::register(&mut rows);
    clblast::register(&mut rows);
    rows
}

pub struct Row {
    pub name: String,
    /// Prepares the work, hands it once to one of [`Bench`]'s `measure` methods, and then checks its result.
    pub run: Box<dyn Fn(&Bench) -> Result>,
}

#[derive(Default)]
pub struct Rows {
    pub rows: Vec<Row>,
}

impl Rows {
    pub fn add(&mut self, name: impl Into<String>, run: impl Fn(&Bench) -> Result + 'static) {
        self.rows.push(Row { name: name.into(), run: Box::new(run) });
    }
}
