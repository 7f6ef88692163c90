//! Events: wait lists, user events, callbacks and profiling.

use std::ptr::{null, null_mut};
use std::sync::mpsc::channel;

use super::{MOMENT, received, step, step_kernel};
use crate::cl::Event;
use crate::cl::sys::*;
use crate::suite::Suite;
use crate::{Result, Session, add_tests, call, compare, ensure, ensure_eq, ensure_refused};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/event",
        [
            reports_its_command,
            chain_across_queues,
            thousands_behind_a_user_event,
            user_event_set_by_another_thread,
            failure_reaches_only_dependants,
            callbacks_for_every_status,
            callback_enqueues_more_work,
            complete_in_order,
            profiling_times_are_ordered,
            profiling_errors,
            user_event_errors,
            wait_list_errors,
        ]
    );
}

fn reports_its_command(s: &Session) -> Result {
    let (kernel, buffer) = (step_kernel(s)?, s.zeros::<u32>(8)?);
    let events = [
        (s.queue.after(&[], |q| q.run(&kernel, 8, &[&buffer, &1u32]))?, CL_COMMAND_NDRANGE_KERNEL),
        (s.queue.after(&[], |q| q.write(&buffer, 0, &[1u32]))?, CL_COMMAND_WRITE_BUFFER),
        (s.queue.after(&[], |q| q.read_into(&buffer, 0, &mut [0u32]))?, CL_COMMAND_READ_BUFFER),
        (s.queue.after(&[], |q| q.copy(&buffer, 0, &buffer, 4, 4))?, CL_COMMAND_COPY_BUFFER),
        (s.queue.after(&[], |q| q.fill(&buffer, &[0u8], 0, 4))?, CL_COMMAND_FILL_BUFFER),
        (s.queue.after(&[], |q| q.marker())?, CL_COMMAND_MARKER),
        (s.queue.after(&[], |q| q.barrier())?, CL_COMMAND_BARRIER),
    ];
    s.queue.finish()?;
    for (event, kind) in events {
        ensure_eq!(event.info::<u32>(CL_EVENT_COMMAND_TYPE)?, kind);
        ensure_eq!(event.info::<usize>(CL_EVENT_COMMAND_QUEUE)?, s.queue.raw() as usize);
        ensure_eq!(event.info::<usize>(CL_EVENT_CONTEXT)?, s.context.raw() as usize);
        ensure_eq!(event.status()?, CL_COMPLETE);
    }
    Ok(())
}

fn chain_across_queues(s: &Session) -> Result {
    let queues = [s.context.queue(s.device, 0)?, s.context.queue(s.device, 0)?, s.context.queue(s.device, 0)?];
    let (kernel, buffer, mut model) = (step_kernel(s)?, s.zeros::<u32>(1 << 14)?, vec![0; 1 << 14]);
    let mut last = s.queue.after(&[], |q| q.marker())?;
    s.queue.flush()?;
    for (turn, queue) in (0..60u32).zip(queues.iter().cycle()) {
        last = queue.after(&[&last], |q| q.run(&kernel, model.len(), &[&buffer, &turn]))?;
        queue.flush()?;
        step(&mut model, turn);
    }
    last.wait()?;
    compare(&s.read(&buffer)?, &model)
}

/// Each launch keeps the arguments it was enqueued with, and none starts early.
fn thousands_behind_a_user_event(s: &Session) -> Result {
    let (kernel, buffer, gate, mut model) = (step_kernel(s)?, s.zeros::<u32>(8)?, s.context.user_event()?, [0; 8]);
    s.queue.after(&[&gate], |q| q.marker())?;
    for turn in 0..5000u32 {
        s.queue.run(&kernel, 8, &[&buffer, &turn])?;
        step(&mut model, turn);
    }
    s.queue.flush()?;
    std::thread::sleep(MOMENT);
    let early = s.context.queue(s.device, 0)?.read::<u32>(&buffer);
    gate.set_status(CL_COMPLETE)?;
    compare(&early?, &[0; 8])?;
    compare(&s.read(&buffer)?, &model)
}

