//! Unified shared memory, of each kind.

use super::{MOMENT, STEP, step, step_kernel};
use crate::cl::sys::*;
use crate::cl::{CommandBuffer, Context, Kernel, UsmHeap, UsmKind, UsmPointer};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, call, compare, ensure, ensure_eq, ensure_refused, require};

type Test = fn(&Session, &UsmHeap, UsmKind) -> Result;

pub fn register(suite: &mut Suite) {
    let tests: [(&str, Test); 9] = [
        ("queries", queries),
        ("launches_and_fills", launches_and_fills),
        ("copies", copies),
        ("stored_pointers", stored_pointers),
        ("beside_buffers", beside_buffers),
        ("blocking_free", blocking_free),
        ("bad_allocations", bad_allocations),
        ("bad_commands", bad_commands),
        ("stray_pointers", stray_pointers),
    ];
    for (name, test) in tests {
        for (kind_name, kind) in UsmKind::ALL {
            suite.add(format!("api/usm/{name}/{kind_name}"), move |s| test(s, &heap(s, kind)?, kind));
        }
    }
    add_tests!(suite, "api/usm", [host_takes_turns, chain_on_parts, recorded, free_ignores_other_commands]);
}

fn heap(s: &Session, kind: UsmKind) -> Result<UsmHeap> {
    UsmHeap::new(&s.context, s.device, kind)
}

fn allow_indirect_access(kernel: &Kernel, kind: UsmKind) -> Result {
    let name = match kind {
        UsmKind::Host => CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
        UsmKind::Device => CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        UsmKind::Shared => CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
    };
    // SAFETY: the value has that size.
    unsafe { call!(clSetKernelExecInfo(kernel.raw(), name, 4, [CL_TRUE].as_ptr().cast())) }
}

fn describe(pointer: UsmPointer) -> Result<(u32, [usize; 3], u64)> {
    let [base, size, device] =
        [CL_MEM_ALLOC_BASE_PTR_INTEL, CL_MEM_ALLOC_SIZE_INTEL, CL_MEM_ALLOC_DEVICE_INTEL].map(|it| pointer.info(it));
    Ok((
        pointer.info(CL_MEM_ALLOC_TYPE_INTEL)?,
        [base?, size?, device?],
        pointer.info(CL_MEM_ALLOC_FLAGS_INTEL as u32)?,
    ))
}

const UNKNOWN: (u32, [usize; 3], u64) = (CL_MEM_TYPE_UNKNOWN_INTEL, [0; 3], 0);

fn queries(s: &Session, heap: &UsmHeap, kind: UsmKind) -> Result {
    let (name, device) = match kind {
        UsmKind::Host => (CL_MEM_TYPE_HOST_INTEL, 0),
        UsmKind::Device => (CL_MEM_TYPE_DEVICE_INTEL, s.device.raw() as usize),
        UsmKind::Shared => (CL_MEM_TYPE_SHARED_INTEL, s.device.raw() as usize),
    };
    let flags = CL_MEM_ALLOC_WRITE_COMBINED_INTEL;
    for alignment in [0, 1, 128, 4096] {
        let usm = heap.allocate_with(1000, alignment, &[[CL_MEM_ALLOC_FLAGS_INTEL, flags]])?.leak();
        ensure!(usm.address.is_multiple_of(if alignment == 0 { 128 } else { alignment as usize }));
        for offset in [0, 999] {
            ensure_eq!(describe(usm.at(offset))?, (name, [usm.address, 1000, device], flags));
        }
        ensure_eq!(describe(usm.at(1000))?, UNKNOWN);
        ensure_refused!(usm.info::<u32>(CL_MEM_SIZE), CL_INVALID_VALUE);
        usm.free(false)?;
        ensure_eq!(describe(usm)?, UNKNOWN);
    }
    ensure_eq!(describe(heap.pointer(std::ptr::from_ref(s) as usize))?, UNKNOWN);
    Ok(())
}

