//! Enqueueing kernels.

use std::sync::Arc;

use opencl_sys as cl;
use scoria_entry_point::entry_point;

use super::event::Events;
use super::ffi::array;
use crate::base::error::{OrFail, Result, ensure};
use crate::base::handle::Handle;
use crate::launch::module::Module;
use crate::launch::unprepared::Unprepared;
use crate::launch::{Launch, Wish, choose_group};
use crate::program::kernel::Kernel;
use crate::queue::Queue;
use crate::shader::grid::NdRange;
use crate::shader::pipelines::Effort;

/// The sizes of an NDRange, filled out to three dimensions.
pub struct Sizes {
    dimensions: u32,
    offset: [u64; 3],
    global: [u64; 3],
    group: Option<[u64; 3]>,
}

impl Sizes {
    /// Takes the offset, the global size and the group size.
    ///
    /// # Safety
    /// Each is null or has `dimensions` elements.
    pub unsafe fn new(dimensions: u32, [offset, global, group]: [*const usize; 3]) -> Result<Self> {
        ensure((1..=3).contains(&dimensions), cl::CL_INVALID_WORK_DIMENSION, "work_dim is not 1, 2 or 3")?;
        let read = |start, unused: u64| {
            // SAFETY: the caller's promise.
            let given = unsafe { array(start, dimensions as usize) }?;
            Some(std::array::from_fn(|axis| given.get(axis).map_or(unused, |&size: &usize| size as u64)))
        };
        // No global size is an empty range.
        let (offset, global) = (read(offset, 0).unwrap_or([0; 3]), read(global, 1).unwrap_or([0; 3]));
        let is_within = (0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some());
        ensure(is_within, cl::CL_INVALID_GLOBAL_OFFSET, "the offset and the size together overflow")?;
        Ok(Self { dimensions, offset, global, group: read(group, 1) })
    }

    #[inline(always)]
    fn check(&self, module: &Module, index: usize) -> Result<Wish> {
        const BAD_GROUP: i32 = cl::CL_INVALID_WORK_GROUP_SIZE;
        let (signature, device) = (&module.functions[index].signature, module.engine.device);
        let mut range =
            NdRange { dimensions: self.dimensions, offset: self.offset, global: self.global, group: [1; 3] };
        let required = signature.required_group_size.map(|required| required.map(u64::from));
        let Some(group) = self.group.or(required) else { return Ok(Wish { range, is_free: true }) };
        let is_empty = self.global.contains(&0);
        let group = if is_empty { group.map(|size| size.max(1)) } else { group };
        let items = group.iter().fold(1, |items: u64, &size| items.saturating_mul(size));
        ensure(required.is_none_or(|required| required == group), BAD_GROUP, "the kernel requires another group size")?;
        let is_within = group.iter().zip(device.adapter.limits.group_size).all(|(&size, most)| size <= most.into());
        let is_small = (1..=module.largest_group(index)?.into()).contains(&items);
        // Where both errors apply, programs that search for a size expect the first.
        ensure(is_small, BAD_GROUP, "the group is empty, or has more work-items than the kernel allows")?;
        ensure(is_within, cl::CL_INVALID_WORK_ITEM_SIZE, "the group is over the device's limit on an axis")?;

        range.group = group.map(|size| size as u32);
        let divides = is_empty || !signature.uniform_groups || range.is_uniform();
        ensure(divides, BAD_GROUP, "the group size does not divide the global size, and the program needs it to")?;
        Ok(Wish { range, is_free: false })
    }

    /// Compiles whatever the launch lacks.
    pub fn launch(&self, queue: &Queue, kernel: &Kernel) -> Result<Launch> {
        let (module, index) = entry(queue, kernel)?;
        let wish = self.check(module, index)?;
        Launch::prepared(&queue.context.printer, module, index, kernel.arguments()?, wish)
    }

    #[inline(always)]
    fn enqueue(&self, queue: &Handle<Queue>, kernel: &Kernel, kind: u32, events: Events) -> Result<()> {
        let (module, index) = entry(queue, kernel)?;
        let wish = self.check(module, index)?;
        match Launch::new(&queue.context.printer, module, index, kernel.arguments()?, wish, Effort::Recall)? {
            Some(launch) => events.enqueue_with(queue, kind, false, |order| queue.enqueue_launch(order, launch)),
            None => self.enqueue_unprepared(queue, kernel, wish, kind, events),
        }
    }

    /// Where it can, this leaves the compiling to other threads, so that a program's kernels compile side by side.
    #[cold]
    fn enqueue_unprepared(
        &self,
        queue: &Handle<Queue>,
        kernel: &Kernel,
        wish: Wish,
        kind: u32,
        events: Events,
    ) -> Result<()> {
        let (module, index) = entry(queue, kernel)?;
        if queue.can_hold_unprepared()
            && let Some(launch) = Unprepared::begin(&queue.context.printer, module, index, kernel.arguments()?, wish)
        {
            return events.enqueue_with(queue, kind, false, |order| queue.enqueue_unprepared(order, launch));
        }
        events.enqueue(queue, kind, self.launch(queue, kernel)?)
    }
}

fn entry<'a>(queue: &Queue, kernel: &'a Kernel) -> Result<(&'a Arc<Module>, usize)> {
    ensure(kernel.program.context.is(&queue.context), cl::CL_INVALID_CONTEXT, "the kernel belongs to another context")?;
    kernel.entry(queue.slot)
}

/// # Safety
/// As for [`Sizes::new`].
#[entry_point(clEnqueueNDRangeKernel)]
unsafe fn enqueue_range(
    queue: &Handle<Queue>,
    kernel: &Handle<Kernel>,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    group: *const usize,
    events: Events,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let sizes = unsafe { Sizes::new(dimensions, [offset, global, group]) }?;
    sizes.enqueue(queue, kernel, cl::CL_COMMAND_NDRANGE_KERNEL, events)
}

#[entry_point(clEnqueueTask)]
fn enqueue_task(queue: &Handle<Queue>, kernel: &Handle<Kernel>, events: Events) -> Result<()> {
    let sizes = Sizes { dimensions: 1, offset: [0; 3], global: [1; 3], group: Some([1; 3]) };
    sizes.enqueue(queue, kernel, cl::CL_COMMAND_TASK, events)
}

/// # Safety
/// Each array is null or has `dimensions` elements.
#[entry_point(clGetKernelSuggestedLocalWorkSizeKHR)]
unsafe fn suggest_group(
    queue: &Handle<Queue>,
    kernel: &Handle<Kernel>,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    suggested: *mut usize,
) -> Result<()> {
    let (module, index) = entry(queue, kernel)?;
    // SAFETY: the caller's promise.
    let sizes = unsafe { Sizes::new(dimensions, [offset, global, std::ptr::null()]) }?;
    ensure(!sizes.global.contains(&0), cl::CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null or empty")?;
    let suggested = std::ptr::NonNull::new(suggested).or_fail(cl::CL_INVALID_VALUE, "the result pointer is null")?;
    kernel.arguments()?;
    let group = match module.functions[index].signature.required_group_size {
        Some(required) => required,
        None => choose_group(queue.engine.device, module.code(index)?, sizes.global, false),
    };
    let group = group.map(|size| size as usize);
    // SAFETY: the caller's promise.
    unsafe { suggested.as_ptr().copy_from_nonoverlapping(group.as_ptr(), dimensions as usize) };
    Ok(())
}