/// The write takes its data when it runs, and the blocking read waits for both.
fn user_event_set_by_another_thread(s: &Session) -> Result {
    let (buffer, gate, mut host) = (s.zeros::<u32>(4)?, s.context.user_event()?, [0u32; 4]);
    // SAFETY: `host` changes only while the gate holds the write back, and outlives the blocking read.
    s.queue.after(&[&gate], |q| unsafe { q.start_write(&buffer, 0, &host) })?;
    let seen = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(MOMENT);
            *std::hint::black_box(&mut host) = [1, 2, 3, 4];
            gate.set_status(CL_COMPLETE)
        });
        s.read::<u32>(&buffer)
    });
    compare(&seen?, &[1, 2, 3, 4])
}

fn failure_reaches_only_dependants(s: &Session) -> Result {
    let queues = [s.context.queue(s.device, 0)?, s.context.queue(s.device, 0)?];
    let (buffer, gate) = (s.zeros::<u32>(3)?, s.context.user_event()?);
    let direct = queues[0].after(&[&gate], |q| q.fill(&buffer, &[1u32], 0, 4))?;
    let indirect = queues[1].after(&[&direct], |q| q.fill(&buffer, &[2u32], 4, 4))?;
    let (sender, receiver) = channel();
    indirect.on(CL_COMPLETE, move |status| sender.send(status).unwrap_or(()))?;
    gate.set_status(-77)?;
    ensure_refused!(indirect.wait(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ensure!(received(&receiver)? < 0 && direct.status()? < 0);
    ensure_eq!(gate.status()?, -77);
    let blocking = queues[0].after(&[&gate], |q| q.read_into(&buffer, 0, &mut [0u32]));
    ensure_refused!(blocking, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    s.queue.fill(&buffer, &[3u32], 8, 4)?;
    compare(&s.read::<u32>(&buffer)?, &[0, 0, 3])
}

fn callbacks_for_every_status(s: &Session) -> Result {
    let (kernel, buffer, gate) = (step_kernel(s)?, s.zeros::<u32>(8)?, s.context.user_event()?);
    let event = s.queue.after(&[&gate], |q| q.run(&kernel, 8, &[&buffer, &1u32]))?;
    let (sender, receiver) = channel();
    // Once before the command runs, and once when it is long done.
    for early in [true, false] {
        for wanted in [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE] {
            let sender = sender.clone();
            event.on(wanted, move |status| sender.send((wanted, status)).unwrap_or(()))?;
        }
        if early {
            gate.set_status(CL_COMPLETE)?;
            s.queue.flush()?;
        }
        let mut calls = (0..3).map(|_| received(&receiver)).collect::<Result<Vec<_>>>()?;
        calls.sort_unstable();
        compare(&calls, &[CL_COMPLETE, CL_RUNNING, CL_SUBMITTED].map(|status| (status, status)))?;
    }
    ensure_refused!(event.on(CL_QUEUED, |_| ()), CL_INVALID_VALUE);
    Ok(())
}

/// The callback of a released event enqueues, and opens a gate that the main thread is blocked behind.
fn callback_enqueues_more_work(s: &Session) -> Result {
    let (buffer, gate, other) = (s.zeros::<u32>(2)?, s.context.user_event()?, s.context.queue(s.device, 0)?);
    let (their_buffer, their_gate) = (buffer.clone(), gate.clone());
    s.queue.after(&[], |q| q.fill(&buffer, &[1u32], 0, 4))?.on(CL_COMPLETE, move |_| {
        let filled = other.after(&[], |q| q.fill(&their_buffer, &[2u32], 4, 4));
        let chained =
            filled.and_then(|event| event.on(CL_COMPLETE, move |status| their_gate.set_status(status).unwrap_or(())));
        chained.and(other.flush()).expect("a callback may enqueue");
    })?;
    s.queue.flush()?;
    let mut seen = [0u32; 2];
    s.queue.after(&[&gate], |q| q.read_into(&buffer, 0, &mut seen))?;
    compare(&seen, &[1, 2])
}

const SLOW: &str = "kernel void k(global uint *v, uint turns) {
    uint x = v[get_global_id(0)];
    while (turns--) x = x * x + turns;
    v[get_global_id(0)] = x;
}";

/// A quick command that shares nothing with a slow one before it still completes after it.
fn complete_in_order(s: &Session) -> Result {
    let (kernel, slow_buffer, quick_buffer) = (s.kernel(SLOW, "")?, s.zeros::<u32>(8)?, s.zeros::<u32>(8)?);
    let slow = s.queue.after(&[], |q| q.run(&kernel, 8, &[&slow_buffer, &2_000_000u32]))?;
    s.queue.after(&[], |q| q.write(&quick_buffer, 0, &[1u32]))?.wait()?;
    ensure_eq!(slow.status()?, CL_COMPLETE);
    Ok(())
}

/// The five times of each command, and the commands of an in-order queue, follow one another.
fn profiling_times_are_ordered(s: &Session) -> Result {
    let (queue, kernel) = (s.context.queue(s.device, CL_QUEUE_PROFILING_ENABLE)?, s.kernel(SLOW, "")?);
    let mut events = Vec::new();
    for _ in 0..4 {
        let buffer = s.zeros::<u32>(1024)?;
        events.push(queue.after(&[], |q| q.run(&kernel, 8, &[&buffer, &100_000u32]))?);
        events.push(queue.after(&[], |q| q.copy(&buffer, 0, &buffer, 2048, 2048))?);
        events.push(queue.after(&[], |q| q.write(&buffer, 0, &[1u32]))?);
        events.push(queue.after(&[], |q| q.read_into(&buffer, 0, &mut [0u32]))?);
    }
    queue.finish()?;
    let mut previous_end = 0;
    for (index, event) in events.iter().enumerate() {
        let times = (CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE)
            .map(|name| event.time(name))
            .collect::<Result<Vec<_>>>()?;
        ensure!(
            times.is_sorted() && times[2] >= previous_end,
            "command {index} has {times:?}, after an end at {previous_end}"
        );
        ensure!(index % 4 != 0 || times[3] > times[2], "kernel {index} took no time");
        previous_end = times[3];
    }
    Ok(())
}

fn profiling_errors(s: &Session) -> Result {
    let (queue, gate) = (s.context.queue(s.device, CL_QUEUE_PROFILING_ENABLE)?, s.context.user_event()?);
    let (unprofiled, waiting) = (s.queue.after(&[], |q| q.marker())?, queue.after(&[&gate], |q| q.marker())?);
    let early = waiting.time(CL_PROFILING_COMMAND_END);
    gate.set_status(CL_COMPLETE)?;
    Event::wait_all(&[unprofiled.clone(), waiting.clone()])?;
    for unavailable in [early, unprofiled.time(CL_PROFILING_COMMAND_END), gate.time(CL_PROFILING_COMMAND_END)] {
        ensure_refused!(unavailable, CL_PROFILING_INFO_NOT_AVAILABLE);
    }
    ensure_refused!(waiting.time(0x7777), CL_INVALID_VALUE);
    Ok(())
}

fn user_event_errors(s: &Session) -> Result {
    let event = s.context.user_event()?;
    ensure_eq!((event.status()?, event.info::<usize>(CL_EVENT_COMMAND_QUEUE)?), (CL_SUBMITTED, 0));
    ensure_refused!(event.set_status(CL_RUNNING), CL_INVALID_VALUE);
    event.set_status(CL_COMPLETE)?;
    ensure_refused!(event.set_status(CL_COMPLETE), CL_INVALID_OPERATION);
    ensure_refused!(s.queue.after(&[], |q| q.marker())?.set_status(CL_COMPLETE), CL_INVALID_EVENT);
    Ok(())
}

fn wait_list_errors(s: &Session) -> Result {
    let event = s.queue.after(&[], |q| q.marker())?;
    for (count, list) in [(1, null()), (0, &event.raw() as *const _), (1, &null_mut() as *const _)] {
        // SAFETY: a list is null or holds one entry.
        let enqueued = unsafe { call!(clEnqueueMarkerWithWaitList(s.queue.raw(), count, list, null_mut())) };
        ensure_refused!(enqueued, CL_INVALID_EVENT_WAIT_LIST);
    }
    ensure_refused!(Event::wait_all(&[]), CL_INVALID_VALUE);
    Ok(())
}
