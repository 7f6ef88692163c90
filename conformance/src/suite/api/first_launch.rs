//! Launches of kernels that are still being compiled, and of group sizes that are new to a kernel.

use super::{STEP, step};
use crate::cl::sys::*;
use crate::cl::{Kernel, Range};
use crate::suite::{Suite, inner};
use crate::{Result, Session, add_tests, compare, ensure, ensure_eq, ensure_refused};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/first_launch",
        [
            keeps_its_arguments_and_order,
            a_write_takes_its_bytes,
            another_queue_follows,
            outlives_its_program,
            new_sizes_have_right_ids,
            sums_side_by_side,
            a_late_failure_is_reported,
            a_second_process_is_ready,
        ]
    );
}

const WORDS: usize = 64;

/// A [`STEP`] kernel that no cache has.
fn new_kernel(s: &Session) -> Result<Kernel> {
    s.kernel(&format!("constant ulong salt = {}; {STEP}", fastrand::u32(..)), "")
}

fn keeps_its_arguments_and_order(s: &Session) -> Result {
    let (kernels, buffer) = ([new_kernel(s)?, new_kernel(s)?, new_kernel(s)?], s.zeros::<u32>(WORDS)?);
    let mut model = [0; WORDS];
    // More than the driver will hold.
    for (add, kernel) in (0..6000u32).zip(kernels.iter().cycle()) {
        s.queue.run(kernel, WORDS, &[&buffer, &add])?;
        step(&mut model, add);
    }
    compare(&s.read(&buffer)?, &model)
}

/// Programs reuse the source of a small write at once, since other drivers have copied it by then.
fn a_write_takes_its_bytes(s: &Session) -> Result {
    s.require("scoria")?;
    let (buffer, mut bytes) = (s.zeros::<u32>(WORDS)?, [7u32; WORDS]);
    s.queue.run(&new_kernel(s)?, WORDS, &[&buffer, &1u32])?;
    // SAFETY: the array outlives the read below, and the test is whether the driver is done with it sooner.
    unsafe { s.queue.start_write(&buffer, 0, &bytes) }?;
    std::hint::black_box(&mut bytes).fill(9);
    compare(&s.read(&buffer)?, &[7u32; WORDS])
}

fn another_queue_follows(s: &Session) -> Result {
    s.require("scoria")?;
    let (other, buffer) = (s.context.queue(s.device, 0)?, s.zeros::<u32>(WORDS)?);
    s.queue.run(&new_kernel(s)?, WORDS, &[&buffer, &5u32])?;
    compare(&other.read(&buffer)?, &[5u32; WORDS])
}

fn outlives_its_program(s: &Session) -> Result {
    let (queue, buffer) = (s.context.queue(s.device, 0)?, s.zeros::<u32>(WORDS)?);
    let launched = queue.after(&[], |queue| queue.run(&new_kernel(s)?, WORDS, &[&buffer, &5u32]))?;
    drop(queue);
    launched.wait()?;
    compare(&s.read(&buffer)?, &[5u32; WORDS])
}

const IDS: &str = "kernel void k(global uint *out) {
    global uint *own = out + 15 * get_global_linear_id();
    for (int axis = 0; axis < 3; axis++) {
        *own++ = get_global_id(axis);
        *own++ = get_local_id(axis);
        *own++ = get_group_id(axis);
        *own++ = get_local_size(axis);
        *own++ = get_num_groups(axis);
    }
}";

fn new_sizes_have_right_ids(s: &Session) -> Result {
    ensure!(s.device.info::<usize>(CL_DEVICE_MAX_WORK_GROUP_SIZE)? >= 120);
    let (kernel, mut rng) = (s.kernel(IDS, "-cl-std=CL3.0")?, s.rng());
    let is_uneven = s.device.info::<u32>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)? != 0;
    for _ in 0..40 {
        let local = [rng.usize(1..=10), rng.usize(1..=4), rng.usize(1..=3)];
        let global = local.map(|size| size * rng.usize(1..5) + if is_uneven { rng.usize(0..size) } else { 0 });
        let offset = [(); 3].map(|()| rng.usize(0..1000));
        let items: usize = global.iter().product();
        // The last word shows a work-item too many.
        let out = s.zeros::<u32>(15 * items + 1)?;
        s.queue.run(&kernel, Range::new(&global).local(&local).offset(&offset), &[&out])?;
        let mut expected = Vec::new();
        for item in 0..items {
            let position = [item % global[0], item / global[0] % global[1], item / global[0] / global[1]];
            for (axis, at) in position.into_iter().enumerate() {
                let (size, group) = (local[axis], at / local[axis]);
                let own_size = size.min(global[axis] - group * size);
                let ids = [offset[axis] + at, at % size, group, own_size, global[axis].div_ceil(size)];
                expected.extend(ids.map(|id| id as u32));
            }
        }
        expected.push(0);
        compare(&s.read(&out)?, &expected)?;
    }
    Ok(())
}

