//! Prepares all workloads at once, and then runs each on one platform after another, with nothing beside it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Workload;
use super::job::{Job, Settings};
use crate::bench::footprint::run_a_kernel;
use crate::bench::isolation::Isolation;
use crate::bench::report::{Cell, Measured};
use crate::bench::timing::median;
use crate::cl::Device;
use crate::{Error, Result, process};

/// Hands each workload's row to `record`, with a cell for each device.
pub fn measure(
    workloads: &[Workload],
    devices: &[Device],
    settings: &Settings,
    mut record: impl FnMut(Measured) -> Result,
) -> Result {
    if workloads.is_empty() {
        return Ok(());
    }
    let scratch = tempfile::tempdir()?;
    let inputs = |workload: &Workload| scratch.path().join(&workload.name);
    let isolations =
        devices.iter().map(|device| Isolation::new(Some(device.platform()?))).collect::<Result<Vec<_>>>()?;
    let prepared = prepare_all(workloads, settings, inputs)?;
    for (device, isolation) in devices.iter().zip(&isolations) {
        // The first program to start should not be the one that waits for the driver's files to come from the disk.
        let home = tempfile::tempdir()?;
        let job = Job { settings, case: "", inputs: home.path(), home: home.path(), isolation };
        let platform = device.platform()?.name();
        run_a_kernel(job.this_program()?, &platform).map_err(|error| error.during(format_args!("{platform} alone")))?;
    }
    for (workload, prepared) in workloads.iter().zip(prepared) {
        let inputs = inputs(workload);
        let cell = |(&device, isolation)| match &prepared {
            Ok(()) => cold_then_warm(workload, settings, &inputs, device, isolation).unwrap_or_else(|e| stopped(&e)),
            Err(error) => stopped(error),
        };
        let cells = devices.iter().zip(&isolations).map(cell).collect();
        record(Measured { name: workload.name.clone(), cells })?;
    }
    Ok(())
}

fn prepare_all(
    workloads: &[Workload],
    settings: &Settings,
    inputs: impl Fn(&Workload) -> PathBuf + Sync,
) -> Result<Vec<Result>> {
    // With no platform, a reference cannot come from the one that it is to check.
    let isolation = &Isolation::new(None)?;
    let prepare = |workload: &Workload| {
        let inputs = &inputs(workload);
        std::fs::create_dir_all(inputs)?;
        let job = Job { settings, case: workload.case, inputs, home: inputs, isolation };
        workload.program.prepare(&job).map_err(|error| error.during("preparing"))
    };
    let mut results: Vec<Result> = workloads.iter().map(|_| Ok(())).collect();
    process::pool(
        workloads.iter().enumerate(),
        process::cores(),
        |items, send| items.for_each(|(index, workload)| send((index, prepare(workload)))),
        |(index, result)| results[index] = result,
    );
    Ok(results)
}

fn cold_then_warm(
    workload: &Workload,
    settings: &Settings,
    inputs: &Path,
    device: Device,
    isolation: &Isolation,
) -> Result<Cell> {
    let home = tempfile::tempdir()?;
    let job = Job { settings, case: workload.case, inputs, home: home.path(), isolation };
    let cold = workload.program.run(&job, device, Duration::ZERO).map_err(|error| error.during("cold"))?.first;
    let warm = workload.program.run(&job, device, settings.steady);
    let mut warm = warm.map_err(|error| error.during(format_args!("warm, after {cold:.2} s from cold")))?;
    // The earlier half of the samples is the warm-up.
    let half = warm.samples.len() / 2;
    Ok(Cell::Program { cold, warm: warm.first, steady: median(&mut warm.samples[half..]) })
}

fn stopped(error: &Error) -> Cell {
    match error {
        Error::Unsupported(_) => Cell::Skipped(error.to_string()),
        _ => Cell::Failed(error.to_string()),
    }
}
