//! Kernels, their arguments and their queries.

use std::ffi::{CStr, c_void};

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use scoria_interface::{AddressSpace, ArgumentKind, Capabilities, ImageAccess};

use super::ffi::{FromC, Out, array, give_list, reference_counting};
use super::info::{Info, Query, UNKNOWN_QUERY};
use crate::base::error::{OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Object, Shared};
use crate::launch::arguments::number;
use crate::launch::module::Module;
use crate::memory::sampler::Sampler;
use crate::memory::{Memory, Role};
use crate::platform::device::Device;
use crate::program::kernel::Kernel;
use crate::program::{Program, Source};

#[entry_point(clCreateKernel)]
fn create(program: &Handle<Program>, name: Option<&CStr>) -> Result<Shared<Kernel>> {
    Kernel::new(program, name.or_fail(cl::CL_INVALID_VALUE, "the name is null")?.to_bytes())
}

/// # Safety
/// `kernels` is null or has room for `room` handles.
#[entry_point(clCreateKernelsInProgram)]
unsafe fn create_all(program: &Handle<Program>, room: u32, kernels: *mut cl::cl_kernel, count: Out<u32>) -> Result<()> {
    let module = program.module()?;
    let names = module.kernels().iter().map(|function| function.signature.name.as_bytes());
    if kernels.is_null() {
        count.set(names.len() as u32);
        return Ok(());
    }
    ensure(room as usize >= names.len(), cl::CL_INVALID_VALUE, "num_kernels is less than the program has")?;
    // A kernel that differs between devices is left out.
    let made: Vec<_> = names.filter_map(|name| Kernel::new(program, name).ok()).collect();
    // SAFETY: the caller's promise.
    unsafe { give_list(made.iter().map(|kernel| kernel.retain()), room, kernels, count) };
    Ok(())
}

#[entry_point(clCloneKernel)]
fn clone(kernel: &Handle<Kernel>) -> Result<Shared<Kernel>> {
    Ok(kernel.duplicate())
}

reference_counting!(Kernel: clRetainKernel, clReleaseKernel);

/// The handle that an argument's value holds, if the value and the handle are not null.
///
/// # Safety
/// `value` is null or has `size` bytes, which are null or a live handle.
unsafe fn handle_in<'a, T: Object>(size: usize, value: *const c_void) -> Result<Option<&'a Handle<T>>> {
    ensure(size == size_of::<*mut c_void>(), cl::CL_INVALID_ARG_SIZE, "the size is not that of a handle")?;
    // SAFETY: the caller's promise.
    if value.is_null() { Ok(None) } else { unsafe { FromC::from_c(value.cast::<*mut c_void>().read_unaligned()) } }
}

fn check_memory_argument(kernel: &Kernel, kind: ArgumentKind, memory: Option<&Handle<Memory>>) -> Result<()> {
    let is_ours = memory.is_none_or(|memory| memory.context.is(&kernel.program.context));
    ensure(is_ours, cl::CL_INVALID_CONTEXT, "the memory object belongs to another context")?;
    match (kind, memory.map(|memory| (&memory.role, memory.flags))) {
        (ArgumentKind::Buffer(_), None | Some((Role::Buffer, _))) => Ok(()),
        (ArgumentKind::Pipe { .. }, Some((Role::Pipe { .. }, _))) => Ok(()),
        (ArgumentKind::Image { shape, access }, Some((Role::Image(image), flags))) if image.geometry.shape == shape => {
            let barred = match access {
                ImageAccess::Read => cl::CL_MEM_WRITE_ONLY,
                ImageAccess::Write => cl::CL_MEM_READ_ONLY,
                ImageAccess::ReadWrite => cl::CL_MEM_READ_ONLY | cl::CL_MEM_WRITE_ONLY,
            };
            ensure(flags & barred == 0, cl::CL_INVALID_ARG_VALUE, "the image's flags bar the argument's access")
        }
        _ => fail(cl::CL_INVALID_MEM_OBJECT, "the memory object is not of the argument's type"),
    }
}

