//! Chains of launches that Scoria fuses, and some that it must not.
//!
//! Each test runs in a process of its own with fusion forced, and checks its results there. The log then shows which
//! chains were compiled.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use super::{Suite, inner, model};
use crate::capture::watch_stderr;
use crate::cl::sys::*;
use crate::cl::{Arg, CommandBuffer, Commands, Kernel, Mem, Program, Range};
use crate::generate::chain;
use crate::process::on_threads;
use crate::{Result, Session, call, compare, ensure, ensure_eq, ensure_refused, random};

/// Not a multiple of any number of lanes.
const COUNT: usize = 1001;
/// Sub-buffers start at multiples of this many words, which suits every device.
const PAGE: usize = 1024;
const PATIENCE: Duration = Duration::from_secs(60);

pub fn register(suite: &mut Suite) {
    add(suite, "every_form", every_form, &["plain+checked+returning+looping+pooled+spaced"]);
    add(suite, "other_counts", other_counts, &["checked+looping"]);
    add(suite, "neighbours", neighbours, &["next+plain", "mirror+plain"]);
    add(suite, "overlaps", overlaps, &["plain+checked"]);
    add(suite, "element_sizes", element_sizes, &["plain+quads", "bytes+widen"]);
    add(suite, "rounding", rounding, &["multiply+sum+tenth+quotient"]);
    add(suite, "programs", programs, &["k+k"]);
    add(suite, "repeats", repeats, &["plain+checked"]);
    add(suite, "events", events, &["plain+checked"]);
    add(suite, "user_events", user_events, &["plain+checked"]);
    add(suite, "other_queues", other_queues, &["plain+checked"]);
    add(suite, "releases", releases, &["plain+checked"]);
    add(suite, "pause", pause, &["plain+checked"]);
    suite.add("fusion/failure", failure);
    add_in_mode(suite, "threads", "force", threads, fuses_some);
    add_in_mode(suite, "generated", "force", generated, fuses_some);
    add_in_mode(suite, "model", "force", model::run_briefly, fuses_some);
    add_in_mode(suite, "learned", "auto", learned, |_| Ok(()));
    add_in_mode(suite, "off", "off", every_form, |output| expect_fused(output, &[]));
    add_in_mode(suite, "verify", "verify", every_form, |output| {
        let is_checked =
            output.contains("verify: kernel plain+checked+returning+looping+pooled+spaced is being checked");
        ensure!(is_checked && !output.contains(" differs"), "{output}");
        Ok(())
    });
}

fn add(suite: &mut Suite, name: &str, body: fn(&Session) -> Result, chains: &'static [&str]) {
    add_in_mode(suite, name, "force", body, |output| expect_fused(output, chains));
}

fn add_in_mode(
    suite: &mut Suite,
    name: &str,
    mode: &'static str,
    body: fn(&Session) -> Result,
    judge: impl Fn(&str) -> Result + 'static,
) {
    let name = format!("fusion/{name}");
    suite.add(name.clone(), move |s| {
        s.require("scoria")?;
        if inner::is_this_process() {
            return body(s);
        }
        judge(&inner::run(s, &name, &[("SCORIA_VARIANTS", mode.as_ref()), ("SCORIA_LOG", "1".as_ref())])?)
    });
}

/// The chains that a log says were compiled.
fn fused_chains(log: &str) -> BTreeSet<&str> {
    log.lines().filter_map(|line| Some(line.split_once("the chain ")?.1.split_once(" is fused")?.0)).collect()
}

fn expect_fused(log: &str, chains: &[&str]) -> Result {
    ensure!(fused_chains(log) == chains.iter().copied().collect(), "the chains should be {chains:?}: {log}");
    Ok(())
}

fn fuses_some(log: &str) -> Result {
    ensure!(!fused_chains(log).is_empty(), "nothing was fused: {log}");
    Ok(())
}

