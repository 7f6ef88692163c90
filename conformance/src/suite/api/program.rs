//! Building programs, and their binaries.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::mpsc::{Sender, channel};

use super::{expect_output, received};
use crate::cl::sys::*;
use crate::cl::{Code, Context, Program};
use crate::process::on_threads;
use crate::suite::Suite;
use crate::{Result, Session, add_tests, call, create, ensure, ensure_eq, ensure_refused, require};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "api/program",
        [
            reports_its_build,
            several_strings,
            rebuilt_with_other_options,
            failed_build,
            build_callback,
            built_by_threads,
            binary_in_another_context,
            damaged_binaries,
            variables_are_per_program,
            recursion_is_refused,
            lacking_atomics_are_refused,
        ]
    );
}

const VALUE: &str = "kernel void k(global int *out) { *out = VALUE; } kernel void other(void) {}";

fn reports_its_build(s: &Session) -> Result {
    let program = s.context.program(VALUE)?;
    ensure_eq!(program.build_info::<i32>(CL_PROGRAM_BUILD_STATUS)?, CL_BUILD_NONE);
    ensure_refused!(program.kernel("k"), CL_INVALID_PROGRAM_EXECUTABLE);
    ensure_refused!(program.info::<usize>(CL_PROGRAM_NUM_KERNELS), CL_INVALID_PROGRAM_EXECUTABLE);
    program.build("-DVALUE=1")?;
    ensure_eq!(program.build_info::<i32>(CL_PROGRAM_BUILD_STATUS)?, CL_BUILD_SUCCESS);
    ensure_eq!(program.build_info::<String>(CL_PROGRAM_BUILD_OPTIONS)?, "-DVALUE=1");
    ensure_eq!(program.build_info::<u32>(CL_PROGRAM_BINARY_TYPE)?, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    ensure_eq!(program.info::<String>(CL_PROGRAM_SOURCE)?, VALUE);
    ensure_eq!(program.info::<usize>(CL_PROGRAM_NUM_KERNELS)?, 2);
    ensure!(["k;other", "other;k"].contains(&program.info::<String>(CL_PROGRAM_KERNEL_NAMES)?.as_str()));
    ensure_refused!(program.kernel("absent"), CL_INVALID_KERNEL_NAME);
    Ok(())
}

/// Pieces are joined as they are, and a length of zero means that the piece is terminated.
fn several_strings(s: &Session) -> Result {
    let pieces = [c"kernel void k(global int *out) { *out = 1IGNORED", c"2", c"3; }"].map(|piece| piece.as_ptr());
    // SAFETY: there are three strings, none shorter than its length, and the new reference is ours.
    let program = unsafe {
        ensure_refused!(
            create!(clCreateProgramWithSource(s.context.raw(), 0, pieces.as_ptr(), null())),
            CL_INVALID_VALUE
        );
        Program::from_raw(create!(clCreateProgramWithSource(s.context.raw(), 3, pieces.as_ptr(), [41, 0, 4].as_ptr()))?)
    };
    program.build("")?;
    expect_output(s, &program, &[123])
}

fn rebuilt_with_other_options(s: &Session) -> Result {
    let program = s.context.program(VALUE)?;
    for value in [1, 2, 1] {
        program.build(&format!("-DVALUE={value}"))?;
        expect_output(s, &program, &[value])?;
    }
    let _attached = program.kernel("k")?;
    ensure_refused!(program.build("-DVALUE=3"), CL_INVALID_OPERATION);
    Ok(())
}

fn failed_build(s: &Session) -> Result {
    let program = s.context.program(VALUE)?;
    ensure_refused!(program.build("-DVALUE=1 -no-such-option"), CL_INVALID_BUILD_OPTIONS);
    ensure_refused!(program.build(""), CL_BUILD_PROGRAM_FAILURE);
    ensure_eq!(program.build_info::<i32>(CL_PROGRAM_BUILD_STATUS)?, CL_BUILD_ERROR);
    ensure!(program.build_info::<String>(CL_PROGRAM_BUILD_LOG)?.contains("VALUE"));
    ensure_refused!(program.kernel("k"), CL_INVALID_PROGRAM_EXECUTABLE);
    program.build("-DVALUE=4")?;
    expect_output(s, &program, &[4])
}

/// The callback comes whether or not the build succeeds, and may ask which.
fn build_callback(s: &Session) -> Result {
    extern "C" fn announce(program: cl_program, sender: *mut c_void) {
        // SAFETY: the program is live during the call and is not released here; the box is the one made below.
        let (program, sender) = unsafe {
            (
                std::mem::ManuallyDrop::new(Program::from_raw(program)),
                Box::from_raw(sender.cast::<Sender<Option<i32>>>()),
            )
        };
        sender.send(program.build_info(CL_PROGRAM_BUILD_STATUS).ok()).ok();
    }
    for (options, status) in [(c"-DVALUE=1", CL_BUILD_SUCCESS), (c"", CL_BUILD_ERROR)] {
        let (program, (sender, receiver)) = (s.context.program(VALUE)?, channel::<Option<i32>>());
        let sender = Box::into_raw(Box::new(sender)).cast();
        // SAFETY: `announce` gets the box it expects, and without a callback nothing reads it.
        unsafe {
            ensure_refused!(
                call!(clBuildProgram(program.raw(), 0, null(), options.as_ptr(), None, sender)),
                CL_INVALID_VALUE
            );
            clBuildProgram(program.raw(), 0, null_mut(), options.as_ptr(), Some(announce), sender);
        }
        ensure_eq!(received(&receiver)?, Some(status));
    }
    Ok(())
}

/// Some threads build the same thing at the same time, and some their own.
fn built_by_threads(s: &Session) -> Result {
    on_threads(6, |thread| {
        [100, 101 + thread as i32]
            .into_iter()
            .try_for_each(|value| expect_output(s, &s.context.build(VALUE, &format!("-DVALUE={value}"))?, &[value]))
    })
}

fn binary_in_another_context(s: &Session) -> Result {
    let source = "constant int table[] = {5, 6, 7}; kernel void k(global int *out) { *out = table[*out + VALUE]; }";
    let binary = Context::new(&[s.device])?.build(source, "-DVALUE=2")?.binary()?;
    let program = s.context.program_from_binary(&binary)?;
    program.build("")?;
    expect_output(s, &program, &[7])?;
    let again = s.context.program_from_binary(&program.binary()?)?;
    again.build("")?;
    expect_output(s, &again, &[7])
}

fn damaged_binaries(s: &Session) -> Result {
    require(s.is_scoria(), "a platform that checks its binaries")?;
    let binary = s.context.build(VALUE, "-DVALUE=1")?.binary()?;
    ensure_refused!(s.context.program_from_binary(&[]), CL_INVALID_VALUE);
    for place in (1..binary.len()).step_by(binary.len() / 61 + 1).chain([binary.len() - 1]) {
        let mut altered = binary.clone();
        altered[place] ^= 0x10;
        for (damage, bytes) in [("cut", &binary[..place]), ("altered", &altered)] {
            let code = Code::of(s.context.program_from_binary(bytes))?;
            ensure!(code.0 == CL_INVALID_BINARY, "a binary {damage} at byte {place} gave {code}");
        }
    }
    Ok(())
}

/// Kernels of one program share its variables; a second program from the same source has its own.
fn variables_are_per_program(s: &Session) -> Result {
    s.require("__opencl_c_program_scope_global_variables")?;
    let source =
        "global int count = 10; kernel void bump(void) { count++; } kernel void k(global int *out) { *out = count; }";
    let (first, second) = (s.context.build(source, "-cl-std=CL3.0")?, s.context.build(source, "-cl-std=CL3.0")?);
    let bump = first.kernel("bump")?;
    (0..50).try_for_each(|_| s.queue.launch(&bump, 1))?;
    expect_output(s, &first, &[60])?;
    expect_output(s, &second, &[10])
}

fn recursion_is_refused(s: &Session) -> Result {
    require(s.is_scoria(), "a platform that diagnoses recursion")?;
    let source = "int tree(int n) { return n < 2 ? n : tree(n - 1) * tree(n / 2) + 1; }
        kernel void k(global int *v) { *v = tree(*v); }";
    let program = s.context.program(source)?;
    ensure_refused!(program.build(""), CL_BUILD_PROGRAM_FAILURE);
    ensure!(program.build_info::<String>(CL_PROGRAM_BUILD_LOG)?.contains("tree"));
    Ok(())
}

/// By the build, and not only by the launch: PyOpenCL repeats a call that fails for want of resources, and so hides that.
fn lacking_atomics_are_refused(s: &Session) -> Result {
    require(s.is_scoria(), "Scoria")?;
    let extension = "cl_khr_int64_base_atomics";
    for statement in ["atom_inc(p);", "atomic_add(p, 1);", r#"asm volatile("red.global.add.u64 [%0], 1;" :: "l"(p));"#]
    {
        let program = s.context.program(format!("kernel void k(global long *p) {{ {statement} }}"))?;
        if s.has(extension)? {
            program.build("")?;
        } else {
            ensure_refused!(program.build(""), CL_BUILD_PROGRAM_FAILURE);
            ensure!(program.build_info::<String>(CL_PROGRAM_BUILD_LOG)?.contains(extension));
        }
    }
    Ok(())
}
