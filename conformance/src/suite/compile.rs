//! The `compile` command, for a Vulkan driver whose GPU is absent. Each kernel test is built and launched, and what
//! comes back is not looked at. A few checks that need no kernel to run go with them.

use std::ffi::OsString;

use super::kernel::{self, Case};
use super::runner::{self, Running};
use super::{Suite, Test};
use crate::add_tests;
use crate::cl::Range;
use crate::cl::sys::*;
use crate::filter::Filter;
use crate::worker::Worker;
use crate::{Error, Result, Session, Target};

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    running: Running,
    /// The command that starts a copy of this program on the driver, such as one under an emulator [default: itself]
    #[arg(last = true)]
    worker: Vec<OsString>,
}

fn all() -> Suite {
    let mut suite = Suite::default();
    for (name, source) in kernel::SOURCES {
        if Case::parse(source).is_ok_and(|case| case.fails.is_none()) {
            suite.add(*name, |s| compile(s, source));
        }
    }
    add_tests!(suite, "device", [every_sub_group_size, deep_branches_in_a_large_group, svm_is_on_the_host]);
    suite
}

/// Returns whether nothing failed.
pub fn run(options: &Options) -> Result<bool> {
    let names = all().tests.into_iter().map(|test| test.name).filter(|name| options.filter.admits(name));
    if options.filter.list {
        Filter::print(names);
        return Ok(true);
    }
    let start = || Worker::start_through(&options.worker, "compile-worker", &options.running.target);
    runner::run_in(&start, names.collect(), &options.running)
}

pub fn serve(target: &Target) -> Result {
    let suite = all();
    runner::serve_with(target, |session, wanted| {
        let Test { run, .. } =
            suite.tests.iter().find(|test| test.name == wanted).ok_or(Error::failed("no such test"))?;
        run(session)
    })
}

fn compile(s: &Session, source: &str) -> Result {
    let case = Case::parse(source)?;
    // Only running a kernel could tell of this one.
    case.needs.iter().filter(|need| *need != "fp32_denormals").try_for_each(|need| s.require(need))?;
    case.require_room(s)?;
    let kernel = s.kernel(source, &case.options)?;
    let _buffers = kernel::set_arguments(s, &case, &kernel)?;
    s.queue.launch(&kernel, case.range)?;
    s.queue.finish()
}

/// Launches a kernel of one buffer in the largest group that it allows.
fn launch_largest_group(s: &Session, source: &str) -> Result {
    let (kernel, buffer) = (s.kernel(source, "-cl-std=CL3.0")?, s.zeros::<u32>(4096)?);
    let size: usize = kernel.group_info(s.device, CL_KERNEL_WORK_GROUP_SIZE)?;
    kernel.set_arg(0, &buffer)?;
    s.queue.launch(&kernel, Range::groups(size, size))?;
    s.queue.finish()
}

fn every_sub_group_size(s: &Session) -> Result {
    s.device.info::<Vec<usize>>(CL_DEVICE_SUB_GROUP_SIZES_INTEL)?.into_iter().try_for_each(|size| {
        let source = format!(
            "__attribute__((intel_reqd_sub_group_size({size})))
            kernel void k(global int *v) {{ v[get_sub_group_id()] = work_group_reduce_add(v[get_local_id(0)]); }}"
        );
        launch_largest_group(s, &source)
    })
}

/// Turnip ends the process if it is given this as it stands.
fn deep_branches_in_a_large_group(s: &Session) -> Result {
    (24..=48).step_by(4).try_for_each(|depth| {
        let arms = (0..depth).map(|arm| format!("if (v[i + {arm}] > {arm}) atomic_add(v + {arm}, i); else "));
        let source = format!(
            "kernel void k(global int *v) {{ int i = get_local_id(0); {} ; barrier(CLK_GLOBAL_MEM_FENCE); v[i] = v[i ^ 1]; }}",
            String::from_iter(arms)
        );
        launch_largest_group(s, &source)
    })
}

fn svm_is_on_the_host(s: &Session) -> Result {
    s.require_svm()?;
    [4096, 100 << 20].into_iter().try_for_each(|size| {
        let svm = s.context.svm(CL_MEM_READ_WRITE, size, 0)?;
        s.queue.with_svm(&svm, CL_MAP_WRITE, |words: &mut [u32]| words[size / 4 - 1] = 7)?;
        s.queue.finish()
    })
}