/// Each of these does `out[i] = out[i] * 31 + in[i]`, in a form of its own or with another index for `in`.
const KERNELS: &str = "
    #define ARGUMENTS global uint *out, global const uint *in, int n
    #define STEP(i, j) out[i] = out[i] * 31 + in[j]
    kernel void plain(ARGUMENTS) { STEP(get_global_id(0), get_global_id(0)); }
    kernel void checked(ARGUMENTS) { int i = get_global_id(0); if (i < n) STEP(i, i); }
    kernel void returning(ARGUMENTS) {
        uint i = get_group_id(0) * get_local_size(0) + get_local_id(0);
        if (i >= n) return;
        STEP(i, i);
    }
    kernel void looping(ARGUMENTS) { for (int i = get_global_id(0); i < n; i += get_global_size(0)) STEP(i, i); }
    kernel void pooled(global char *out_base, long out_offset, global const uint *in, long n) {
        int first = get_local_size(0) * get_group_id(0), own = get_local_id(0), size = get_global_size(0);
        global uint *out = (global uint *)(out_base + out_offset);
        for (long i = first + own; i < n; i += size) STEP(i, i);
    }
    kernel void spaced(ARGUMENTS, int start, int step) { int i = get_global_id(0); if (i < n) STEP(i, i * step + start); }
    kernel void next(ARGUMENTS) { STEP(get_global_id(0), get_global_id(0) + 1); }
    kernel void mirror(ARGUMENTS) { STEP(get_global_id(0), n - 1 - get_global_id(0)); }
    kernel void first(ARGUMENTS) { STEP(get_global_id(0), 0); }";

/// A buffer, and what it should hold.
struct Array {
    buffer: Mem,
    words: Vec<u32>,
}

impl Array {
    fn several<const N: usize>(s: &Session) -> Result<[Self; N]> {
        let rng = &mut s.rng();
        let array = |_| {
            let words = random::bits(rng, 3 * PAGE);
            Ok(Self { buffer: s.upload(&words)?, words })
        };
        let arrays = (0..N).map(array).collect::<Result<Vec<_>>>()?;
        Ok(arrays.try_into().ok().expect("there are so many"))
    }

    /// Models one of the kernels, which takes `input(i)` into element `i`.
    fn step(&mut self, count: usize, input: impl Fn(usize) -> u32) {
        step(&mut self.words[..count], input);
    }

    fn check(&self, s: &Session) -> Result {
        compare(&s.read(&self.buffer)?, &self.words)
    }
}

fn step(words: &mut [u32], input: impl Fn(usize) -> u32) {
    for (index, word) in words.iter_mut().enumerate() {
        *word = word.wrapping_mul(31).wrapping_add(input(index));
    }
}

/// A launch, whose code has been compiled so that it can follow another at once.
struct Launch {
    kernel: Kernel,
    range: Range,
}

impl Launch {
    fn new(
        s: &Session,
        program: &Program,
        name: &str,
        range: impl Into<Range>,
        arguments: &[&dyn Arg],
    ) -> Result<Self> {
        let (kernel, range) = (program.kernel(name)?, range.into());
        kernel.set_args(arguments)?;
        // Recording compiles, and runs nothing.
        CommandBuffer::new(s.device, &s.queue)?.launch(&kernel, range)?;
        Ok(Self { kernel, range })
    }

    /// Of a kernel with the usual arguments, and a work-item for each element.
    fn usual(s: &Session, program: &Program, name: &str, out: &Mem, input: &Mem) -> Result<Self> {
        Self::new(s, program, name, COUNT, &[out, input, &(COUNT as i32)])
    }

    fn on(&self, queue: &Commands) -> Result {
        queue.launch(&self.kernel, self.range)
    }
}

fn run_all(s: &Session, launches: &[Launch]) -> Result {
    launches.iter().try_for_each(|launch| launch.on(&s.queue))?;
    s.queue.finish()
}

