//! `cl_khr_semaphore` and `cl_khr_external_semaphore`.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::Duration;

use super::{ADD, ensure_open};
use crate::cl::sys::*;
use crate::cl::{Context, Event, Queue};
use crate::peer::linux::Fence;
use crate::peer::vulkan::{Action, Vulkan};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, ensure, ensure_eq, ensure_refused};

const OPAQUE: u32 = CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR;
const SYNC: u32 = CL_SEMAPHORE_HANDLE_SYNC_FD_KHR;

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "sharing/semaphore",
        [
            queues_take_turns,
            wait_before_its_signal,
            failed_signal_fails_the_wait,
            sync_file_holds_up_one_queue,
            sync_file_between_contexts,
            opaque_between_contexts,
            refusals,
        ]
    );
    suite.add("sharing/semaphore/turns_with_vulkan", |s| turns_with_vulkan(s, &s.queue));
    suite.add("sharing/semaphore/turns_with_vulkan_after_refusals", |s| {
        refusals(s)?;
        turns_with_vulkan(s, &s.queue)
    });
    suite.add("sharing/semaphore/turns_with_vulkan_beside_a_queue", |s| {
        turns_with_vulkan(s, &s.context.queue(s.device, 0)?)
    });
}

fn ensure_waiting(event: &Event) -> Result {
    std::thread::sleep(Duration::from_millis(30));
    ensure!(event.status()? > CL_COMPLETE, "a wait ended before its signal");
    Ok(())
}

fn queues_take_turns(s: &Session) -> Result {
    s.require("cl_khr_semaphore")?;
    let kernel = s.kernel("kernel void k(global uint *v, uint add) { *v = *v * 3 + add; }", "")?;
    let (other, value, semaphore) = (s.context.queue(s.device, 0)?, s.zeros::<u32>(1)?, s.context.semaphore(&[])?);
    let queues = [&s.queue, &other];
    for turn in 0..20u32 {
        let [ours, theirs] = [turn, turn + 1].map(|turn| queues[turn as usize % 2]);
        ours.run(&kernel, 1, &[&value, &turn])?;
        ours.signal(&semaphore)?;
        theirs.wait_for(&semaphore)?;
    }
    compare(&s.read(&value)?, &[(0..20).fold(0u32, |value, turn| value.wrapping_mul(3) + turn)])?;
    ensure_eq!(semaphore.info::<u64>(CL_SEMAPHORE_PAYLOAD_KHR)?, 0);
    s.queue.after(&[], |q| q.signal(&semaphore))?.wait()?;
    ensure_eq!(semaphore.info::<u64>(CL_SEMAPHORE_PAYLOAD_KHR)?, 1);
    Ok(())
}

fn wait_before_its_signal(s: &Session) -> Result {
    s.require("scoria")?;
    let (other, value, semaphore) = (s.context.queue(s.device, 0)?, s.zeros::<u32>(1)?, s.context.semaphore(&[])?);
    let waited = s.queue.after(&[], |q| q.wait_for(&semaphore))?;
    s.queue.run(&s.kernel(ADD, "")?, 1, &[&value, &1u32])?;
    other.write(&value, 0, &[10u32])?;
    ensure_waiting(&waited)?;
    other.signal(&semaphore)?;
    drop(semaphore);
    compare(&s.read(&value)?, &[11u32])
}

