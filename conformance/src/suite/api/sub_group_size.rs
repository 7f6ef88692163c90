//! `cl_intel_required_subgroup_size`.

use std::ptr::null_mut;

use crate::cl::sys::*;
use crate::cl::{Kernel, Range};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, call, compare, ensure, ensure_eq, ensure_refused, require};

pub fn register(suite: &mut Suite) {
    add_tests!(suite, "api/sub_group_size", [each_kernel_has_its_own, another_fails_the_build]);
}

fn offered(s: &Session) -> Result<Vec<usize>> {
    s.require("cl_intel_required_subgroup_size")?;
    s.device.info(CL_DEVICE_SUB_GROUP_SIZES_INTEL)
}

/// A query about groups of this many work-items.
fn ask(s: &Session, kernel: &Kernel, name: u32, items: usize) -> Result<usize> {
    let mut answer = 0usize;
    let (input, output) = ((&raw const items).cast(), (&raw mut answer).cast());
    // SAFETY: the input and the output are a word each.
    unsafe { call!(clGetKernelSubGroupInfo(kernel.raw(), s.device.raw(), name, 8, input, 8, output, null_mut())) }?;
    Ok(answer)
}

/// One program has a kernel for each size and one with none, and they share a function.
fn each_kernel_has_its_own(s: &Session) -> Result {
    const ITEMS: usize = 128;
    let mut source = "void body(global uint4 *out) {
        uint me = get_local_id(0), total = work_group_reduce_add(me);
        out[me] = (uint4)(get_max_sub_group_size(), get_sub_group_id(), sub_group_reduce_add(me), total);
    }
    kernel void k0(global uint4 *out) { body(out); }"
        .to_owned();
    let sizes = offered(s)?;
    for size in &sizes {
        source += &format!(
            "__attribute__((intel_reqd_sub_group_size({size}))) kernel void k{size}(global uint4 *out) {{ body(out); }}"
        );
    }
    let (program, out) = (s.context.build(source, "-cl-std=CL3.0")?, s.zeros::<[u32; 4]>(ITEMS)?);
    for required in sizes.iter().copied().chain([0]) {
        let kernel = program.kernel(&format!("k{required}"))?;
        let size = ask(s, &kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, ITEMS)?;
        ensure!(size == required || required == 0 && sizes.contains(&size), "k{required} has sub-groups of {size}");
        ensure_eq!(ask(s, &kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, ITEMS)?, required);
        ensure_eq!(ask(s, &kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, ITEMS)?, ITEMS / size);
        ensure_eq!(kernel.group_info::<u64>(s.device, CL_KERNEL_SPILL_MEM_SIZE_INTEL)?, 0);
        let attribute = format!("intel_reqd_sub_group_size({required})");
        ensure_eq!(kernel.info::<String>(CL_KERNEL_ATTRIBUTES)?.contains(&attribute), required > 0);
        s.queue.run(&kernel, Range::groups(ITEMS, ITEMS), &[&out])?;
        let item = |me: usize| [size, me / size, (me / size * size..).take(size).sum(), (0..ITEMS).sum()];
        compare(&s.read::<u32>(&out)?, &Vec::from_iter((0..ITEMS).flat_map(item).map(|value| value as u32)))?;
    }
    Ok(())
}

fn another_fails_the_build(s: &Session) -> Result {
    require(s.is_scoria(), "Scoria's build log")?;
    let sizes = offered(s)?;
    for size in [sizes[0] / 2, sizes[0] + 1, 2 * sizes[sizes.len() - 1]].into_iter().filter(|&size| size > 0) {
        let source = format!("__attribute__((intel_reqd_sub_group_size({size}))) kernel void narrow(void) {{}}");
        let program = s.context.program(source)?;
        ensure_refused!(program.build(""), CL_BUILD_PROGRAM_FAILURE);
        let log: String = program.build_info(CL_PROGRAM_BUILD_LOG)?;
        ensure!(log.contains(&format!("'narrow' requires sub-groups of {size}")), "the log is: {log}");
    }
    Ok(())
}
