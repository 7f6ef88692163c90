//! A process that is short of threads or of address space. Each test has a new process, with no threads or memory left
//! over from others.

use std::collections::HashSet;
use std::sync::mpsc::channel;
use std::time::Duration;

use super::chains::{self, Feed};
use super::{received, step, step_kernel};
use crate::cl::sys::*;
use crate::cl::{Code, ImageShape, Mem};
use crate::suite::Suite;
use crate::usage::Usage;
use crate::worker::{Outcome, Worker};
use crate::{Error, Result, Session, compare, ensure, ensure_eq, process};

pub fn register(suite: &mut Suite) {
    const NO_THREADS: &[(&str, &str)] = &[("SCORIA_FAILURES", "thread=1")];
    const DISCRETE: &[(&str, &str)] = &[("SCORIA_DISCRETE", "1")];
    add_alone(suite, "no_thread_for_commands", NO_THREADS, commands);
    add_alone(suite, "no_thread_for_callbacks", NO_THREADS, callbacks);
    add_alone(suite, "no_room_for_a_thread", &[], no_room_for_a_thread);
    add_alone(suite, "no_room_for_buffers", &[], |s| exhaust(s, |s| s.context.buffer(0, 48 << 20)));
    add_alone(suite, "no_room_for_small_buffers", DISCRETE, |s| exhaust(s, |s| s.context.buffer(0, 1 << 20)));
    add_alone(suite, "no_room_for_images", &[], |s| {
        s.require("__opencl_c_images")?;
        exhaust(s, |s| s.context.image(0, [CL_RGBA, CL_FLOAT], ImageShape::plane(2048, 1024)))
    });
    add_alone(suite, "maps_of_more_than_fits", DISCRETE, maps_of_more_than_fits);
    add_alone(suite, "maps_share_their_copies", DISCRETE, maps_share_their_copies);
    add_alone(suite, "held_writes_of_more_than_fits", DISCRETE, held_writes_of_more_than_fits);
}

/// Adds a test that runs in a worker of its own, with these variables.
fn add_alone(suite: &mut Suite, name: &str, variables: &'static [(&str, &str)], test: fn(&Session) -> Result) {
    const IS_ALONE: &str = "CONFORMANCE_TEST_IS_ALONE";
    const LIMIT: Duration = Duration::from_secs(60);
    let name = format!("api/shortage/{name}");
    suite.add(name.clone(), move |s| {
        if std::env::var_os(IS_ALONE).is_some() {
            return test(s);
        }
        s.require("scoria")?;
        let mut command = process::this_program()?;
        command.arg("test-worker").args(s.target.arguments()).env(IS_ALONE, "1").envs(variables.iter().copied());
        // glibc reserves 64 MiB for each thread that allocates, which may be before or after a test sets its limit.
        command.env("MALLOC_ARENA_MAX", "1");
        let mut worker = Worker::spawn(command)?;
        match worker.ask(&name, LIMIT)? {
            Outcome::Passed => worker.stop(LIMIT),
            Outcome::Failed(message) => Err(Error::Failed(message)),
            Outcome::Skipped(reason) => Err(Error::Unsupported(reason)),
        }
    });
}

/// Limits the address space to what is in use, and this much more.
fn leave_room(bytes: usize) -> Result {
    let most = (Usage::now()?.address_space + bytes) as u64;
    // SAFETY: the limit is a whole structure.
    ensure!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: most, rlim_max: most }) } == 0);
    Ok(())
}

/// Large transfers and long runs of held commands are what threads are for.
fn commands(s: &Session) -> Result {
    let mut model: Vec<u32> = (0..2 << 20).collect();
    let (kernel, buffer, gate) = (step_kernel(s)?, s.zeros::<u32>(model.len())?, s.context.user_event()?);
    let (data, mut seen) = (model.clone(), vec![0u32; model.len()]);
    // SAFETY: both arrays outlive the commands.
    unsafe { s.queue.start_write(&buffer, 0, &data) }?;
    s.queue.after(&[&gate], |q| q.marker())?;
    for turn in 0..5000u32 {
        s.queue.run(&kernel, 8, &[&buffer, &turn])?;
        step(&mut model[..8], turn);
    }
    // SAFETY: as above.
    unsafe { s.queue.start_read(&buffer, 0, &mut seen) }?;
    gate.set_status(CL_COMPLETE)?;
    s.queue.finish()?;
    compare(&seen, &model)
}

/// Nothing waits for the commands, or asks after them.
fn callback_of_a_fill(s: &Session, buffer: &Mem) -> Result {
    let (sender, statuses) = channel();
    let filled = s.queue.after(&[], |q| q.fill(buffer, &[7u32], 0, buffer.size()?))?;
    filled.on(CL_COMPLETE, move |status| sender.send(status).unwrap_or(()))?;
    ensure_eq!(received(&statuses)?, CL_COMPLETE);
    Ok(())
}

fn callbacks(s: &Session) -> Result {
    callback_of_a_fill(s, &s.zeros::<u32>(1 << 20)?)?;
    let (sender, ended) = channel();
    let feed = Feed::start(s, 1000, sender)?;
    received(&ended)??;
    compare(&s.read(&feed.buffer)?, &[1000u32])?;
    chains::user_events(s)
}

