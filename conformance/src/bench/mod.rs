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

pub use footprint::serve_start_up;
pub use timing::{Bench, seconds, serve};

use crate::Result;

/// The sets whose joint mean is the headline figure.
const HEADLINE_SETS: [&str; 2] = ["host", "device"];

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
    footprint::register(&mut rows);
    scale::register(&mut rows);
    sharing::register(&mut rows);
    tiles::register(&mut rows);
    clblast::register(&mut rows);
    rows
}

pub struct Row {
    pub name: String,
    /// The speed-up that Scoria aims for over NVIDIA's OpenCL.
    pub target: Option<f64>,
    /// Prepares the work, hands it once to one of [`Bench`]'s `measure` methods, and then checks its result.
    pub run: Box<dyn Fn(&Bench) -> Result>,
}

#[derive(Default)]
pub struct Rows {
    pub rows: Vec<Row>,
}

impl Rows {
    pub fn add(&mut self, name: impl Into<String>, run: impl Fn(&Bench) -> Result + 'static) {
        self.rows.push(Row { name: name.into(), target: None, run: Box::new(run) });
    }

    pub fn add_with_target(&mut self, name: impl Into<String>, target: f64, run: impl Fn(&Bench) -> Result + 'static) {
        self.rows.push(Row { name: name.into(), target: Some(target), run: Box::new(run) });
    }
}
