//! Contexts: their properties, their callbacks and their devices.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::mpsc::{Sender, channel};

use super::{MOMENT, STEP, received, step};
use crate::capture::PrintingContext;
use crate::cl::sys::*;
use crate::cl::{Context, Range};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, call, compare, create, ensure, ensure_eq, ensure_refused, random, require};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/context",
        [
            reports_its_properties,
            creation_errors,
            from_device_type,
            destructors_run_last_first,
            objects_stay_in_theirs,
            arm_compute_library_start,
            printf_past_the_buffer,
            several_devices,
        ]
    );
}

fn with_properties(s: &Session, properties: &[[isize; 2]]) -> Result<Context> {
    // SAFETY: the only handle in these tests' properties is the device's platform.
    unsafe { Context::with_properties(&[s.device], properties, null_mut()) }
}

fn reports_its_properties(s: &Session) -> Result {
    let platform = s.device.platform()?.raw() as isize;
    let context = with_properties(s, &[[CL_CONTEXT_PLATFORM, platform]])?;
    ensure_eq!(context.info::<Vec<isize>>(CL_CONTEXT_PROPERTIES)?, [CL_CONTEXT_PLATFORM, platform, 0]);
    ensure_eq!(context.info::<Vec<usize>>(CL_CONTEXT_DEVICES)?, [s.device.raw() as usize]);
    ensure_eq!(context.info::<u32>(CL_CONTEXT_REFERENCE_COUNT)?, 1);
    let second = context.clone();
    ensure_eq!(second.info::<u32>(CL_CONTEXT_REFERENCE_COUNT)?, 2);
    ensure_eq!(s.context.info::<Vec<isize>>(CL_CONTEXT_PROPERTIES)?.len(), 0);
    Ok(())
}

fn creation_errors(s: &Session) -> Result {
    let platform = [CL_CONTEXT_PLATFORM, s.device.platform()?.raw() as isize];
    ensure_refused!(with_properties(s, &[platform, [0x7FFF_0000, 1]]), CL_INVALID_PROPERTY);
    ensure_refused!(with_properties(s, &[platform, platform]), CL_INVALID_PROPERTY);
    // SAFETY: the platform is live, and with no callback nothing reads the user data.
    unsafe {
        ensure_refused!(Context::with_properties(&[], &[platform], null_mut()), CL_INVALID_VALUE);
        ensure_refused!(Context::with_properties(&[s.device], &[platform], s.device.raw()), CL_INVALID_VALUE);
    }
    Ok(())
}

fn from_device_type(s: &Session) -> Result {
    let properties = [CL_CONTEXT_PLATFORM, s.device.platform()?.raw() as isize, 0];
    // SAFETY: the list is terminated, and the new context's reference is ours.
    let create = |kind| unsafe {
        create!(clCreateContextFromType(properties.as_ptr(), kind, None, null_mut())).map(|raw| Context::from_raw(raw))
    };
    ensure!(create(CL_DEVICE_TYPE_ALL)?.info::<Vec<usize>>(CL_CONTEXT_DEVICES)?.contains(&(s.device.raw() as usize)));
    ensure_eq!(create(CL_DEVICE_TYPE_DEFAULT)?.info::<u32>(CL_CONTEXT_NUM_DEVICES)?, 1);
    ensure_refused!(create(CL_DEVICE_TYPE_CUSTOM), CL_DEVICE_NOT_FOUND);
    Ok(())
}

/// A buffer keeps its context alive, and each object's destructors run in reverse.
fn destructors_run_last_first(s: &Session) -> Result {
    extern "C" fn announce(_: *mut c_void, message: *mut c_void) {
        // SAFETY: this is a box made below, and a destructor runs once.
        let (sender, number) = *unsafe { Box::from_raw(message.cast::<(Sender<u8>, u8)>()) };
        sender.send(number).ok();
    }
    let (sender, receiver) = channel();
    let message = |number: u8| Box::into_raw(Box::new((sender.clone(), number))).cast();
    let context = Context::new(&[s.device])?;
    let buffer = context.buffer(0, 16)?;
    // SAFETY: the objects are live, and `announce` gets the boxes it expects.
    unsafe {
        call!(clSetContextDestructorCallback(context.raw(), Some(announce), message(4)))?;
        call!(clSetContextDestructorCallback(context.raw(), Some(announce), message(3)))?;
        call!(clSetMemObjectDestructorCallback(buffer.raw(), Some(announce), message(2)))?;
        call!(clSetMemObjectDestructorCallback(buffer.raw(), Some(announce), message(1)))?;
        ensure_refused!(call!(clSetMemObjectDestructorCallback(buffer.raw(), None, null_mut())), CL_INVALID_VALUE);
    }
    drop(context);
    ensure!(receiver.recv_timeout(MOMENT).is_err(), "the context went before its buffer");
    drop(buffer);
    compare(&(0..4).map(|_| received(&receiver)).collect::<Result<Vec<_>>>()?, &[1, 2, 3, 4])
}