fn no_room_for_a_thread(s: &Session) -> Result {
    let (mut data, buffer) = (vec![0u32; 1 << 20], s.zeros::<u32>(1 << 20)?);
    // Whatever staging the transfer needs is there after this.
    s.queue.read_into(&buffer, 0, &mut data)?;
    leave_room(14 << 20)?;
    callback_of_a_fill(s, &buffer)?;
    // SAFETY: `data` outlives the wait.
    s.queue.after(&[], |q| unsafe { q.start_read(&buffer, 0, &mut data) })?.wait()?;
    ensure!(data.iter().all(|&word| word == 7));
    Ok(())
}

/// Makes and uses objects until one is refused. A GPU's memory may take no address space, and then none is.
fn exhaust(s: &Session, make: fn(&Session) -> Result<Mem>) -> Result {
    const ROOM: usize = 200 << 20;
    let (first, mut objects, mut bytes) = (s.upload(&[7u32; 1 << 16])?, Vec::new(), 0);
    let touch = |object: &Mem| match object.info::<u32>(CL_MEM_TYPE)? {
        CL_MEM_OBJECT_BUFFER => s.queue.fill(object, &[1u32], 0, 4096).and_then(|()| s.queue.finish()),
        _ => s.queue.write_image(object, [0; 3], [1; 3], &[1f32; 4]),
    };
    touch(&make(s)?)?;
    leave_room(ROOM)?;
    while bytes < 3 * ROOM {
        match make(s) {
            Ok(object) => {
                touch(&object)?;
                bytes += object.size()?;
                objects.push(object);
            }
            Err(Error::Call { code: Code(CL_MEM_OBJECT_ALLOCATION_FAILURE), .. }) => break,
            Err(error) => return Err(error),
        }
    }
    ensure!(bytes >= ROOM / 4, "only {bytes} bytes could be had");
    compare(&s.read(&first)?, &[7u32; 1 << 16])?;
    // What is released is there again, for the application too.
    drop(objects);
    s.queue.finish()?;
    ensure!(Vec::<u8>::new().try_reserve_exact(ROOM / 4).is_ok(), "the address space was not given back");
    touch(&make(s)?)
}

/// The copies of unmapped buffers make way for others, and nothing that was written is lost with them.
fn maps_of_more_than_fits(s: &Session) -> Result {
    const SIZE: usize = 34 << 20;
    let buffers = (0..8).map(|_| s.zeros::<u8>(SIZE)).collect::<Result<Vec<_>>>()?;
    leave_room(6 * SIZE)?;
    for (mark, buffer) in (1..).zip(&buffers) {
        let mapping = s.queue.map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, SIZE)?;
        mapping.bytes.fill(mark);
        s.queue.unmap(mapping)?;
        s.queue.finish()?;
    }
    for (mark, buffer) in (1..).zip(&buffers) {
        let mapping = s.queue.map(buffer, CL_MAP_READ, 0, SIZE)?;
        ensure!(mapping.bytes.iter().all(|&byte| byte == mark), "buffer {mark} has changed");
        s.queue.unmap(mapping)?;
        s.queue.finish()?;
    }
    Ok(())
}

/// Buffers that are mapped in turn need only a few copies between them. One that asked for host memory keeps its own.
fn maps_share_their_copies(s: &Session) -> Result {
    const SIZE: usize = 40 << 20;
    let address_of_map = |buffer: &Mem| -> Result<usize> {
        let mapping = s.queue.map(buffer, CL_MAP_READ, 0, SIZE)?;
        let address = mapping.bytes.as_ptr().addr();
        s.queue.unmap(mapping)?;
        s.queue.finish().map(|()| address)
    };
    let pinned = s.context.buffer(CL_MEM_ALLOC_HOST_PTR, SIZE)?;
    let (own, mut addresses) = (address_of_map(&pinned)?, HashSet::new());
    let buffers = (0..10).map(|_| s.context.buffer(0, SIZE)).collect::<Result<Vec<_>>>()?;
    for buffer in &buffers {
        let address = address_of_map(buffer)?;
        ensure_eq!(address_of_map(buffer)?, address);
        addresses.insert(address);
    }
    ensure!(addresses.len() <= 5, "{} buffers had {} copies", buffers.len(), addresses.len());
    ensure!(!addresses.contains(&own) && address_of_map(&pinned)? == own, "the pinned buffer lost its memory");
    Ok(())
}

/// Each write needs staging, since a launch is using the buffer. All can be enqueued, though the gate is shut.
fn held_writes_of_more_than_fits(s: &Session) -> Result {
    const WRITES: u32 = 1500;
    let kernel = s.kernel("kernel void k(global uint *v, global uint *sum) { *sum += *v; *v = 0; }", "")?;
    let (data, buffer, sum) = (vec![3u32; 1 << 18], s.zeros::<u32>(1 << 18)?, s.zeros::<u32>(1)?);
    s.queue.run(&kernel, 1, &[&buffer, &sum])?;
    s.queue.finish()?;
    leave_room(1 << 30)?;
    let gate = s.context.user_event()?;
    s.queue.after(&[&gate], |q| q.marker())?;
    for _ in 0..WRITES {
        // SAFETY: `data` outlives the blocking read.
        unsafe { s.queue.start_write(&buffer, 0, &data) }?;
        s.queue.launch(&kernel, 1)?;
    }
    gate.set_status(CL_COMPLETE)?;
    compare(&s.read(&sum)?, &[3 * WRITES])
}