fn every_form(s: &Session) -> Result {
    let (program, n) = (s.context.build(KERNELS, "")?, COUNT as i32);
    let [mut a, mut b, mut c, d] = Array::several(s)?;
    let (padded, few) = (Range::groups(1024, 64), Range::groups(96, 32));
    let launches = [
        Launch::usual(s, &program, "plain", &a.buffer, &b.buffer)?,
        Launch::new(s, &program, "checked", padded, &[&b.buffer, &a.buffer, &n])?,
        Launch::new(s, &program, "returning", padded, &[&a.buffer, &a.buffer, &n])?,
        Launch::new(s, &program, "looping", few, &[&b.buffer, &a.buffer, &n])?,
        Launch::new(s, &program, "pooled", few, &[&c.buffer, &12i64, &b.buffer, &(COUNT as i64)])?,
        Launch::new(s, &program, "spaced", padded, &[&a.buffer, &d.buffer, &n, &5, &3])?,
    ];
    run_all(s, &launches)?;
    a.step(COUNT, |i| b.words[i]);
    b.step(COUNT, |i| a.words[i]);
    let old = a.words.clone();
    a.step(COUNT, |i| old[i]);
    b.step(COUNT, |i| a.words[i]);
    step(&mut c.words[3..][..COUNT], |i| b.words[i]);
    a.step(COUNT, |i| d.words[3 * i + 5]);
    [a, b, c, d].iter().try_for_each(|array| array.check(s))
}

/// The same code serves any count that two launches agree on, and no other.
fn other_counts(s: &Session) -> Result {
    let (program, [mut a, mut b]) = (s.context.build(KERNELS, "")?, Array::several(s)?);
    let counts = [(1, 1), (1001, 1001), (1024, 1024), (2000, 2000), (2000, 1024), (7, 8), (0, 0), (-1, -1), (5, 5)];
    for (first, second) in counts {
        let launches = [
            Launch::new(s, &program, "checked", 1024, &[&a.buffer, &b.buffer, &first])?,
            Launch::new(s, &program, "looping", 64, &[&b.buffer, &a.buffer, &second])?,
        ];
        run_all(s, &launches)?;
        a.step(first.clamp(0, 1024) as usize, |i| b.words[i]);
        b.step(second.max(0) as usize, |i| a.words[i]);
        a.check(s).and(b.check(s)).map_err(|error| error.during(format!("counts {first} and {second}")))?;
    }
    Ok(())
}

/// A launch that reads other elements is fused only with those that do not write them.
fn neighbours(s: &Session) -> Result {
    let (program, [mut a, mut b, mut c]) = (s.context.build(KERNELS, "")?, Array::several(s)?);
    let launch = |name, out: &Array, input: &Array| Launch::usual(s, &program, name, &out.buffer, &input.buffer);
    for (name, start, stride) in [("next", 1, 1), ("mirror", COUNT - 1, -1), ("first", 0, 0)] {
        let index = |i: usize| start.wrapping_add_signed(stride * i as isize);
        run_all(s, &[launch("checked", &a, &c)?, launch(name, &b, &a)?])?;
        a.step(COUNT, |i| c.words[i]);
        b.step(COUNT, |i| a.words[index(i)]);
        run_all(s, &[launch(name, &b, &a)?, launch("checked", &a, &c)?])?;
        b.step(COUNT, |i| a.words[index(i)]);
        a.step(COUNT, |i| c.words[i]);
        if name != "first" {
            run_all(s, &[launch(name, &b, &a)?, launch("plain", &c, &b)?])?;
            b.step(COUNT, |i| a.words[index(i)]);
            c.step(COUNT, |i| b.words[i]);
        }
    }
    [a, b, c].iter().try_for_each(|array| array.check(s))
}

