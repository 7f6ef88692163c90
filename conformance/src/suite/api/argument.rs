//! Kernel objects: their arguments and what they report.

use std::ptr::null_mut;

use super::step_kernel;
use crate::cl::sys::*;
use crate::cl::{Bytes, Kernel, Local, Null, Range};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, call, compare, ensure, ensure_eq, ensure_refused};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/kernel",
        [
            reports_itself,
            argument_info,
            all_of_a_program,
            clone_has_its_own_arguments,
            argument_errors,
            buffer_argument_replaced_by_null,
            local_size_changes_between_launches,
            large_arguments_in_flight,
        ]
    );
}

fn reports_itself(s: &Session) -> Result {
    let source = "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(global int *out, local int *given) {
        local int own[100];
        own[*out] = given[*out] = get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[1] = own[out[2]] + given[out[3]];
    }";
    let kernel = s.kernel(source, "")?;
    ensure_eq!(kernel.info::<String>(CL_KERNEL_FUNCTION_NAME)?, "k");
    ensure_eq!(kernel.info::<u32>(CL_KERNEL_NUM_ARGS)?, 2);
    ensure!(kernel.info::<String>(CL_KERNEL_ATTRIBUTES)?.replace(' ', "").contains("reqd_work_group_size(4,2,1)"));
    ensure_eq!(kernel.group_info::<Vec<usize>>(s.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?, [4, 2, 1]);
    ensure!(kernel.group_info::<usize>(s.device, CL_KERNEL_WORK_GROUP_SIZE)? >= 8);
    ensure!(kernel.group_info::<u64>(s.device, CL_KERNEL_LOCAL_MEM_SIZE)? >= 400);
    kernel.set_arg(1, &Local(1000))?;
    ensure!(kernel.group_info::<u64>(s.device, CL_KERNEL_LOCAL_MEM_SIZE)? >= 1400);
    Ok(())
}

