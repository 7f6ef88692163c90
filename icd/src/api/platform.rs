//! The platform, and the list of its devices.

use std::ffi::c_void;

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use scoria_interface::Versioned;

use super::ffi::{Out, give_list};
use super::info::{Info, Query, UNKNOWN_QUERY};
use crate::base::error::{Result, ensure};
use crate::base::handle::Handle;
use crate::platform;
use crate::platform::device::Device;
use crate::platform::{PLATFORM, Platform};

pub const VERSION: &str = concat!("OpenCL 3.1 Scoria ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: [u32; 3] = [3, 1, 0];

/// What needs nothing of a device. Every device lists these too.
pub const EXTENSIONS: [Versioned; 6] = [
    ("cl_khr_icd", [2, 0, 0]),
    ("cl_khr_create_command_queue", [1, 0, 0]),
    ("cl_khr_extended_versioning", [1, 0, 0]),
    ("cl_khr_priority_hints", [1, 0, 0]),
    ("cl_khr_suggested_local_work_size", [1, 0, 0]),
    ("cl_khr_throttle_hints", [1, 0, 0]),
];

/// A platform must list every extension that all its devices have.
fn shared_extensions() -> Vec<Versioned> {
    let lists = platform::devices().iter().map(|&device| super::device::extensions(device));
    let shared = lists.reduce(|mut shared, list| {
        shared.retain(|extension| list.contains(extension));
        shared
    });
    shared.unwrap_or(EXTENSIONS.into())
}

fn check_list_query(room: u32, list: *mut *mut c_void, count: &Out<u32>) -> Result<()> {
    ensure(list.is_null() || room > 0, cl::CL_INVALID_VALUE, "num_entries is 0")?;
    ensure(!list.is_null() || count.is_wanted(), cl::CL_INVALID_VALUE, "neither the list nor its length is wanted")
}

/// # Safety
/// `platforms` is null or has room for `room` handles.
#[entry_point(clIcdGetPlatformIDsKHR)]
unsafe fn get_platforms(room: u32, platforms: *mut cl::cl_platform_id, count: Out<u32>) -> Result<()> {
    check_list_query(room, platforms, &count)?;
    super::dispatch::initialise();
    // SAFETY: the caller's promise.
    unsafe { give_list([PLATFORM.raw()].into_iter(), room, platforms, count) };
    Ok(())
}

#[entry_point(clGetPlatformInfo)]
fn get_info(_: Option<&Handle<Platform>>, name: u32, query: Query) -> Result<()> {
    query.answer(match name {
        cl::CL_PLATFORM_PROFILE => Info::text("FULL_PROFILE"),
        cl::CL_PLATFORM_VERSION => Info::text(VERSION),
        cl::CL_PLATFORM_NUMERIC_VERSION => Info::version(NUMERIC_VERSION),
        cl::CL_PLATFORM_NAME | cl::CL_PLATFORM_VENDOR => Info::text("Scoria"),
        cl::CL_PLATFORM_EXTENSIONS => Info::names(&shared_extensions()),
        cl::CL_PLATFORM_EXTENSIONS_WITH_VERSION => Info::versions(&shared_extensions()),
        cl::CL_PLATFORM_HOST_TIMER_RESOLUTION => Info::ulong(1),
        cl::CL_PLATFORM_ICD_SUFFIX_KHR => Info::text("SCORIA"),
        _ => super::external::platform_info(name).ok_or(UNKNOWN_QUERY)?,
    })
}

/// The devices of some types, of which there must be one.
pub fn devices_of(types: cl::cl_device_type) -> Result<Vec<&'static Handle<Device>>> {
    let known = cl::CL_DEVICE_TYPE_DEFAULT
        | cl::CL_DEVICE_TYPE_CPU
        | cl::CL_DEVICE_TYPE_GPU
        | cl::CL_DEVICE_TYPE_ACCELERATOR
        | cl::CL_DEVICE_TYPE_CUSTOM;
    // OpenCV writes `CL_DEVICE_TYPE_ALL` as -1, with all 64 bits set.
    let is_valid = types & cl::CL_DEVICE_TYPE_ALL == cl::CL_DEVICE_TYPE_ALL || types != 0 && types & !known == 0;
    ensure(is_valid, cl::CL_INVALID_DEVICE_TYPE, "not a device type")?;
    let is_wanted = |index: usize, device: &Device| {
        types & super::device::device_type(device) != 0 || index == 0 && types & cl::CL_DEVICE_TYPE_DEFAULT != 0
    };
    let all = platform::devices().iter().enumerate();
    let devices: Vec<_> = all.filter(|(index, device)| is_wanted(*index, device)).map(|(_, &device)| device).collect();
    ensure(!devices.is_empty(), cl::CL_DEVICE_NOT_FOUND, "there is no device of this type")?;
    Ok(devices)
}

/// # Safety
/// `devices` is null or has room for `room` handles.
#[entry_point(clGetDeviceIDs)]
unsafe fn get_devices(
    _: Option<&Handle<Platform>>,
    types: u64,
    room: u32,
    devices: *mut cl::cl_device_id,
    count: Out<u32>,
) -> Result<()> {
    check_list_query(room, devices, &count)?;
    let found = devices_of(types);
    // SAFETY: the caller's promise.
    unsafe { give_list(found.as_deref().unwrap_or_default().iter().map(|device| device.raw()), room, devices, count) };
    found.map(drop)
}

/// The compiler is a process that ends with each build.
#[entry_point(clUnloadCompiler)]
fn unload_compiler() -> Result<()> {
    Ok(())
}

#[entry_point(clUnloadPlatformCompiler)]
fn unload_platform_compiler(_: &Handle<Platform>) -> Result<()> {
    unload_compiler()
}