/// What counts is the bytes, through whichever objects and offsets they are reached.
fn overlaps(s: &Session) -> Result {
    let (program, [mut a, mut b]) = (s.context.build(KERNELS, "")?, Array::several(s)?);
    let (count, n) = (PAGE + 8, PAGE as i32 + 8);
    let [head, tail] = [0, PAGE].map(|start| a.buffer.sub_buffer(0, 4 * start, 8 * PAGE));
    let (head, tail) = (head?, tail?);
    let launch = |name, out: &Mem, input: &Mem| Launch::new(s, &program, name, count, &[out, input, &n]);

    run_all(s, &[launch("plain", &head, &b.buffer)?, launch("checked", &b.buffer, &a.buffer)?])?;
    a.step(count, |i| b.words[i]);
    b.step(count, |i| a.words[i]);

    run_all(s, &[launch("plain", &head, &b.buffer)?, launch("looping", &b.buffer, &tail)?])?;
    a.step(count, |i| b.words[i]);
    b.step(count, |i| a.words[PAGE + i]);

    let shifted = Launch::new(s, &program, "pooled", count, &[&a.buffer, &4i64, &b.buffer, &(count as i64)])?;
    run_all(s, &[shifted, launch("plain", &b.buffer, &a.buffer)?])?;
    step(&mut a.words[1..][..count], |i| b.words[i]);
    b.step(count, |i| a.words[i]);

    for stride in [0, 2] {
        let spaced = Launch::new(s, &program, "spaced", count, &[&b.buffer, &a.buffer, &n, &0, &stride])?;
        run_all(s, &[launch("plain", &a.buffer, &b.buffer)?, spaced])?;
        a.step(count, |i| b.words[i]);
        b.step(count, |i| a.words[i * stride as usize]);
    }
    a.check(s).and(b.check(s))
}

/// Elements may differ in type, but on the same bytes not in size.
fn element_sizes(s: &Session) -> Result {
    let source = "
        kernel void quads(global uchar4 *out, global const uchar4 *in, int n) { out[get_global_id(0)] = in[get_global_id(0)].wzyx; }
        kernel void bytes(global uchar *out, global const uint *in, int n) { out[get_global_id(0)] = in[get_global_id(0)]; }
        kernel void widen(global uint *out, global const uchar *in, int n) { out[get_global_id(0)] = in[get_global_id(0)]; }";
    let (program, [mut a, mut b]) = (s.context.build(KERNELS.to_owned() + source, "")?, Array::several(s)?);
    let launch = |name, out: &Array, input: &Array| Launch::usual(s, &program, name, &out.buffer, &input.buffer);
    let set_bytes = |a: &mut Array, b: &Array| {
        let bytes = bytemuck::cast_slice_mut::<_, u8>(&mut a.words);
        (0..COUNT).for_each(|i| bytes[i] = b.words[i] as u8);
    };

    run_all(s, &[launch("plain", &a, &b)?, launch("quads", &b, &a)?])?;
    a.step(COUNT, |i| b.words[i]);
    (0..COUNT).for_each(|i| b.words[i] = a.words[i].swap_bytes());

    run_all(s, &[launch("bytes", &a, &b)?, launch("plain", &b, &a)?])?;
    set_bytes(&mut a, &b);
    b.step(COUNT, |i| a.words[i]);
    a.check(s).and(b.check(s))?;

    run_all(s, &[launch("bytes", &a, &b)?, launch("widen", &b, &a)?])?;
    set_bytes(&mut a, &b);
    b.words[..COUNT].iter_mut().for_each(|word| *word &= 0xff);
    a.check(s).and(b.check(s))
}

/// A product is rounded before the next launch adds to it, and a stored constant is no constant to the next.
fn rounding(s: &Session) -> Result {
    let source = "
        #define i get_global_id(0)
        kernel void multiply(global float *out, global const float *in, int n) { out[i] = in[i] * in[i]; }
        kernel void sum(global float *out, global const float *in, int n) { out[i] -= 1.0f; }
        kernel void tenth(global float *out, global const float *in, int n) { out[i] = 0.1f; }
        kernel void quotient(global float *out, global const float *in, int n) { out[i] = in[i] / out[i] + native_log(out[i]); }";
    let (program, values) = (s.context.build(source, "")?, random::floats(&mut s.rng(), COUNT, 1.0..1.01));
    let (input, squares, quotients) = (s.upload(&values)?, s.zeros::<f32>(COUNT)?, s.zeros::<f32>(COUNT)?);
    let launch = |(name, out)| Launch::usual(s, &program, name, out, &input);
    let launches = [("multiply", &squares), ("sum", &squares), ("tenth", &quotients), ("quotient", &quotients)];
    let launches = launches.into_iter().map(launch).collect::<Result<Vec<_>>>()?;
    launches.chunks(1).try_for_each(|alone| run_all(s, alone))?;
    let apart = s.read::<u32>(&quotients)?;
    run_all(s, &launches)?;
    compare(&s.read::<f32>(&squares)?, &Vec::from_iter(values.iter().map(|x| x * x - 1.0)))?;
    compare(&s.read::<u32>(&quotients)?, &apart)
}