/// # Safety
/// `value` is null or has `size` bytes, which for an object are null or a live handle.
#[entry_point(clSetKernelArg)]
unsafe fn set_argument(kernel: &Handle<Kernel>, index: u32, size: usize, value: *const c_void) -> Result<()> {
    let kind = kernel.argument_kind(index)?;
    match kind {
        ArgumentKind::Value { size: wanted, .. } => {
            ensure(!value.is_null(), cl::CL_INVALID_ARG_VALUE, "the value is null")?;
            ensure(size == wanted as usize, cl::CL_INVALID_ARG_SIZE, "the size is not that of the argument's type")?;
            // SAFETY: the caller's promise.
            kernel.set(index, unsafe { std::slice::from_raw_parts(value.cast(), size) }, None);
        }
        ArgumentKind::Local { .. } => {
            ensure(value.is_null(), cl::CL_INVALID_ARG_VALUE, "a local argument takes no value")?;
            kernel.set(index, &(size as u64).to_le_bytes(), None);
        }
        ArgumentKind::Sampler => {
            // SAFETY: the caller's promise.
            let sampler = unsafe { handle_in::<Sampler>(size, value) }?.ok_or(Sampler::INVALID)?;
            ensure(
                sampler.context.is(&kernel.program.context),
                cl::CL_INVALID_CONTEXT,
                "the sampler is another context's",
            )?;
            kernel.set(index, &u64::from(sampler.bits()).to_le_bytes(), None);
        }
        ArgumentKind::Buffer(_) | ArgumentKind::Image { .. } | ArgumentKind::Pipe { .. } => {
            // SAFETY: the caller's promise.
            let memory = unsafe { handle_in(size, value) }?;
            check_memory_argument(kernel, kind, memory)?;
            kernel.set(index, &[0; 8], memory);
        }
    }
    Ok(())
}

/// An address may lie outside its allocation, and be brought back by the kernel, so an unknown one is passed on.
/// `code` is the error for an argument that is no pointer.
fn set_address(kernel: &Kernel, index: u32, address: u64, code: i32) -> Result<()> {
    let is_pointer = matches!(kernel.argument_kind(index)?, ArgumentKind::Buffer(_));
    ensure(is_pointer, code, "the argument is not a pointer to global or constant memory")?;
    match kernel.program.context.find_address(address) {
        Some((memory, offset)) => kernel.set(index, &offset.to_le_bytes(), Some(&memory)),
        None => kernel.set(index, &address.to_le_bytes(), None),
    }
    Ok(())
}

#[entry_point(clSetKernelArgSVMPointer)]
fn set_svm_pointer(kernel: &Handle<Kernel>, index: u32, pointer: *const c_void) -> Result<()> {
    super::svm::check_support(&kernel.program.context)?;
    set_address(kernel, index, pointer as u64, cl::CL_INVALID_ARG_VALUE)
}

#[entry_point(clSetKernelArgMemPointerINTEL)]
fn set_unified_pointer(kernel: &Handle<Kernel>, index: u32, pointer: *const c_void) -> Result<()> {
    set_address(kernel, index, pointer as u64, cl::CL_INVALID_ARG_VALUE)
}

#[entry_point(clSetKernelArgDevicePointerEXT)]
fn set_device_pointer(kernel: &Handle<Kernel>, index: u32, address: u64) -> Result<()> {
    set_address(kernel, index, address, cl::CL_INVALID_ARG_INDEX)
}

/// # Safety
/// `value` is null or has `size` bytes.
#[entry_point(clSetKernelExecInfo)]
unsafe fn set_exec_info(kernel: &Handle<Kernel>, name: u32, size: usize, value: *const c_void) -> Result<()> {
    let context = &kernel.program.context;
    if name == cl::CL_KERNEL_EXEC_INFO_SVM_PTRS {
        super::svm::check_support(context)?;
    }
    // SAFETY: the caller's promise.
    let value: Option<&[u8]> = unsafe { array(value.cast(), size) }.or((size == 0).then_some(&[]));
    match (name, value.or_fail(cl::CL_INVALID_VALUE, "the value is null")?) {
        (
            cl::CL_KERNEL_EXEC_INFO_SVM_PTRS
            | cl::CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT
            | cl::CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
            value,
        ) if size.is_multiple_of(8) => {
            let memories = value.chunks(8).filter_map(|address| Some(context.find_address(number(address))?.0));
            kernel.set_indirect(&Vec::from_iter(memories));
            Ok(())
        }
        (cl::CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, value) if size == size_of::<cl::cl_bool>() => {
            ensure(number(value) == 0, cl::CL_INVALID_OPERATION, "there is no fine-grained system SVM")
        }
        // The compiler knows whether a kernel follows stored pointers, and all memory is then within its reach. SYCL
        // sets all three whatever kinds the device has, and stops at an error.
        (
            cl::CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
            | cl::CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
            | cl::CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
            _,
        ) if size == size_of::<cl::cl_bool>() => Ok(()),
        _ => fail(cl::CL_INVALID_VALUE, "the name is unknown, or the size does not suit it"),
    }
}

