//! Launch geometry, and the order of launches that share memory.

use std::time::{Duration, Instant};

use super::{step, step_kernel};
use crate::cl::Range;
use crate::cl::sys::*;
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, ensure_refused, random, require};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/launch",
        [
            random_geometry,
            non_uniform_groups,
            largest_group,
            empty_range,
            errors,
            suggested_group_size,
            hazards_between_launches,
            hot_kernel_launched_differently,
            hot_kernel_with_aliased_arguments,
        ]
    );
}

/// Each work-item adds a digest of its ids to its own element, after a barrier.
const IDS: &str = "kernel void k(global uint *out) {
    size_t place = 0;
    uint digest = 0;
    for (int d = 2; d >= 0; d--) {
        place = place * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        digest = (((digest * 31 + get_global_id(d)) * 31 + get_local_id(d)) * 31 + get_group_id(d)) * 31;
        digest = (digest + get_local_size(d)) * 31 + get_num_groups(d);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[place] += digest;
}";

fn check_geometries(s: &Session, options: &str, round_up: bool) -> Result {
    let (kernel, mut rng) = (s.kernel(IDS, options)?, s.rng());
    for dimensions in [1, 2, 3, 1, 2, 3] {
        let local: Vec<_> = (0..dimensions).map(|_| rng.usize(1..=[200, 12, 5][dimensions - 1])).collect();
        let global = local.iter().map(|&size| rng.usize(1..5 * size).next_multiple_of(if round_up { size } else { 1 }));
        let range = Range::new(&global.collect::<Vec<_>>()).local(&local);
        let range = range.offset(&(0..dimensions).map(|_| rng.usize(..100)).collect::<Vec<_>>());
        let (global, local, offset) = (range.global, range.local.unwrap_or_default(), range.offset.unwrap_or_default());
        let digest = |place: usize| {
            let position = [place % global[0], place / global[0] % global[1], place / global[0] / global[1]];
            let ids = (0..3).rev().flat_map(|d| {
                let group = position[d] / local[d];
                let size = local[d].min(global[d] - group * local[d]);
                [position[d] + offset[d], position[d] % local[d], group, size, global[d].div_ceil(local[d])]
            });
            ids.fold(0u32, |digest, id| digest.wrapping_mul(31).wrapping_add(id as u32))
        };
        let expected: Vec<_> = (0..global.iter().product()).map(digest).collect();
        let out = s.zeros::<u32>(expected.len())?;
        s.queue.run(&kernel, range, &[&out])?;
        compare(&s.read(&out)?, &expected).map_err(|error| error.during(format!("{range:?}")))?;
    }
    Ok(())
}

fn random_geometry(s: &Session) -> Result {
    check_geometries(s, "", true)
}

fn non_uniform_groups(s: &Session) -> Result {
    require(s.device.info(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)?, "non-uniform work-groups")?;
    let (uniform, out) = (s.kernel(IDS, "-cl-std=CL3.0 -cl-uniform-work-group-size")?, s.zeros::<u32>(10)?);
    ensure_refused!(s.queue.run(&uniform, Range::groups(10, 4), &[&out]), CL_INVALID_WORK_GROUP_SIZE);
    check_geometries(s, "-cl-std=CL3.0", false)
}

fn largest_group(s: &Session) -> Result {
    let kernel = step_kernel(s)?;
    let size: usize = kernel.group_info(s.device, CL_KERNEL_WORK_GROUP_SIZE)?;
    let buffer = s.zeros::<u32>(2 * size)?;
    s.queue.run(&kernel, Range::groups(2 * size, size), &[&buffer, &4u32])?;
    compare(&s.read::<u32>(&buffer)?, &vec![4; 2 * size])
}

/// It runs nothing, but still has an event.
fn empty_range(s: &Session) -> Result {
    let (kernel, buffer) = (step_kernel(s)?, s.zeros::<u32>(4)?);
    s.queue.after(&[], |q| q.run(&kernel, [4, 0], &[&buffer, &1u32]))?.wait()?;
    compare(&s.read::<u32>(&buffer)?, &[0; 4])
}

fn errors(s: &Session) -> Result {
    let source = "kernel void k(void) {} kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(void) {}";
    let program = s.context.build(source, "-cl-std=CL1.2")?;
    let (kernel, largest) = (program.kernel("k")?, s.device.info::<usize>(CL_DEVICE_MAX_WORK_GROUP_SIZE)?);
    ensure_refused!(s.queue.launch(&kernel, Range::new(&[])), CL_INVALID_WORK_DIMENSION);
    ensure_refused!(s.queue.launch(&kernel, Range::groups(10, 4)), CL_INVALID_WORK_GROUP_SIZE);
    ensure_refused!(
        s.queue.launch(&kernel, Range::new(&[largest, 4]).local(&[largest / 2, 4])),
        CL_INVALID_WORK_GROUP_SIZE
    );
    ensure_refused!(s.queue.launch(&kernel, Range::new(&[8]).offset(&[usize::MAX - 2])), CL_INVALID_GLOBAL_OFFSET);
    ensure_refused!(s.queue.launch(&program.kernel("fixed")?, Range::groups(8, 8)), CL_INVALID_WORK_GROUP_SIZE);
    Ok(())
}