fn argument_info(s: &Session) -> Result {
    let source = "typedef struct { int x; } Point;
        kernel void k(global const float4 *restrict in, local volatile uint *shared,
                      constant Point *points, unsigned short n) {}";
    let kernel = s.kernel(source, "-cl-kernel-arg-info")?;
    let expected = [
        ("in", "float4*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT),
        ("shared", "uint*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_VOLATILE),
        ("points", "Point*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST),
        ("n", "ushort", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE),
    ];
    for (index, (name, type_name, space, qualifiers)) in (0..).zip(expected) {
        ensure_eq!(kernel.arg_info::<String>(index, CL_KERNEL_ARG_NAME)?, name);
        ensure_eq!(kernel.arg_info::<String>(index, CL_KERNEL_ARG_TYPE_NAME)?, type_name);
        ensure_eq!(kernel.arg_info::<u32>(index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)?, space);
        ensure_eq!(kernel.arg_info::<u64>(index, CL_KERNEL_ARG_TYPE_QUALIFIER)?, u64::from(qualifiers));
        ensure_eq!(kernel.arg_info::<u32>(index, CL_KERNEL_ARG_ACCESS_QUALIFIER)?, CL_KERNEL_ARG_ACCESS_NONE);
    }
    ensure_refused!(kernel.arg_info::<String>(4, CL_KERNEL_ARG_NAME), CL_INVALID_ARG_INDEX);
    Ok(())
}

fn all_of_a_program(s: &Session) -> Result {
    let program = s.context.build("kernel void b(void) {} void helper(void) {} kernel void a(void) {}", "")?;
    let (mut handles, mut count) = ([null_mut(); 2], 0);
    // SAFETY: there is room for two handles, whose references become ours.
    let kernels = unsafe {
        ensure_refused!(
            call!(clCreateKernelsInProgram(program.raw(), 1, handles.as_mut_ptr(), null_mut())),
            CL_INVALID_VALUE
        );
        call!(clCreateKernelsInProgram(program.raw(), 2, handles.as_mut_ptr(), &mut count))?;
        ensure_eq!(count, 2);
        handles.map(|raw| Kernel::from_raw(raw))
    };
    let mut names =
        kernels.iter().map(|kernel| kernel.info(CL_KERNEL_FUNCTION_NAME)).collect::<Result<Vec<String>>>()?;
    names.sort();
    ensure_eq!(names, ["a", "b"]);
    Ok(())
}

fn clone_has_its_own_arguments(s: &Session) -> Result {
    let (kernel, buffer) = (step_kernel(s)?, s.zeros::<u32>(1)?);
    kernel.set_args(&[&buffer, &1u32])?;
    let clone = kernel.duplicate()?;
    kernel.set_arg(1, &2u32)?;
    s.queue.launch(&clone, 1)?;
    s.queue.launch(&kernel, 1)?;
    compare(&s.read::<u32>(&buffer)?, &[33])
}

fn argument_errors(s: &Session) -> Result {
    let (kernel, buffer) =
        (s.kernel("kernel void k(global int *out, int value, local int *shared) {}", "")?, s.zeros::<u32>(1)?);
    ensure_refused!(kernel.set_arg(3, &0), CL_INVALID_ARG_INDEX);
    ensure_refused!(kernel.set_arg(0, &0u32), CL_INVALID_ARG_SIZE);
    ensure_refused!(kernel.set_arg(1, &0u64), CL_INVALID_ARG_SIZE);
    ensure_refused!(kernel.set_arg(1, &Local(4)), CL_INVALID_ARG_VALUE);
    ensure_refused!(kernel.set_arg(2, &0u32), CL_INVALID_ARG_VALUE);
    if s.is_scoria() {
        let foreign = crate::cl::Context::new(&[s.device])?.buffer(CL_MEM_READ_WRITE, 4)?;
        ensure_refused!(kernel.set_arg(0, &foreign), CL_INVALID_CONTEXT);
    }
    ensure_refused!(s.queue.run(&kernel, 1, &[&buffer, &1]), CL_INVALID_KERNEL_ARGS);
    s.queue.run(&kernel, 1, &[&buffer, &1, &Local(4)])
}

/// Null is either a null handle or no value at all.
fn buffer_argument_replaced_by_null(s: &Session) -> Result {
    let kernel =
        s.kernel("kernel void k(global int *out, global int *extra) { *out = *out * 10 + (extra ? *extra : 1); }", "")?;
    let (out, extra) = (s.zeros::<i32>(1)?, s.upload(&[7])?);
    for argument in [&extra as &dyn crate::cl::Arg, &Null, &extra, &Local(size_of::<cl_mem>())] {
        s.queue.run(&kernel, 1, &[&out, argument])?;
    }
    compare(&s.read::<i32>(&out)?, &[7171])
}

/// Up to all the local memory that the device reports, and no more.
fn local_size_changes_between_launches(s: &Session) -> Result {
    let source = "kernel void k(global uint *out, local uint *low, local uint *high, uint words) {
        for (uint j = get_local_id(0); j < words; j += 16) { low[j] = j; high[j] = 3 * j; }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_id(0)] = low[words - 1 - get_local_id(0)] + high[get_local_id(0)];
    }";
    let (kernel, out) = (s.kernel(source, "")?, s.zeros::<u32>(16)?);
    let free = s.device.info::<u64>(CL_DEVICE_LOCAL_MEM_SIZE)?
        - kernel.group_info::<u64>(s.device, CL_KERNEL_LOCAL_MEM_SIZE)?;
    let run = |words: u32| {
        s.queue.run(
            &kernel,
            Range::groups(16, 16),
            &[&out, &Local(4 * words as usize), &Local(4 * words as usize), &words],
        )
    };
    for words in [16, 1000, 17, (free / 8) as u32 / 32 * 32, 16] {
        run(words)?;
        compare(&s.read(&out)?, &(0..16).map(|l| words - 1 + 2 * l).collect::<Vec<_>>())?;
    }
    ensure_refused!(run(free as u32), CL_OUT_OF_RESOURCES);
    Ok(())
}

/// Megabytes of arguments that are too large for push constants, all queued at once.
fn large_arguments_in_flight(s: &Session) -> Result {
    let source = "typedef struct { uint words[250]; } Big;
        kernel void k(global uint *v, Big big) {
            v[get_global_id(0)] = v[get_global_id(0)] * 31 + big.words[get_global_id(0)];
        }";
    let (kernel, buffer, mut model, mut rng) = (s.kernel(source, "")?, s.zeros::<u32>(250)?, [0u32; 250], s.rng());
    for _ in 0..5000 {
        let big: Vec<u32> = crate::random::bits(&mut rng, 250);
        s.queue.run(&kernel, 250, &[&buffer, &Bytes(bytemuck::cast_slice(&big))])?;
        for (value, add) in model.iter_mut().zip(big) {
            super::step(std::slice::from_mut(value), add);
        }
    }
    compare(&s.read(&buffer)?, &model)
}