#[entry_point(clGetKernelInfo)]
fn get_info(kernel: &Handle<Kernel>, name: u32, query: Query) -> Result<()> {
    let signature = &kernel.function().signature;
    query.answer(match name {
        cl::CL_KERNEL_FUNCTION_NAME => Info::text(&signature.name),
        cl::CL_KERNEL_NUM_ARGS => Info::uint(signature.arguments.len() as u32),
        cl::CL_KERNEL_REFERENCE_COUNT => Info::uint(kernel.references()),
        cl::CL_KERNEL_CONTEXT => Info::handle(&kernel.program.context),
        cl::CL_KERNEL_PROGRAM => Info::handle(&kernel.program),
        cl::CL_KERNEL_ATTRIBUTES => Info::text(&signature.attributes),
        _ => return Err(UNKNOWN_QUERY),
    })
}

#[entry_point(clGetKernelArgInfo)]
fn get_argument_info(kernel: &Handle<Kernel>, index: u32, name: u32, query: Query) -> Result<()> {
    let kind = kernel.argument_kind(index)?;
    let argument = &kernel.function().signature.arguments[index as usize];
    let was_asked_for = kernel.program.module()?.options.front_end.iter().any(|option| option == "-cl-kernel-arg-info");
    let is_withheld = matches!(kernel.program.source, Source::Text(_)) && !was_asked_for;
    ensure(!is_withheld, cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info")?;
    ensure(
        !argument.name.is_empty(),
        cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
        "the program does not describe its arguments",
    )?;
    query.answer(match name {
        cl::CL_KERNEL_ARG_NAME => Info::text(&argument.name),
        cl::CL_KERNEL_ARG_TYPE_NAME => Info::text(&argument.type_name),
        cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER => Info::uint(match kind {
            ArgumentKind::Buffer(AddressSpace::Constant) => cl::CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ArgumentKind::Buffer(_) | ArgumentKind::Image { .. } | ArgumentKind::Pipe { .. } => {
                cl::CL_KERNEL_ARG_ADDRESS_GLOBAL
            }
            ArgumentKind::Local { .. } => cl::CL_KERNEL_ARG_ADDRESS_LOCAL,
            ArgumentKind::Value { .. } | ArgumentKind::Sampler => cl::CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        cl::CL_KERNEL_ARG_ACCESS_QUALIFIER => Info::uint(match kind {
            ArgumentKind::Image { access: ImageAccess::Read, .. } | ArgumentKind::Pipe { writes: false } => {
                cl::CL_KERNEL_ARG_ACCESS_READ_ONLY
            }
            ArgumentKind::Image { access: ImageAccess::Write, .. } | ArgumentKind::Pipe { writes: true } => {
                cl::CL_KERNEL_ARG_ACCESS_WRITE_ONLY
            }
            ArgumentKind::Image { .. } => cl::CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => cl::CL_KERNEL_ARG_ACCESS_NONE,
        }),
        cl::CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let qualifiers = [
                (argument.is_const, cl::CL_KERNEL_ARG_TYPE_CONST),
                (argument.is_restrict, cl::CL_KERNEL_ARG_TYPE_RESTRICT),
                (argument.is_volatile, cl::CL_KERNEL_ARG_TYPE_VOLATILE),
                (matches!(kind, ArgumentKind::Pipe { .. }), cl::CL_KERNEL_ARG_TYPE_PIPE),
            ];
            Info::ulong(qualifiers.iter().filter(|(has, _)| *has).map(|&(_, bit)| u64::from(bit)).sum())
        }
        _ => return Err(UNKNOWN_QUERY),
    })
}

/// The kernel as it is on a device, which may be left out if there is only one.
fn on_device<'a>(kernel: &'a Kernel, device: Option<&Handle<Device>>) -> Result<(&'a Module, usize)> {
    let slot = match (device, &kernel.program.slots[..]) {
        (Some(device), _) => kernel.program.context.slot(device)?,
        (None, &[only]) => only,
        (None, _) => return fail(cl::CL_INVALID_DEVICE, "the device is null, and the kernel has several"),
    };
    let (module, index) =
        kernel.entry(slot).ok().or_fail(cl::CL_INVALID_DEVICE, "the kernel is not built for the device")?;
    Ok((module, index))
}

#[entry_point(clGetKernelWorkGroupInfo)]
fn get_group_info(kernel: &Handle<Kernel>, device: Option<&Handle<Device>>, name: u32, query: Query) -> Result<()> {
    let (module, index) = on_device(kernel, device)?;
    let required = module.functions[index].signature.required_group_size;
    query.answer(match name {
        cl::CL_KERNEL_WORK_GROUP_SIZE => Info::size(module.largest_group(index)?),
        cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Info::each(required.unwrap_or_default(), Info::size),
        cl::CL_KERNEL_LOCAL_MEM_SIZE => Info::ulong(kernel.local_bytes(module.code(index)?.local_bytes.into())),
        cl::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            Info::size(Capabilities::in_step(module.sub_group_size(index)))
        }
        cl::CL_KERNEL_PRIVATE_MEM_SIZE | cl::CL_KERNEL_SPILL_MEM_SIZE_INTEL => {
            Info::ulong(module.code(index)?.private_bytes.into())
        }
        _ => return Err(UNKNOWN_QUERY),
    })
}

