//! How launches are spread over submissions, so that no job is long enough for a GPU to be reset. The trace tells.

use std::ops::RangeInclusive;

use super::{Suite, inner};
use crate::cl::sys::*;
use crate::cl::{CommandBuffer, Kernel, Mem, Range};
use crate::{Result, Session, compare, ensure};

/// Each adds 1 to a work-item's count.
const SOURCE: &str = "
size_t item() { return get_global_id(1) * get_global_size(0) + get_global_id(0); }
uchar one_after(uint turns) { uint x = item(); while (turns--) x = x * x | 1; return x != 2; }
kernel void straight(global uchar *counts, uint turns) { counts[item()] += 1; }
kernel void looping(global uchar *counts, uint turns) { counts[item()] += one_after(turns); }
kernel void printing(global uchar *counts, uint turns) {
    counts[item()] += one_after(turns);
    if (item() == 0 || item() == get_global_size(0) - 1) printf(\"an end\\n\");
}";

/// The submissions that each enqueue of a kernel or a command buffer may make, in turn.
type Expected = &'static [RangeInclusive<usize>];

const ANY: RangeInclusive<usize> = 0..=usize::MAX;
const CUT: RangeInclusive<usize> = 4..=16;
const WHOLE: RangeInclusive<usize> = 0..=1;

pub fn register(suite: &mut Suite) {
    add(suite, "first_launch_with_a_loop_is_cut", |s| launch_large(s, "looping", 3), &[CUT, ANY, WHOLE], 0);
    add(suite, "first_launch_without_a_loop_is_whole", |s| launch_large(s, "straight", 1), &[WHOLE], 0);
    add(suite, "launch_that_prints_is_cut", |s| launch_large(s, "printing", 1), &[CUT], 2);
    add(suite, "uneven_launch_is_cut", uneven_launch, &[CUT], 0);
    add(suite, "untimed_launches_end_their_batches", growing_argument, &[1..=1, ANY, ANY, ANY, 1..=1], 0);
    add(suite, "command_buffer_cuts_a_launch", |s| run_command_buffer(s, large(s)?, 1), &[CUT, ANY, WHOLE], 0);
    add(suite, "command_buffer_is_spread", |s| run_command_buffer(s, 64, 64), &[16..=33, ANY, WHOLE], 0);
}

fn add(suite: &mut Suite, name: &str, body: fn(&Session) -> Result, expected: Expected, printed_lines: usize) {
    let name = format!("jobs/{name}");
    suite.add(name.clone(), move |s| {
        s.require("scoria")?;
        if inner::is_this_process() {
            return body(s);
        }
        let trace = tempfile::NamedTempFile::new()?;
        let settings = [
            ("SCORIA_AS_GPU", "1".as_ref()),
            ("SCORIA_VARIANTS", "off".as_ref()),
            ("SCORIA_TRACE", trace.path().as_os_str()),
        ];
        let output = inner::run(s, &name, &settings)?;
        ensure!(output.matches("an end").count() == printed_lines, "the kernel printed: {output}");
        let made = submissions(&std::fs::read(trace.path())?)?;
        let is_expected = made.len() == expected.len() && made.iter().zip(expected).all(|(made, it)| it.contains(made));
        ensure!(is_expected, "the enqueues made {made:?} submissions, expected {expected:?}");
        Ok(())
    });
}

/// For each enqueue of a kernel or a command buffer. A call is traced when it returns, after its submissions.
fn submissions(trace: &[u8]) -> Result<Vec<usize>> {
    let (mut made, mut count) = (Vec::new(), 0);
    for span in serde_json::from_slice::<Vec<serde_json::Value>>(trace)? {
        match span["name"].as_str().unwrap_or_default() {
            "submit" => count += 1,
            "clEnqueueNDRangeKernel" | "clEnqueueCommandBufferKHR" => made.push(std::mem::take(&mut count)),
            call if call.starts_with("cl") => count = 0,
            _ => {}
        }
    }
    Ok(made)
}

/// Enough work-items to fill the device many times.
fn large(s: &Session) -> Result<usize> {
    Ok((s.device.info::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)? as usize) << 16)
}

fn prepare(s: &Session, name: &str, items: usize, range: impl Into<Range>) -> Result<(Kernel, Mem)> {
    let (kernel, counts) = (s.context.build(SOURCE, "-cl-std=CL3.0")?.kernel(name)?, s.zeros::<u8>(items)?);
    kernel.set_args(&[&counts, &1u32])?;
    // Recording a launch compiles it, so that its enqueue will not leave it to another thread.
    CommandBuffer::new(s.device, &s.queue)?.launch(&kernel, range)?;
    Ok((kernel, counts))
}

fn check_counts(s: &Session, counts: &Mem, launches: u8) -> Result {
    compare(&s.read::<u8>(counts)?, &vec![launches; counts.size()?])
}

fn launch_large(s: &Session, name: &str, launches: u8) -> Result {
    let (kernel, counts) = prepare(s, name, large(s)?, large(s)?)?;
    (1..=launches).try_for_each(|launched| {
        s.queue.launch(&kernel, large(s)?)?;
        check_counts(s, &counts, launched)
    })
}

fn uneven_launch(s: &Session) -> Result {
    let size = [515, large(s)? / 512 + 3];
    let range = Range::new(&size).local(&[16, 8]);
    let (kernel, counts) = prepare(s, "looping", size[0] * size[1], range)?;
    s.queue.launch(&kernel, range)?;
    check_counts(s, &counts, 1)
}

/// The last launch has an argument far larger than any that was timed.
fn growing_argument(s: &Session) -> Result {
    let (kernel, counts) = prepare(s, "looping", 64, 64)?;
    for turns in [1u32, 1, 1, 1, 1 << 16] {
        s.queue.run(&kernel, 64, &[&counts, &turns])?;
        s.queue.finish()?;
    }
    check_counts(s, &counts, 5)
}

fn run_command_buffer(s: &Session, items: usize, launches: u8) -> Result {
    let (kernel, counts) = prepare(s, "looping", items, items)?;
    let buffer = CommandBuffer::new(s.device, &s.queue)?;
    (0..launches).try_for_each(|_| buffer.launch(&kernel, items))?;
    buffer.finalize()?;
    (1..=3).try_for_each(|runs| {
        buffer.enqueue()?;
        check_counts(s, &counts, runs * launches)
    })
}