/// Programs have kernels, functions and tables of the same names. One with other arithmetic keeps that.
fn programs(s: &Session) -> Result {
    let source = "
        constant uint table[4] = {FIRST, 2, 3, 4};
        uint look_up(uint x) { return table[x % 4] * FIRST; }
        kernel void k(global uint *out, global const uint *in, int n) {
            out[get_global_id(0)] = out[get_global_id(0)] * 31 + look_up(in[get_global_id(0)]);
        }";
    let [mut a, mut b] = Array::several(s)?;
    for option in ["", "-cl-fp32-correctly-rounded-divide-sqrt"] {
        let programs =
            [s.context.build(source, "-DFIRST=5")?, s.context.build(source, &format!("-DFIRST=7 {option}"))?];
        let first = Launch::usual(s, &programs[0], "k", &a.buffer, &b.buffer)?;
        run_all(s, &[first, Launch::usual(s, &programs[1], "k", &b.buffer, &a.buffer)?])?;
        a.step(COUNT, |i| [5, 2, 3, 4][b.words[i] as usize % 4] * 5);
        b.step(COUNT, |i| [7, 2, 3, 4][a.words[i] as usize % 4] * 7);
    }
    a.check(s).and(b.check(s))
}

/// Two launches that can be fused, and their arrays.
struct Pair {
    launches: [Launch; 2],
    a: Array,
    b: Array,
}

impl Pair {
    fn new(s: &Session) -> Result<Self> {
        Self::of(s, &s.context.build(KERNELS, "")?)
    }

    fn of(s: &Session, program: &Program) -> Result<Self> {
        let [a, b] = Array::several(s)?;
        let first = Launch::usual(s, program, "plain", &a.buffer, &b.buffer)?;
        Ok(Self { launches: [first, Launch::usual(s, program, "checked", &b.buffer, &a.buffer)?], a, b })
    }

    fn model(&mut self, launch: usize) {
        let (out, input) = if launch == 0 { (&mut self.a, &self.b) } else { (&mut self.b, &self.a) };
        out.step(COUNT, |i| input.words[i]);
    }

    fn enqueue(&mut self, queue: &Commands, launch: usize) -> Result {
        self.model(launch);
        self.launches[launch].on(queue)
    }

    fn enqueue_both(&mut self, queue: &Commands) -> Result {
        self.enqueue(queue, 0).and_then(|()| self.enqueue(queue, 1))
    }

    fn check(&self, s: &Session) -> Result {
        self.a.check(s).and(self.b.check(s))
    }
}