fn launches_and_fills(s: &Session, heap: &UsmHeap, _: UsmKind) -> Result {
    let (kernel, mut model) = (step_kernel(s)?, Vec::from_iter(0..1024));
    let usm = heap.upload(&s.queue, &model)?;
    for (turn, first) in (0u32..).zip([0, 4, 700]) {
        s.queue.run(&kernel, 300, &[&usm.at(4 * first), &turn])?;
        step(&mut model[first..first + 300], turn);
        let filled = s.queue.after(&[], |queue| usm.at(4 * first + 16).fill(queue, &[turn, 9], 80))?;
        ensure_eq!(filled.info::<u32>(CL_EVENT_COMMAND_TYPE)?, CL_COMMAND_MEMFILL_INTEL);
        model[first + 4..first + 24].copy_from_slice(&[turn, 9].repeat(10));
        usm.migrate(&s.queue, 4096, CL_MIGRATE_MEM_OBJECT_HOST)?;
        usm.advise(&s.queue, 4096, 0)?;
        compare(&usm.read::<u32>(&s.queue, 1024)?, &model)?;
    }
    Ok(())
}

/// Through every kind and back, at sizes that take each route, and with no wait between the copies.
fn copies(s: &Session, own: &UsmHeap, _: UsmKind) -> Result {
    let (others, mut rng) = (UsmKind::ALL.map(|(_, kind)| heap(s, kind)), s.rng());
    for size in [1, 100, 70_000, 5 << 20] {
        let data = Vec::from_iter((0..size).map(|_| rng.u8(..)));
        for other in others.iter().flatten() {
            let (first, second, mut back) = (own.allocate(size + 3)?, other.allocate(size + 1)?, vec![0u8; size]);
            first.at(3).copy_from(&s.queue, own.pointer(data.as_ptr() as usize), size, false)?;
            second.at(1).copy_from(&s.queue, first.at(3), size, false)?;
            first.fill(&s.queue, &[0u8], size)?;
            own.pointer(back.as_mut_ptr() as usize).copy_from(&s.queue, second.at(1), size, false)?;
            s.queue.finish()?;
            ensure!(back == data, "{size} bytes differ");
        }
    }
    Ok(())
}

const WALK: &str = "typedef struct Node { global struct Node *next; ulong value; } Node;
    kernel void k(ulong first) {
        ulong total = 0;
        for (global Node *node = (global Node *)first; node; node = node->next) node->value = total += node->value;
    }";

/// Each node of a list is an allocation, and the kernel is told of none.
fn stored_pointers(s: &Session, heap: &UsmHeap, kind: UsmKind) -> Result {
    let (kernel, mut nodes, mut first) = (s.kernel(WALK, "")?, Vec::new(), 0);
    allow_indirect_access(&kernel, kind)?;
    for value in [3, 2, 1] {
        let node = heap.upload(&s.queue, &[first, value])?;
        first = node.address as u64;
        nodes.insert(0, node);
    }
    for expected in [[1, 3, 6], [1, 4, 10]] {
        s.queue.run(&kernel, 1, &[&first])?;
        let values = nodes.iter().map(|node| Ok(node.at(8).read::<u64>(&s.queue, 1)?[0]));
        compare(&values.collect::<Result<Vec<_>>>()?, &expected)?;
    }
    Ok(())
}

/// An allocation serves as the host's end of a buffer's transfers.
fn beside_buffers(s: &Session, heap: &UsmHeap, _: UsmKind) -> Result {
    require(s.is_scoria(), "transfers between buffers and allocations")?;
    let (kernel, buffer, mut model) = (step_kernel(s)?, s.zeros::<u32>(64)?, Vec::from_iter(0..64));
    let usm = heap.upload(&s.queue, &model)?;
    s.queue.run(&kernel, 64, &[&usm, &1])?;
    // SAFETY: the allocation has that size.
    unsafe { crate::enqueue!(s.queue, clEnqueueWriteBuffer(buffer.raw(), CL_FALSE, 0, 256, usm.address as _)) }?;
    s.queue.run(&kernel, 64, &[&buffer, &2])?;
    // SAFETY: as above.
    unsafe { crate::enqueue!(s.queue, clEnqueueReadBuffer(buffer.raw(), CL_FALSE, 0, 256, usm.address as _)) }?;
    s.queue.run(&kernel, 64, &[&usm, &3])?;
    (1..=3).for_each(|turn| step(&mut model, turn));
    compare(&usm.read::<u32>(&s.queue, 64)?, &model)
}