fn suggested_group_size(s: &Session) -> Result {
    type Suggest =
        unsafe extern "C" fn(cl_command_queue, cl_kernel, u32, *const usize, *const usize, *mut usize) -> i32;
    s.require("cl_khr_suggested_local_work_size")?;
    // SAFETY: that is the function's type.
    let suggest: Suggest = unsafe { s.device.platform()?.function("clGetKernelSuggestedLocalWorkSizeKHR") }?;
    let source = "kernel void k(global ulong2 *size) { *size = (ulong2)(get_local_size(0), get_local_size(1)); }";
    let (kernel, used) = (s.kernel(source, "")?, s.zeros::<usize>(2)?);
    for global in [[1024, 64], [35, 1], [3, 1000]] {
        let mut suggested = [0; 2];
        s.queue.run(&kernel, global, &[&used])?;
        // SAFETY: both arrays have two entries.
        let status = unsafe {
            suggest(s.queue.raw(), kernel.raw(), 2, std::ptr::null(), global.as_ptr(), suggested.as_mut_ptr())
        };
        crate::cl::check("clGetKernelSuggestedLocalWorkSizeKHR", status)?;
        compare(&s.read(&used)?, &suggested)?;
    }
    Ok(())
}

/// Read after write, write after read and write after write, each with a slow first kernel and a quick second.
fn hazards_between_launches(s: &Session) -> Result {
    let source = "kernel void k(global const uint *from, global uint *to, uint delay) {
        uint i = get_global_id(0), x = i;
        while (delay--) x = x * x | 1;
        uint late = x == 2;
        to[i + late] = from[i + late] + 1;
    }";
    let kernel = s.kernel(source, "")?;
    let cases = [([0, 1], [1, 2], [10, 11, 12]), ([0, 1], [2, 0], [31, 11, 30]), ([0, 1], [2, 1], [10, 31, 30])];
    for (slow, quick, expected) in cases {
        let buffers = [s.upload(&[10u32; 2])?, s.upload(&[20u32; 2])?, s.upload(&[30u32; 2])?];
        for ([from, to], delay) in [(slow, 200_000u32), (quick, 0)] {
            s.queue.run(&kernel, 2, &[&buffers[from], &buffers[to], &delay])?;
        }
        let seen = buffers.iter().map(|buffer| Ok(s.read::<u32>(buffer)?[1])).collect::<Result<Vec<_>>>()?;
        compare(&seen, &expected).map_err(|error| error.during(format!("{slow:?} then {quick:?}")))?;
    }
    Ok(())
}

/// Repeats a launch for long enough that a platform may specialise the kernel for it.
fn heat(s: &Session, mut launch: impl FnMut() -> Result) -> Result {
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(400) {
        launch()?;
        s.queue.finish()?;
    }
    Ok(())
}

/// What held for all earlier launches need not hold for the next.
fn hot_kernel_launched_differently(s: &Session) -> Result {
    const WORDS: usize = 1 << 20;
    let (kernel, buffer) = (step_kernel(s)?, s.zeros::<u32>(WORDS)?);
    heat(s, || s.queue.run(&kernel, Range::groups(WORDS, 256), &[&buffer, &1u32]))?;
    let mut model: Vec<u32> = random::bits(&mut s.rng(), WORDS);
    s.queue.write(&buffer, 0, &model)?;
    let ranges = [
        Range::groups(WORDS, 256),
        Range::groups(768, 256).offset(&[3]),
        Range::groups(1002, 6),
        10_007.into(),
        Range::groups(256, 256),
    ];
    for (turn, range) in (0u32..).zip(ranges) {
        s.queue.run(&kernel, range, &[&buffer, &turn])?;
        step(&mut model[range.offset.unwrap_or_default()[0]..][..range.global[0]], turn);
    }
    compare(&s.read(&buffer)?, &model)
}

fn hot_kernel_with_aliased_arguments(s: &Session) -> Result {
    const WORDS: usize = 1 << 20;
    let source = "kernel void k(global const uint *in, global uint *out) {
        size_t i = get_global_id(0);
        out[i] = in[i] + 1;
        out[i] += in[i];
    }";
    let (kernel, input, output) = (s.kernel(source, "")?, s.upload(&vec![5u32; WORDS])?, s.zeros::<u32>(WORDS)?);
    heat(s, || s.queue.run(&kernel, WORDS, &[&input, &output]))?;
    s.queue.run(&kernel, WORDS, &[&input, &input])?;
    compare(&s.read::<u32>(&output)?, &vec![11; WORDS])?;
    compare(&s.read::<u32>(&input)?, &vec![12; WORDS])
}