/// A chain's failure reaches the next command, as a code that wrappers do not answer by trying again.
fn failure(s: &Session) -> Result {
    const NAMES: [&str; 2] = ["doomed_first", "doomed_second"];
    s.require("scoria")?;
    if !inner::is_this_process() {
        return inner::run_with_dying_compiler(s, "fusion/failure", &NAMES, &[("SCORIA_VARIANTS", "force".as_ref())]);
    }
    let build = |name| s.context.build(format!("kernel void {name}(global uint *v) {{ v[get_global_id(0)]++; }}"), "");
    let kernels = NAMES.iter().map(|name| build(name)?.kernel(name)).collect::<Result<Vec<_>>>()?;
    let buffer = s.zeros::<u32>(PAGE)?;
    // Alone, so that the chain's launches wait for no compiler.
    for kernel in &kernels {
        s.queue.run(kernel, PAGE, &[&buffer]).and_then(|()| s.queue.finish())?;
    }
    kernels.iter().try_for_each(|kernel| s.queue.run(kernel, PAGE, &[&buffer]))?;
    ensure_refused!(s.read::<u32>(&buffer), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    s.queue.fill(&buffer, &[7u32], 0, 4 * PAGE)?;
    compare(&s.read(&buffer)?, &[7u32; PAGE])
}

/// Each turn of a loop is a chain, and a kernel that is launched again and again is none.
fn repeats(s: &Session) -> Result {
    let mut pair = Pair::new(s)?;
    (0..20).try_for_each(|_| pair.enqueue_both(&s.queue))?;
    s.queue.finish()?;
    (0..20).try_for_each(|_| pair.enqueue(&s.queue, 0))?;
    pair.check(s)
}

/// Each way of asking after an event ends its wait, with no flush.
fn events(s: &Session) -> Result {
    let mut pair = Pair::new(s)?;
    for (way, asked) in (0..3).flat_map(|way| [(way, 0), (way, 1)]) {
        let first = s.queue.after(&[], |queue| pair.enqueue(queue, 0))?;
        let second = s.queue.after(&[&first], |queue| pair.enqueue(queue, 1))?;
        let event = [&first, &second][asked];
        match way {
            0 => event.wait()?,
            1 => {
                ensure!(event.status()? <= CL_SUBMITTED, "the launch has not been issued");
                while event.status()? > CL_COMPLETE {}
            }
            _ => {
                let (sender, receiver) = channel();
                event.on(CL_COMPLETE, move |status| _ = sender.send(status))?;
                ensure_eq!(receiver.recv_timeout(PATIENCE), Ok(CL_COMPLETE));
            }
        }
        ensure_eq!([first.status()?, second.status()?], [CL_COMPLETE; 2]);
        ensure_eq!(event.info::<u32>(CL_EVENT_COMMAND_TYPE)?, CL_COMMAND_NDRANGE_KERNEL);
    }
    let timed = s.context.queue(s.device, CL_QUEUE_PROFILING_ENABLE)?;
    let first = timed.after(&[], |queue| pair.enqueue(queue, 1))?;
    let second = timed.after(&[], |queue| pair.enqueue(queue, 0))?;
    timed.finish()?;
    ensure!(first.time(CL_PROFILING_COMMAND_END)? <= second.time(CL_PROFILING_COMMAND_START)?, "they overlap");
    pair.check(s)
}

/// A launch behind a user event holds up or fails none of those before it.
fn user_events(s: &Session) -> Result {
    let mut pair = Pair::new(s)?;
    for status in [CL_COMPLETE, -1] {
        let gate = s.context.user_event()?;
        let first = s.queue.after(&[], |queue| pair.enqueue(queue, 0))?;
        let second = s.queue.after(&[&gate], |queue| pair.launches[1].on(queue))?;
        if status == CL_COMPLETE {
            pair.model(1);
        }
        pair.enqueue_both(&s.queue)?;
        first.wait()?;
        ensure_eq!(second.status()?, CL_QUEUED);
        gate.set_status(status)?;
        pair.check(s)?;
        ensure_eq!(second.status()? == CL_COMPLETE, status == CL_COMPLETE);

        // The same event, now that it has ended.
        pair.enqueue(&s.queue, 0)?;
        let second = s.queue.after(&[&gate], |queue| pair.launches[1].on(queue))?;
        if status == CL_COMPLETE {
            pair.model(1);
        }
        pair.check(s)?;
        ensure_eq!(second.status()? == CL_COMPLETE, status == CL_COMPLETE);
    }
    Ok(())
}

/// Another queue's command follows the launches that were enqueued before it, with or without an event.
fn other_queues(s: &Session) -> Result {
    let (mut pair, other) = (Pair::new(s)?, s.context.queue(s.device, 0)?);
    pair.enqueue_both(&s.queue)?;
    compare(&other.read(&pair.b.buffer)?, &pair.b.words)?;
    pair.enqueue_both(&s.queue)?;
    pair.enqueue_both(&other)?;
    let first = s.queue.after(&[], |queue| pair.enqueue(queue, 0))?;
    other.after(&[&first], |queue| pair.enqueue(queue, 1))?.wait()?;
    pair.check(s)
}

/// All that a chain uses may be released before its end, the queue too.
fn releases(s: &Session) -> Result {
    extern "C" fn gone(_: cl_mem, sender: *mut c_void) {
        // SAFETY: this is the box made below, and a destructor is called once.
        let _ = unsafe { Box::from_raw(sender.cast::<Sender<()>>()) }.send(());
    }
    let (mut pair, queue, (sender, receiver)) = (Pair::new(s)?, s.context.queue(s.device, 0)?, channel::<()>());
    let sender = Box::into_raw(Box::new(sender)).cast();
    // SAFETY: the buffer is live, and `gone` gets the box that it expects.
    unsafe { call!(clSetMemObjectDestructorCallback(pair.a.buffer.raw(), Some(gone), sender)) }?;
    pair.enqueue_both(&queue)?;
    let Pair { launches, a, b } = pair;
    drop((launches, a));
    // This must not take the place of the buffer that the chain still needs.
    let newcomer = s.upload(&[7u32; 3 * PAGE])?;
    drop(queue);
    ensure!(receiver.recv_timeout(PATIENCE).is_ok(), "the buffer was never freed");
    compare(&s.read(&newcomer)?, &[7u32; 3 * PAGE])?;
    b.check(s)
}

/// Launches do not wait for ever for another.
fn pause(s: &Session) -> Result {
    let mut pair = Pair::new(s)?;
    let log = watch_stderr(|printed| {
        pair.enqueue_both(&s.queue)?;
        let start = Instant::now();
        while fused_chains(&printed()?).is_empty() {
            ensure!(start.elapsed() < PATIENCE, "the launches were never issued");
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    })?;
    eprint!("{log}");
    pair.check(s)
}

/// Threads break into each other's chains, on one queue and on several.
fn threads(s: &Session) -> Result {
    let program = s.context.build(KERNELS, "")?;
    on_threads(4, |thread| {
        let (mut pair, own) = (Pair::of(s, &program)?, s.context.queue(s.device, 0)?);
        let (queue, mut rng) = (if thread < 2 { &s.queue } else { &own }, random::Rng::with_seed(thread as u64));
        for _ in 0..500 {
            pair.enqueue(queue, 0)?;
            let event = queue.after(&[], |queue| pair.enqueue(queue, 1))?;
            match rng.u8(..8) {
                0 => event.wait()?,
                1 => queue.flush()?,
                2 => compare(&queue.read(&pair.b.buffer)?, &pair.b.words)?,
                _ => {}
            }
        }
        queue.finish().and_then(|()| pair.check(s))
    })
}

fn generated(s: &Session) -> Result {
    const CHAINS: u64 = 12;
    (0..CHAINS).try_for_each(|number| chain::check(s, CHAINS * s.target.seed + number))
}

/// Unforced, a chain that repeats is compiled and tried. Launches that only start like it still give their results.
fn learned(s: &Session) -> Result {
    let (mut pair, start) = (Pair::new(s)?, Instant::now());
    watch_stderr(|printed| {
        while !printed()?.contains("the chain plain+checked is fused") || !printed()?.contains("as fast when fused") {
            ensure!(start.elapsed() < PATIENCE, "the chain has had no trial: {}", printed()?);
            (0..200).try_for_each(|_| pair.enqueue_both(&s.queue))?;
            pair.check(s)?;
        }
        Ok(())
    })?;
    let rng = &mut s.rng();
    for _ in 0..300 {
        match rng.u8(..8) {
            0 => pair.check(s)?,
            1 => std::thread::sleep(Duration::from_millis(1)),
            2..5 => pair.enqueue(&s.queue, rng.usize(..2))?,
            _ => pair.enqueue_both(&s.queue)?,
        }
    }
    pair.check(s)
}