/// It waits for a launch that is still held, whether that names the allocation or only may reach it.
fn blocking_free(s: &Session, heap: &UsmHeap, kind: UsmKind) -> Result {
    let (direct, indirect) = (step_kernel(s)?, s.kernel(WALK, "")?);
    allow_indirect_access(&indirect, kind)?;
    for kernel in [&direct, &indirect] {
        let (usm, gate) = (heap.upload(&s.queue, &[0u64; 2])?, s.context.user_event()?);
        direct.set_args(&[&usm, &1])?;
        indirect.set_args(&[&usm.address])?;
        let launch = s.queue.after(&[&gate], |queue| queue.launch(kernel, 1))?;
        let status = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(MOMENT);
                gate.set_status(CL_COMPLETE)
            });
            usm.leak().free(true).and_then(|()| launch.status())
        });
        ensure_eq!(status?, CL_COMPLETE);
    }
    Ok(())
}

fn free_ignores_other_commands(s: &Session) -> Result {
    let (heap, gate) = (heap(s, UsmKind::Device)?, s.context.user_event()?);
    let (used, unused) = (heap.upload(&s.queue, &[1u32])?, heap.allocate(4)?);
    let kernel = s.kernel("kernel void k(global uint *v) { *v += 42; }", "")?;
    s.queue.after(&[&gate], |queue| queue.run(&kernel, 1, &[&used]))?;
    drop(unused);
    gate.set_status(CL_COMPLETE)?;
    compare(&used.read::<u32>(&s.queue, 1)?, &[43])
}

fn bad_allocations(s: &Session, heap: &UsmHeap, kind: UsmKind) -> Result {
    let most = s.device.info::<u64>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)? as usize;
    for size in [0, most + 1, usize::MAX] {
        ensure_refused!(heap.allocate(size), CL_INVALID_BUFFER_SIZE);
    }
    ensure_refused!(heap.allocate_with(64, 48, &[]), CL_INVALID_VALUE);
    let flags = |flags| [CL_MEM_ALLOC_FLAGS_INTEL, flags];
    let (on_device, on_host) = (CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL);
    for properties in [&[[0x1234, 0]][..], &[flags(1 << 40)], &[flags(0), flags(0)], &[flags(on_device | on_host)]] {
        ensure_refused!(heap.allocate_with(64, 0, properties), CL_INVALID_PROPERTY);
    }
    let placed = heap.allocate_with(64, 0, &[flags(on_host)]);
    if kind == UsmKind::Shared {
        placed?;
    } else {
        ensure_refused!(placed, CL_INVALID_PROPERTY);
    }
    let usm = heap.allocate(64)?.leak();
    for blocking in [false, true] {
        heap.pointer(0).free(blocking)?;
        ensure_refused!(usm.at(8).free(blocking), CL_INVALID_VALUE);
        ensure_refused!(heap.pointer(std::ptr::from_ref(s) as usize).free(blocking), CL_INVALID_VALUE);
    }
    usm.free(true)?;
    ensure_refused!(usm.free(true), CL_INVALID_VALUE);
    Ok(())
}

fn bad_commands(s: &Session, heap: &UsmHeap, _: UsmKind) -> Result {
    let (usm, null, queue) = (heap.upload(&s.queue, &[7u32; 64])?, heap.pointer(0), &s.queue);
    ensure_refused!(null.fill(queue, &[0u32], 4), CL_INVALID_VALUE);
    ensure_refused!(usm.at(2).fill(queue, &[0u32], 4), CL_INVALID_VALUE);
    ensure_refused!(usm.fill(queue, &[0u32], 6), CL_INVALID_VALUE);
    ensure_refused!(usm.fill(queue, &[0u8; 3], 6), CL_INVALID_VALUE);
    ensure_refused!(usm.fill(queue, &[0u8; 256], 256), CL_INVALID_VALUE);
    ensure_refused!(usm.copy_from(queue, null, 4, true), CL_INVALID_VALUE);
    ensure_refused!(null.copy_from(queue, *usm, 4, true), CL_INVALID_VALUE);
    ensure_refused!(usm.copy_from(queue, usm.at(4), 8, true), CL_MEM_COPY_OVERLAP);
    ensure_refused!(usm.migrate(queue, 4, 1 << 9), CL_INVALID_VALUE);
    ensure_refused!(step_kernel(s)?.set_arg(2, &usm), CL_INVALID_ARG_INDEX);
    ensure_refused!(step_kernel(s)?.set_arg(1, &usm), CL_INVALID_ARG_VALUE);
    compare(&usm.read::<u32>(queue, 64)?, &[7; 64])
}

