//! Programs.

use std::ffi::{CStr, c_char, c_void};

use opencl_sys as cl;
use scoria_client::{BinaryKind, Step};
use scoria_entry_point::entry_point;
use scoria_interface::{Bitcode, Header, SpecConstant};
use scoria_locks::Mutex;

use super::ffi::{Bytes, Callback, FromC, List, Notify, Pointers, array, reference_counting};
use super::info::{Info, Query, UNKNOWN_QUERY};
use crate::base::error::{Error, OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Shared};
use crate::base::nesting;
use crate::launch::arguments::number;
use crate::memory::context::Context;
use crate::platform::device::Device;
use crate::program::{Job, Program, Source};

fn all_slots(context: &Context) -> Vec<usize> {
    (0..context.members.len()).collect()
}

/// The slots of the devices in a list, which must be among `allowed`. No list means all of those.
fn slots(context: &Context, devices: &List<&Handle<Device>>, allowed: &[usize]) -> Result<Vec<usize>> {
    let mut slots = Vec::new();
    for device in devices.optional()? {
        let slot = context.slot(device)?;
        ensure(allowed.contains(&slot), cl::CL_INVALID_DEVICE, "the program is not for this device")?;
        if !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    Ok(if slots.is_empty() { allowed.to_vec() } else { slots })
}

/// # Safety
/// `lengths` is null or has an element for each string, which is 0 or its length.
#[entry_point(clCreateProgramWithSource)]
unsafe fn create_from_source(
    context: &Handle<Context>,
    Pointers(strings): Pointers<c_char>,
    lengths: *const usize,
) -> Result<Shared<Program>> {
    ensure(strings.iter().all(|string| !string.is_null()), cl::CL_INVALID_VALUE, "a source string is null")?;
    scoria_client::expect_build();
    let mut text = Vec::new();
    for (index, &string) in strings.iter().enumerate() {
        // SAFETY: the caller's promise.
        let piece = unsafe {
            match array(lengths, strings.len()).map_or(0, |lengths| lengths[index]) {
                0 => CStr::from_ptr(string).to_bytes(),
                length => std::slice::from_raw_parts(string.cast(), length),
            }
        };
        // Lengths often include the terminator.
        text.extend(&piece[..piece.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
    }
    Ok(Program::new(context, all_slots(context), Source::Text(text)))
}

#[entry_point(clCreateProgramWithIL)]
fn create_from_il(context: &Handle<Context>, Bytes(module): Bytes) -> Result<Shared<Program>> {
    let module = module.or_fail(cl::CL_INVALID_VALUE, "the module is null")?;
    let summary = scoria_spirv_reader::inspect(module).map_err(|why| {
        log::info!("{why}");
        Error::new(cl::CL_INVALID_VALUE, "not an OpenCL SPIR-V module")
    })?;
    let source = Source::Spirv { module: module.to_vec(), summary, constants: Mutex::default() };
    Ok(Program::new(context, all_slots(context), source))
}

/// # Safety
/// Each array is null or has an element for each device, and each binary is null or has its length.
#[entry_point(clCreateProgramWithBinary)]
unsafe fn create_from_binaries(
    context: &Handle<Context>,
    devices: List<&Handle<Device>>,
    lengths: *const usize,
    binaries: *mut *const u8,
    statuses: *mut i32,
) -> Result<Shared<Program>> {
    let listed = devices.required()?;
    let program = Program::new(context, slots(context, &devices, &all_slots(context))?, Source::None);
    // SAFETY: the caller's promise.
    let arrays = unsafe { array(lengths, listed.len()).zip(array(binaries, listed.len())) };
    let (lengths, binaries) = arrays.or_fail(cl::CL_INVALID_VALUE, "the lengths or the binaries are null")?;
    let mut result = Ok(());
    for (index, device) in listed.iter().enumerate() {
        // SAFETY: the caller's promise.
        let binary = unsafe { array(binaries[index], lengths[index]) }.filter(|binary| !binary.is_empty());
        let binary = binary.or_fail(cl::CL_INVALID_VALUE, "a binary is null or empty");
        let loaded = binary.and_then(|binary| program.load_binary(context.slot(device)?, binary));
        if !statuses.is_null() {
            // SAFETY: the caller's promise.
            unsafe { statuses.add(index).write(loaded.map_or_else(|error| error.code, |()| cl::CL_SUCCESS)) };
        }
        result = result.and(loaded);
    }
    result.map(|()| program)
}

#[entry_point(clCreateProgramWithBuiltInKernels)]
fn create_from_built_ins(
    context: &Handle<Context>,
    devices: List<&Handle<Device>>,
    _: *const c_char,
) -> Result<Shared<Program>> {
    devices.required()?.into_iter().try_for_each(|device| context.slot(device).map(drop))?;
    fail(cl::CL_INVALID_VALUE, "there are no built-in kernels")
}

reference_counting!(Program: clRetainProgram, clReleaseProgram);

/// # Safety
/// `value` is null or has `size` bytes.
#[entry_point(clSetProgramSpecializationConstant)]
unsafe fn specialise(program: &Handle<Program>, id: u32, size: usize, value: *const c_void) -> Result<()> {
    let Source::Spirv { summary, constants, .. } = &program.source else {
        return fail(cl::CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    };
    let constant = summary.constants.iter().find(|constant| constant.id == id);
    let constant = constant.or_fail(cl::CL_INVALID_SPEC_ID, "the module has no constant with this id")?;
    ensure(size == constant.size, cl::CL_INVALID_VALUE, "the size is not the constant's")?;
    // SAFETY: the caller's promise.
    let value = unsafe { array(value.cast(), size) }.or_fail(cl::CL_INVALID_VALUE, "the value is null")?;
    let mut constants = constants.lock();
    constants.retain(|constant| constant.id != id);
    constants.push(SpecConstant { id, bits: number(value) });
    Ok(())
}

fn job<'a>(step: Step, slots: &'a [usize], options: Option<&CStr>) -> Job<'a> {
    let options = options.unwrap_or_default().to_bytes().to_vec();
    Job { step, slots, options, headers: Vec::new(), objects: Vec::new() }
}

/// Builds are synchronous: the callback comes just before the call returns.
fn run(program: &Handle<Program>, job: &Job, callback: Callback<Notify>) -> Result<()> {
    program.begin(job)?;
    let result = program.run(job);
    let (notify, held) = (callback.bind(program), program.share());
    nesting::run(move || {
        notify();
        drop(held);
    });
    result
}

#[entry_point(clBuildProgram)]
fn build(
    program: &Handle<Program>,
    devices: List<&Handle<Device>>,
    options: Option<&CStr>,
    callback: Callback<Notify>,
) -> Result<()> {
    callback.optional()?;
    let slots = slots(&program.context, &devices, &program.slots)?;
    run(program, &job(Step::Build, &slots, options), callback)
}

/// # Safety
/// `names` is null or has a string for each header.
#[entry_point(clCompileProgram)]
unsafe fn compile(
    program: &Handle<Program>,
    devices: List<&Handle<Device>>,
    options: Option<&CStr>,
    headers: List<&Handle<Program>>,
    names: *mut *const c_char,
    callback: Callback<Notify>,
) -> Result<()> {
    callback.optional()?;
    let (slots, headers) = (slots(&program.context, &devices, &program.slots)?, headers.optional()?);
    // SAFETY: the caller's promise.
    let names = unsafe { List::<Option<&CStr>>::from_c((headers.len() as u32, names.cast_const())) }?.optional()?;
    ensure(!matches!(program.source, Source::None), cl::CL_INVALID_OPERATION, "the program has no source")?;
    let are_ours = headers.iter().all(|header| header.context.is(&program.context));
    ensure(are_ours, cl::CL_INVALID_CONTEXT, "a header is of another context")?;
    let header = |(header, name): (&Handle<Program>, Option<&CStr>)| match (&header.source, name) {
        (Source::Text(text), Some(name)) => Ok(Header { name: name.to_string_lossy().into(), text: text.clone() }),
        (_, None) => fail(cl::CL_INVALID_VALUE, "a header's name is null"),
        _ => fail(cl::CL_INVALID_OPERATION, "a header has no source"),
    };
    let headers = headers.into_iter().zip(names).map(header).collect::<Result<_>>()?;
    run(program, &Job { headers, ..job(Step::Compile, &slots, options) }, callback)
}

#[entry_point(clLinkProgram)]
fn link(
    context: &Handle<Context>,
    devices: List<&Handle<Device>>,
    options: Option<&CStr>,
    inputs: List<&Handle<Program>>,
    callback: Callback<Notify>,
) -> Result<(Shared<Program>, Result<()>)> {
    callback.optional()?;
    let (slots, inputs) = (slots(context, &devices, &all_slots(context))?, inputs.required()?);
    ensure(
        inputs.iter().all(|input| input.context.is(context)),
        cl::CL_INVALID_CONTEXT,
        "an input is of another context",
    )?;
    let (mut linked, mut objects) = (Vec::new(), Vec::new());
    for &slot in &slots {
        let products = inputs.iter().filter_map(|input| input.build(slot).product.clone());
        let linkable = products.filter(|product| product.kind != BinaryKind::Executable);
        let bitcodes: Vec<_> = linkable.map(|product| Bitcode::clone(&product.bitcode)).collect();
        if !bitcodes.is_empty() {
            ensure(bitcodes.len() == inputs.len(), cl::CL_INVALID_OPERATION, "an input is not compiled for a device")?;
            linked.push(slot);
            objects.push(bitcodes);
        }
    }
    ensure(!linked.is_empty(), cl::CL_INVALID_OPERATION, "the inputs are not compiled objects or libraries")?;
    let job = Job { objects, ..job(Step::Link, &linked, options) };
    let are_valid = scoria_client::parse_options(&job.options, Step::Link).is_ok();
    ensure(are_valid, cl::CL_INVALID_LINKER_OPTIONS, "an option is not one of the linker's")?;
    let program = Program::new(context, slots, Source::None);
    // The callback may retain and release the program, so the application's reference must exist by then.
    program.retain();
    let result = run(&program, &job, callback);
    Ok((program.release().unwrap_or(program), result))
}

/// # Safety
/// The room for `CL_PROGRAM_BINARIES` holds pointers, each null or to room for its device's binary.
#[entry_point(clGetProgramInfo)]
unsafe fn get_info(program: &Handle<Program>, name: u32, query: Query) -> Result<()> {
    let slots = program.slots.iter().copied();
    let info = match (name, &program.source) {
        (cl::CL_PROGRAM_REFERENCE_COUNT, _) => Info::uint(program.references()),
        (cl::CL_PROGRAM_CONTEXT, _) => Info::handle(&program.context),
        (cl::CL_PROGRAM_NUM_DEVICES, _) => Info::uint(slots.len() as u32),
        (cl::CL_PROGRAM_DEVICES, _) => Info::each(slots, |slot| Info::handle(program.context.members[slot].device)),
        (cl::CL_PROGRAM_SOURCE, Source::Text(text)) => Info::text(text),
        (cl::CL_PROGRAM_SOURCE, _) => Info::text(""),
        (cl::CL_PROGRAM_IL, Source::Spirv { module, .. }) => Info::bytes(module),
        (cl::CL_PROGRAM_IL, _) => Info::default(),
        (cl::CL_PROGRAM_BINARY_SIZES, _) => Info::each(slots, |slot| Info::size(program.binary(slot).len() as u64)),
        (cl::CL_PROGRAM_BINARIES, _) => {
            let Some(room) = query.reserve(slots.len() * size_of::<*mut u8>())? else { return Ok(()) };
            for (index, binary) in slots.map(|slot| program.binary(slot)).enumerate() {
                // SAFETY: the caller's promise.
                unsafe {
                    let target = room.as_ptr().cast::<*mut u8>().add(index).read_unaligned();
                    if !target.is_null() {
                        target.copy_from_nonoverlapping(binary.as_ptr(), binary.len());
                    }
                }
            }
            return Ok(());
        }
        (cl::CL_PROGRAM_NUM_KERNELS, _) => Info::size(program.module()?.kernels().len() as u64),
        (cl::CL_PROGRAM_KERNEL_NAMES, _) => Info::text(
            Vec::from_iter(program.module()?.executable.kernels.iter().map(|kernel| &*kernel.name)).join(";"),
        ),
        (cl::CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, _) => {
            Info::flag(!program.module()?.executable.initialisers.is_empty())
        }
        (cl::CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, _) => program.module().map(|_| Info::flag(false))?,
        _ => return Err(UNKNOWN_QUERY),
    };
    query.answer(info)
}

#[entry_point(clGetProgramBuildInfo)]
fn get_build_info(program: &Handle<Program>, device: &Handle<Device>, name: u32, query: Query) -> Result<()> {
    let build = program.build(program.context.slot(device)?);
    query.answer(match name {
        cl::CL_PROGRAM_BUILD_STATUS => Info::int(build.status),
        cl::CL_PROGRAM_BUILD_OPTIONS => Info::text(&build.options),
        cl::CL_PROGRAM_BUILD_LOG => {
            let late = build.module.as_ref().and_then(|module| module.late_log());
            Info::text(build.log.clone() + &late.unwrap_or_default())
        }
        cl::CL_PROGRAM_BINARY_TYPE => {
            Info::uint(build.product.as_ref().map_or(cl::CL_PROGRAM_BINARY_TYPE_NONE, |product| product.kind as u32))
        }
        cl::CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            Info::size(build.module.as_ref().map_or(0, |module| module.executable.variables.size))
        }
        _ => return Err(UNKNOWN_QUERY),
    })
}