/// # Safety
/// `input` is null or has `input_size` bytes.
#[entry_point(clGetKernelSubGroupInfo)]
unsafe fn get_sub_group_info(
    kernel: &Handle<Kernel>,
    device: Option<&Handle<Device>>,
    name: u32,
    input_size: usize,
    input: *const c_void,
    query: Query,
) -> Result<()> {
    const WORD: usize = size_of::<usize>();
    let (module, index) = on_device(kernel, device)?;
    let function = &module.functions[index];
    let (size, largest) = (u64::from(module.sub_group_size(index)), u64::from(module.largest_group(index)?));
    let product = |most_words: usize| {
        let is_valid = input_size.is_multiple_of(WORD) && (1..=most_words).contains(&(input_size / WORD));
        // SAFETY: the caller's promise.
        let words = is_valid.then(|| unsafe { array(input.cast::<usize>(), input_size / WORD) }).flatten();
        let words = words.or_fail(cl::CL_INVALID_VALUE, "the input is null, or its size does not suit the query")?;
        Result::<u64>::Ok(words.iter().fold(1, |product, &word| product.saturating_mul(word as u64)))
    };
    let info = match name {
        cl::CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => product(3).map(|_| Info::size(size))?,
        cl::CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => Info::size(product(3)?.div_ceil(size)),
        cl::CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let (count, dimensions) = (product(1)?, (query.room() / WORD).clamp(1, 3));
            let group = function
                .signature
                .required_group_size
                .map_or([count.saturating_mul(size), 1, 1], |required| required.map(u64::from));
            let items: u64 = group[..dimensions].iter().product();
            let group = if (1..=largest).contains(&items) && items.div_ceil(size) == count { group } else { [0; 3] };
            Info::each(group.into_iter().take(dimensions), Info::size)
        }
        cl::CL_KERNEL_MAX_NUM_SUB_GROUPS => Info::size(largest.div_ceil(size)),
        cl::CL_KERNEL_COMPILE_NUM_SUB_GROUPS => Info::size(0u32),
        cl::CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
            Info::size(function.signature.code.required_sub_group_size.unwrap_or(0))
        }
        _ => return Err(UNKNOWN_QUERY),
    };
    query.answer(info)
}