/// Launches that only add need no order among themselves, but what reads the sums follows them all.
fn sums_side_by_side(s: &Session) -> Result {
    let add = s.kernel("kernel void k(global uint *v, uint n) { atomic_add(v + get_global_id(0) % 64, n); }", "")?;
    let (scale, buffer, mut model) = (new_kernel(s)?, s.zeros::<u32>(WORDS)?, [0u32; WORDS]);
    for round in 0..50u32 {
        for amount in [round, 3, 5] {
            s.queue.run(&add, 100 * WORDS, &[&buffer, &amount])?;
            model = model.map(|sum| sum.wrapping_add(100 * amount));
        }
        s.queue.run(&scale, WORDS, &[&buffer, &round])?;
        step(&mut model, round);
    }
    compare(&s.read(&buffer)?, &model)
}

fn a_late_failure_is_reported(s: &Session) -> Result {
    s.require("scoria")?;
    if !inner::is_this_process() {
        return inner::run_with_dying_compiler(s, "api/first_launch/a_late_failure_is_reported", &["doomed"], &[]);
    }
    let build = |value: u32| s.context.build(format!("kernel void doomed(global uint *v) {{ *v = {value}; }}"), "");
    let program = build(1)?;
    let (doomed, buffer) = (program.kernel("doomed")?, s.zeros::<u32>(WORDS)?);
    // Whichever of the two calls learns of the failure reports it.
    ensure_refused!(s.queue.run(&doomed, 1, &[&buffer]).and_then(|()| s.queue.finish()), CL_OUT_OF_RESOURCES);
    ensure!(program.build_info::<String>(CL_PROGRAM_BUILD_LOG)?.contains("last words"));
    ensure_refused!(s.queue.run(&doomed, 1, &[&buffer]), CL_OUT_OF_RESOURCES);
    // PyOpenCL would repeat a read that lacked resources, and take the old contents for the kernel's.
    if s.queue.run(&build(2)?.kernel("doomed")?, 1, &[&buffer]).is_ok() {
        ensure_refused!(s.read::<u32>(&buffer), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
    s.queue.run(&new_kernel(s)?, WORDS, &[&buffer, &5u32])?;
    compare(&s.read(&buffer)?, &[5u32; WORDS])
}

/// Its pipelines are made before its first enqueue begins, and nothing is compiled.
fn a_second_process_is_ready(s: &Session) -> Result {
    s.require("scoria")?;
    if inner::is_this_process() {
        let source = "kernel void k(global uint *v) { local uint own[64]; own[get_local_id(0)] = 2;
            barrier(CLK_LOCAL_MEM_FENCE); v[get_global_id(0)] += own[0]; }";
        let (kernel, buffer) = (s.kernel(source, "")?, s.upload(&[0u32; WORDS])?);
        for size in [8, 32] {
            s.queue.run(&kernel, Range::groups(WORDS, size), &[&buffer])?;
        }
        return compare(&s.read(&buffer)?, &[4u32; WORDS]);
    }
    let (cache, trace) = (tempfile::tempdir()?, tempfile::NamedTempFile::new()?);
    let settings = [
        ("SCORIA_CACHE", "1".as_ref()),
        ("SCORIA_CACHE_DIR", cache.path().as_os_str()),
        ("SCORIA_VARIANTS", "off".as_ref()),
        ("SCORIA_TRACE", trace.path().as_os_str()),
    ];
    for _ in 0..2 {
        inner::run(s, "api/first_launch/a_second_process_is_ready", &settings)?;
    }
    let spans = serde_json::from_slice::<Vec<serde_json::Value>>(&std::fs::read(trace.path())?)?;
    let thread = spans.iter().find(|span| span["name"] == "clCreateKernel").map(|span| &span["tid"]);
    ensure!(!spans.iter().any(|span| span["name"] == "compile kernel"));
    let own = spans.iter().filter(|span| Some(&span["tid"]) == thread).filter_map(|span| span["name"].as_str());
    let since_build = own.skip_while(|&name| name != "clBuildProgram").take_while(|&name| name != "clCreateKernel");
    ensure_eq!(since_build.filter(|&name| name == "create pipeline").count(), 2);
    Ok(())
}