fn failed_signal_fails_the_wait(s: &Session) -> Result {
    s.require("scoria")?;
    let (other, gate, semaphore) = (s.context.queue(s.device, 0)?, s.context.user_event()?, s.context.semaphore(&[])?);
    other.after(&[&gate], |q| q.signal(&semaphore))?;
    let waited = s.queue.after(&[], |q| q.wait_for(&semaphore))?;
    gate.set_status(-1)?;
    ensure_refused!(waited.wait(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    Ok(())
}

fn sync_file_holds_up_one_queue(s: &Session) -> Result {
    s.require("scoria")?;
    let (kernel, other) = (s.kernel(ADD, "")?, s.context.queue(s.device, 0)?);
    let (held, free, semaphore) = (s.zeros::<u32>(1)?, s.zeros::<u32>(1)?, s.context.import_semaphore(SYNC, None)?);
    ensure_eq!(semaphore.info::<u64>(CL_SEMAPHORE_PAYLOAD_KHR)?, 1);
    for round in 1..=2u32 {
        let fence = Fence::new()?;
        semaphore.import_again(fence.descriptor()?)?;
        ensure_eq!(semaphore.info::<u64>(CL_SEMAPHORE_PAYLOAD_KHR)?, 0);
        let waited = s.queue.after(&[], |q| q.wait_for(&semaphore))?;
        s.queue.run(&kernel, 1, &[&held, &1u32])?;
        s.queue.flush()?;
        other.run(&kernel, 1, &[&free, &1u32])?;
        compare(&other.read(&free)?, &[round])?;
        ensure_waiting(&waited)?;
        fence.signal()?;
        compare(&s.read(&held)?, &[round])?;
    }
    Ok(())
}

/// The second context's wait may end only when the first's work has.
fn between_contexts(s: &Session, kind: u32) -> Result {
    let context = Context::new(&[s.device])?;
    let (queue, kernel, value) = (context.queue(s.device, 0)?, s.kernel(ADD, "")?, s.zeros::<u32>(1 << 16)?);
    let exporter = s.context.exportable_semaphore(kind)?;
    ensure_eq!(exporter.info::<Vec<u32>>(CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR as u32)?, [kind]);
    for _ in 0..3 {
        let launched = s.queue.after(&[], |q| q.run(&kernel, 1 << 16, &[&value, &1u32]))?;
        s.queue.signal(&exporter)?;
        let importer = context.import_semaphore(kind, exporter.export(kind)?)?;
        s.queue.flush()?;
        queue.after(&[], |q| q.wait_for(&importer))?.wait()?;
        // The batch's two signals come a moment apart.
        std::thread::sleep(Duration::from_millis(5));
        ensure_eq!(launched.status()?, CL_COMPLETE);
    }
    s.queue.finish()
}

fn sync_file_between_contexts(s: &Session) -> Result {
    s.require("cl_khr_external_semaphore_sync_fd")?;
    between_contexts(s, SYNC)
}

fn opaque_between_contexts(s: &Session) -> Result {
    s.require("cl_khr_external_semaphore_opaque_fd")?;
    between_contexts(s, OPAQUE)
}

/// The host waits only at the end of each round.
fn turns_with_vulkan(s: &Session, queue: &Queue) -> Result {
    const COUNT: usize = 1 << 20;
    s.require("cl_khr_external_semaphore_opaque_fd")?;
    let (vulkan, kernel) = (Vulkan::open(s)?, s.kernel(ADD, "")?);
    let (mut shared, there, back) = (vulkan.buffer(COUNT)?, vulkan.semaphore()?, vulkan.semaphore()?);
    let buffer =
        s.context.import_buffer(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, vulkan.descriptor(&shared)?, 4 * COUNT)?;
    let import = |semaphore| s.context.import_semaphore(OPAQUE, Some(vulkan.semaphore_descriptor(semaphore)?));
    let (filled, added) = (import(there)?, import(back)?);
    for round in 0..10 {
        vulkan.submit(&[], &shared, Action::Fill(100 * round), &[there])?;
        queue.wait_for(&filled)?;
        queue.acquire(&[&buffer])?;
        queue.run(&kernel, COUNT, &[&buffer, &7u32])?;
        queue.release(&[&buffer])?;
        queue.signal(&added)?;
        vulkan.submit(&[back], &shared, Action::Download(1), &[])?;
        vulkan.finish()?;
        compare(shared.staged(), &vec![100 * round + 7; COUNT])?;
    }
    queue.finish()
}

fn refusals(s: &Session) -> Result {
    s.require("scoria")?;
    let plain = OwnedFd::from(File::open("/dev/null")?);
    let (number, export) = (plain.as_raw_fd() as u64, CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR);
    let has_opaque = s.device.has("cl_khr_external_semaphore_opaque_fd");
    ensure_refused!(s.context.semaphore(&[SYNC.into(), number]), CL_INVALID_VALUE);
    let code = if has_opaque { CL_INVALID_VALUE } else { CL_INVALID_DEVICE };
    ensure_refused!(s.context.semaphore(&[OPAQUE.into(), number]), code);
    ensure_refused!(s.context.semaphore(&[SYNC.into(), number, OPAQUE.into(), number]), CL_INVALID_PROPERTY);
    ensure_refused!(s.context.semaphore(&[SYNC.into(), number, export, SYNC.into(), 0]), CL_INVALID_OPERATION);
    ensure_refused!(s.context.semaphore(&[export, SYNC.into(), OPAQUE.into(), 0]), CL_INVALID_VALUE);
    ensure_refused!(s.context.semaphore(&[CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR.into(), 0]), CL_INVALID_DEVICE);
    ensure_open(&plain)?;

    let (semaphore, exporter) = (s.context.semaphore(&[])?, s.context.exportable_semaphore(SYNC)?);
    ensure_refused!(semaphore.export(SYNC), CL_INVALID_VALUE);
    ensure_refused!(exporter.export(SYNC), CL_INVALID_OPERATION);
    ensure_refused!(semaphore.import_again(Fence::new()?.descriptor()?), CL_INVALID_SEMAPHORE_KHR);
    ensure_refused!(Context::new(&[s.device])?.queue(s.device, 0)?.signal(&semaphore), CL_INVALID_CONTEXT);
    Ok(())
}