fn objects_stay_in_theirs(s: &Session) -> Result {
    let other = Context::new(&[s.device])?;
    let (buffer, event) = (other.upload(&[0u32; 4])?, other.user_event()?);
    event.set_status(CL_COMPLETE)?;
    let kernel = other.build(STEP, "")?.kernel("k")?;
    ensure_refused!(s.queue.run(&kernel, 4, &[&buffer, &0u32]), CL_INVALID_CONTEXT);
    ensure_refused!(s.read::<u32>(&buffer), CL_INVALID_CONTEXT);
    ensure_refused!(s.queue.after(&[&event], |q| q.marker()), CL_INVALID_CONTEXT);
    ensure_refused!(crate::cl::Event::wait_all(&[event, s.queue.after(&[], |q| q.marker())?]), CL_INVALID_CONTEXT);
    Ok(())
}

/// The library takes the platform's default device, and asks for a printf callback and a 4 KiB buffer.
fn arm_compute_library_start(s: &Session) -> Result {
    let device = s.device.platform()?.devices(CL_DEVICE_TYPE_DEFAULT)?[0];
    require(device.has("cl_arm_printf"), "cl_arm_printf")?;
    let printing = PrintingContext::new(device, 0x1000)?;
    let source = r#"#pragma OPENCL EXTENSION cl_arm_printf : enable
        kernel void k(int layer) { printf("layer %d of %s\n", layer, "net"); }"#;
    let queue = printing.context.queue(device, 0)?;
    queue.run(&printing.context.build(source, "")?.kernel("k")?, 1, &[&3])?;
    queue.finish()?;
    ensure_eq!(printing.take(), "layer 3 of net\n");
    Ok(())
}

/// Output that does not fit is dropped in whole calls, which return -1, and the next launch starts afresh.
fn printf_past_the_buffer(s: &Session) -> Result {
    s.require("cl_arm_printf")?;
    let printing = PrintingContext::new(s.device, 0x1000)?;
    let source =
        r#"kernel void k(global uint *printed) { if (printf("%v16hlu\n", (uint16)7) == 0) atomic_inc(printed); }"#;
    let (queue, kernel) = (printing.context.queue(s.device, 0)?, printing.context.build(source, "")?.kernel("k")?);
    for (items, at_least) in [(1 << 16, 16), (5, 5)] {
        let printed = printing.context.upload(&[0u32])?;
        queue.run(&kernel, items, &[&printed])?;
        queue.finish()?;
        let count = queue.read::<u32>(&printed)?[0] as usize;
        ensure!(count >= at_least, "only {count} of {items} calls printed");
        ensure!(
            printing.take() == "7,7,7,7,7,7,7,7,7,7,7,7,7,7,7,7\n".repeat(count),
            "the output is not {count} whole lines"
        );
    }
    Ok(())
}

/// One buffer and its sub-buffer are changed by each device in turn, ordered only by events.
fn several_devices(s: &Session) -> Result {
    let devices = s.device.platform()?.devices(CL_DEVICE_TYPE_ALL)?;
    require(devices.len() > 1, "two devices")?;
    let context = Context::new(&devices)?;
    let queues = devices.iter().map(|&device| context.queue(device, 0)).collect::<Result<Vec<_>>>()?;
    let mut model: Vec<u32> = random::bits(&mut s.rng(), 4096);
    let (kernel, buffer) = (context.build(STEP, "")?.kernel("k")?, context.upload(&model)?);
    let upper = buffer.sub_buffer(0, 8192, 8192)?;
    let mut last = queues[0].after(&[], |q| q.migrate(&[&buffer], 0))?;
    for (turn, queue) in (0..9u32).zip(queues.iter().cycle()) {
        let (target, first) = if turn % 3 == 0 { (&upper, 2048) } else { (&buffer, 0) };
        last = queue.after(&[&last], |q| q.run(&kernel, Range::groups(4096 - first, 64), &[target, &turn]))?;
        queue.flush()?;
        step(&mut model[first..], turn);
    }
    last.wait()?;
    queues.iter().try_for_each(|queue| compare(&queue.read(&buffer)?, &model))
}