/// Freed memory, ranges that overrun, and another context's device memory.
fn stray_pointers(s: &Session, heap: &UsmHeap, kind: UsmKind) -> Result {
    require(s.is_scoria(), "checks of addresses")?;
    let (usm, freed, queue) = (heap.upload(&s.queue, &[7u32; 64])?, heap.allocate(256)?.leak(), &s.queue);
    let kernel = step_kernel(s)?;
    kernel.set_args(&[&freed, &1])?;
    freed.free(true)?;
    ensure_refused!(queue.launch(&kernel, 1), CL_INVALID_KERNEL_ARGS);
    let other = UsmHeap::new(&Context::new(&[s.device])?, s.device, kind)?;
    let foreign = other.allocate(256)?;
    ensure_refused!(heap.pointer(foreign.address).free(false), CL_INVALID_VALUE);
    ensure_eq!(describe(heap.pointer(foreign.address))?, UNKNOWN);
    for stray in [freed, usm.at(4)].into_iter().chain((kind == UsmKind::Device).then_some(*foreign)) {
        ensure_refused!(stray.write(queue, &[0u32; 64]), CL_INVALID_VALUE);
        ensure_refused!(stray.read::<u32>(queue, 64), CL_INVALID_VALUE);
        ensure_refused!(stray.fill(queue, &[0u32], 256), CL_INVALID_VALUE);
        ensure_refused!(stray.migrate(queue, 256, 0), CL_INVALID_VALUE);
        ensure_refused!(stray.advise(queue, 256, 0), CL_INVALID_VALUE);
    }
    compare(&usm.read::<u32>(queue, 64)?, &[7; 64])
}

/// With no map between them. The small reads would be served from a snapshot, if one were kept.
fn host_takes_turns(s: &Session) -> Result {
    let (direct, source) = (step_kernel(s)?, STEP.replace("global uint *v", "ulong at"));
    let indirect = s.kernel(&source.replace('{', "{ global uint *v = (global uint *)at;"), "")?;
    for kind in [UsmKind::Host, UsmKind::Shared] {
        let heap = heap(s, kind)?;
        let (usm, mut model) = (heap.allocate(256)?, vec![0; 64]);
        allow_indirect_access(&indirect, kind)?;
        let words = std::ptr::slice_from_raw_parts_mut(usm.address as *mut u32, 64);
        for turn in 0..200 {
            model[turn as usize % 64] = turn;
            // SAFETY: the allocation has the words, and no command is using them.
            unsafe { &mut *words }.copy_from_slice(&model);
            compare(&usm.read::<u32>(&s.queue, 64)?, &model)?;
            match turn % 2 {
                0 => s.queue.run(&direct, 64, &[&usm, &turn])?,
                _ => s.queue.run(&indirect, 64, &[&usm.address, &turn])?,
            }
            step(&mut model, turn);
            s.queue.finish()?;
            // SAFETY: as above.
            compare(unsafe { &*words }, &model)?;
        }
    }
    Ok(())
}

/// Element-wise launches on overlapping parts of one allocation, often enough to be fused where that is right.
fn chain_on_parts(s: &Session) -> Result {
    let (heap, kernel, mut model) = (heap(s, UsmKind::Device)?, step_kernel(s)?, Vec::from_iter(0..4096));
    let usm = heap.upload(&s.queue, &model)?;
    for _ in 0..50 {
        for (add, first) in (0u32..).zip([1024, 1024, 3072, 1025]) {
            s.queue.run(&kernel, 1024, &[&usm.at(4 * first), &add])?;
            step(&mut model[first..first + 1024], add);
        }
        s.queue.finish()?;
    }
    compare(&usm.read::<u32>(&s.queue, 4096)?, &model)
}

fn recorded(s: &Session) -> Result {
    let (heap, kernel, mut model) = (heap(s, UsmKind::Device)?, step_kernel(s)?, vec![5; 64]);
    let (usm, commands) = (heap.upload(&s.queue, &model)?, CommandBuffer::new(s.device, &s.queue)?);
    kernel.set_args(&[&usm, &3])?;
    commands.launch(&kernel, 64)?;
    commands.finalize()?;
    for _ in 0..3 {
        commands.enqueue()?;
        step(&mut model, 3);
        compare(&usm.read::<u32>(&s.queue, 64)?, &model)?;
    }
    Ok(())
}
