//! Device queries.

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use scoria_interface::{Capabilities, Versioned};
use scoria_quirks::Quirks;
use scoria_vulkan::Adapter;

use super::ffi::Out;
use super::info::{Info, Query, UNKNOWN_QUERY};
use super::{external, gl, platform, usm, vendor};
use crate::base::clock;
use crate::base::error::{Result, ensure};
use crate::base::handle::Handle;
use crate::base::printer::PRINTF_BUFFER_BYTES;
use crate::memory::svm::Owner;
use crate::platform::PLATFORM;
use crate::platform::device::Device;

pub const QUEUE_FLAGS: u64 = cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | cl::CL_QUEUE_PROFILING_ENABLE;
pub const LARGEST_PIPE_PACKET: u32 = 64 << 10;
/// Constants and program-scope variables are ordinary memory. Programs size tables by these limits.
const LARGEST_TABLE: u64 = 64 << 20;

/// The queries of `cl_ext_float_atomics`, for fp32, fp64 and fp16, and the bits for addition, minimum and maximum in
/// both global and local memory.
const FLOAT_ATOMIC_QUERIES: [u32; 3] = [0x4231, 0x4232, 0x4233];
const FLOAT_ATOMICS: u64 = 0b110 | 0b110 << 16;

pub fn device_type(device: &Device) -> cl::cl_device_type {
    if device.is_cpu() { cl::CL_DEVICE_TYPE_CPU } else { cl::CL_DEVICE_TYPE_GPU }
}

/// The largest width and height of a 1D or 2D image.
pub fn largest_image_side(adapter: &Adapter) -> u32 {
    adapter.limits.image_side[0].min(adapter.limits.image_side[1])
}

pub fn largest_image_buffer(device: &Device) -> u64 {
    u64::from(device.adapter.limits.texel_buffer_texels).min(device.largest_allocation() / 16)
}

pub fn extensions(device: &'static Device) -> Vec<Versioned> {
    let capabilities = device.advertised();
    let for_the_host = [
        ("cl_khr_command_buffer", [0, 9, 8], true),
        ("cl_khr_device_uuid", [1, 0, 0], true),
        ("cl_khr_image2d_from_buffer", [1, 0, 0], capabilities.images),
        ("cl_khr_pci_bus_info", [1, 0, 0], device.adapter.pci_address.is_some()),
        ("cl_ext_buffer_device_address", [1, 0, 2], true),
        ("cl_intel_unified_shared_memory", [1, 2, 0], true),
    ];
    let offered = for_the_host.into_iter().filter(|row| row.2).map(|(name, version, _)| (name, version));
    let for_spirv = scoria_spirv_reader::EXTENSIONS.iter().map(|&name| (name, [1, 0, 0]));
    let vendors = vendor::extension(device).map(|name| (name, [1, 0, 0]));
    let for_kernels = capabilities.extensions().into_iter();
    for_kernels
        .chain(platform::EXTENSIONS)
        .chain(offered)
        .chain(for_spirv)
        .chain(vendors)
        .chain(external::extensions(device))
        .chain(gl::extensions(device))
        .collect()
}

#[entry_point(clGetDeviceInfo)]
fn get_info(device: &'static Handle<Device>, name: u32, query: Query) -> Result<()> {
    let topics = [identity, execution, memory, images, arithmetic, language];
    let info = topics.iter().find_map(|topic| topic(device, name)).or_else(|| external::device_info(device, name));
    let info = info.or_else(|| vendor::info(device, name, query.room()));
    query.answer(info.ok_or(UNKNOWN_QUERY)?)
}

fn identity(device: &'static Device, name: u32) -> Option<Info> {
    let adapter = device.adapter;
    Some(match name {
        cl::CL_DEVICE_TYPE => Info::ulong(device_type(device)),
        cl::CL_DEVICE_NAME => Info::text(&adapter.name),
        cl::CL_DEVICE_VENDOR_ID => Info::uint(adapter.vendor_id),
        cl::CL_DEVICE_VENDOR => Info::text(adapter.vendor_name),
        cl::CL_DEVICE_PLATFORM => Info::handle(*PLATFORM),
        cl::CL_DEVICE_PROFILE => Info::text("FULL_PROFILE"),
        cl::CL_DEVICE_VERSION => Info::text(platform::VERSION),
        cl::CL_DEVICE_NUMERIC_VERSION => Info::version(platform::NUMERIC_VERSION),
        cl::CL_DRIVER_VERSION => Info::text(format!("{} on {}", env!("CARGO_PKG_VERSION"), adapter.driver_info)),
        // The form that the specification gives for a driver that claims no pass.
        cl::CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Info::text("v0000-01-01-00"),
        cl::CL_DEVICE_EXTENSIONS => Info::names(&extensions(device)),
        cl::CL_DEVICE_EXTENSIONS_WITH_VERSION => Info::versions(&extensions(device)),
        cl::CL_DEVICE_UUID_KHR => Info::bytes(&adapter.uuid),
        cl::CL_DRIVER_UUID_KHR => Info::bytes(&adapter.driver_uuid),
        cl::CL_DEVICE_LUID_VALID_KHR | cl::CL_DEVICE_NODE_MASK_KHR => Info::uint(0),
        cl::CL_DEVICE_LUID_KHR => Info::bytes(&[0; cl::CL_LUID_SIZE_KHR]),
        cl::CL_DEVICE_PCI_BUS_INFO_KHR => Info::each(adapter.pci_address?, Info::uint),
        cl::CL_DEVICE_AVAILABLE => Info::flag(device.engine_if_open().is_none_or(|engine| !engine.vulkan.is_lost())),
        cl::CL_DEVICE_REFERENCE_COUNT => Info::uint(1),
        cl::CL_DEVICE_PARENT_DEVICE | cl::CL_DEVICE_PARTITION_PROPERTIES => Info::null(),
        cl::CL_DEVICE_PARTITION_TYPE => Info::default(),
        cl::CL_DEVICE_PARTITION_MAX_SUB_DEVICES => Info::uint(0),
        cl::CL_DEVICE_PARTITION_AFFINITY_DOMAIN => Info::ulong(0),
        _ => return None,
    })
}

fn execution(device: &'static Device, name: u32) -> Option<Info> {
    let (limits, largest_group) = (&device.adapter.limits, device.largest_group());
    Some(match name {
        cl::CL_DEVICE_MAX_COMPUTE_UNITS => Info::uint(device.adapter.compute_units),
        // Programs multiply by it, so it is never 0.
        cl::CL_DEVICE_MAX_CLOCK_FREQUENCY => Info::uint(device.adapter.speeds().megahertz.unwrap_or(1000)),
        cl::CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => Info::uint(3),
        cl::CL_DEVICE_MAX_WORK_ITEM_SIZES => Info::each(limits.group_size, |size| Info::size(size.min(largest_group))),
        cl::CL_DEVICE_MAX_WORK_GROUP_SIZE => Info::size(largest_group),
        cl::CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::size(Capabilities::in_step(limits.subgroup_size)),
        cl::CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            let smallest = device.advertised().sub_group_sizes()[0];
            Info::uint(device.largest_group_with(smallest).div_ceil(smallest))
        }
        cl::CL_DEVICE_SUB_GROUP_SIZES_INTEL => Info::each(device.advertised().sub_group_sizes(), Info::size),
        cl::CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => Info::flag(device.has(Quirks::SUB_GROUP_PROGRESS)),
        cl::CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR => {
            let (features, bits_if) = (&device.adapter.features, |offered, bits| if offered { bits } else { 0 });
            let wide = cl::CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR | cl::CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR;
            Info::ulong(
                bits_if(features.device_clock, wide)
                    | bits_if(features.subgroup_clock, cl::CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR),
            )
        }
        cl::CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => Info::flag(true),
        cl::CL_DEVICE_MAX_PARAMETER_SIZE => Info::size(4096u32),
        cl::CL_DEVICE_EXECUTION_CAPABILITIES => Info::ulong(cl::CL_EXEC_KERNEL),
        cl::CL_DEVICE_PROFILING_TIMER_RESOLUTION => Info::size(limits.timestamp_nanos.ceil() as u64),
        cl::CL_DEVICE_PRINTF_BUFFER_SIZE => Info::size(PRINTF_BUFFER_BYTES),
        cl::CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => Info::flag(true),
        cl::CL_DEVICE_QUEUE_ON_HOST_PROPERTIES | cl::CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => {
            Info::ulong(QUEUE_FLAGS)
        }
        cl::CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => {
            Info::ulong(cl::CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR)
        }
        cl::CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR
        | cl::CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | cl::CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => Info::ulong(0),
        cl::CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | cl::CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | cl::CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | cl::CL_DEVICE_MAX_ON_DEVICE_EVENTS => Info::uint(0),
        cl::CL_DEVICE_BUILT_IN_KERNELS => Info::text(""),
        cl::CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => Info::default(),
        _ => return None,
    })
}

fn memory(device: &'static Device, name: u32) -> Option<Info> {
    let limits = &device.adapter.limits;
    let orders =
        cl::CL_DEVICE_ATOMIC_ORDER_RELAXED | cl::CL_DEVICE_ATOMIC_ORDER_ACQ_REL | cl::CL_DEVICE_ATOMIC_ORDER_SEQ_CST;
    let scopes = cl::CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        | cl::CL_DEVICE_ATOMIC_SCOPE_DEVICE
        | cl::CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    Some(match name {
        cl::CL_DEVICE_ADDRESS_BITS => Info::uint(64),
        cl::CL_DEVICE_ENDIAN_LITTLE => Info::flag(true),
        cl::CL_DEVICE_ERROR_CORRECTION_SUPPORT => Info::flag(false),
        cl::CL_DEVICE_HOST_UNIFIED_MEMORY => Info::flag(device.has_unified_memory()),
        cl::CL_DEVICE_GLOBAL_MEM_SIZE => Info::ulong(device.memory_bytes()),
        cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE => Info::ulong(device.largest_allocation()),
        cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN => Info::uint(8 * device.base_alignment() as u32),
        cl::CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => Info::uint(128),
        cl::CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => Info::uint(cl::CL_READ_WRITE_CACHE),
        cl::CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => Info::uint(if device.is_cpu() { 64 } else { 128 }),
        cl::CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => {
            let typical = u64::from(device.adapter.compute_units) << 15;
            Info::ulong(device.adapter.speeds().cache_bytes.unwrap_or(typical))
        }
        cl::CL_DEVICE_LOCAL_MEM_TYPE => Info::uint(if device.is_cpu() { cl::CL_GLOBAL } else { cl::CL_LOCAL }),
        cl::CL_DEVICE_LOCAL_MEM_SIZE => Info::ulong(limits.shared_memory_bytes.into()),
        cl::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => Info::ulong(LARGEST_TABLE),
        cl::CL_DEVICE_MAX_CONSTANT_ARGS | cl::CL_DEVICE_MAX_PIPE_ARGS => Info::uint(64),
        cl::CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | cl::CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            Info::size(LARGEST_TABLE)
        }
        cl::CL_DEVICE_PIPE_SUPPORT => Info::flag(true),
        cl::CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS => Info::uint(1),
        cl::CL_DEVICE_PIPE_MAX_PACKET_SIZE => Info::uint(LARGEST_PIPE_PACKET),
        cl::CL_DEVICE_SVM_CAPABILITIES => Info::ulong(super::svm::capabilities(device)),
        cl::CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL => Info::ulong(usm::capabilities(device, Owner::Host)),
        cl::CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL => Info::ulong(usm::capabilities(device, Owner::Device)),
        cl::CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL => {
            Info::ulong(usm::capabilities(device, Owner::Both))
        }
        cl::CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
        | cl::CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => Info::ulong(0),
        cl::CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => Info::ulong(orders | scopes),
        cl::CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => Info::ulong(orders | scopes | cl::CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        cl::CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | cl::CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | cl::CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => Info::uint(0),
        _ => return None,
    })
}

fn images(device: &'static Device, name: u32) -> Option<Info> {
    let Adapter { limits, features, .. } = device.adapter;
    let count = |most: u32| Info::uint(if features.unformatted_image_writes { most } else { 0 });
    let size = |most: u64| Info::size(if features.unformatted_image_writes { most } else { 0 });
    Some(match name {
        cl::CL_DEVICE_IMAGE_SUPPORT
        | cl::CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | cl::CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => count(1),
        cl::CL_DEVICE_MAX_READ_IMAGE_ARGS => count(limits.sampled_images.min(128)),
        cl::CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS if !features.unformatted_image_reads => count(0),
        cl::CL_DEVICE_MAX_WRITE_IMAGE_ARGS | cl::CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => {
            count(limits.storage_images.min(64))
        }
        cl::CL_DEVICE_MAX_SAMPLERS => count(32),
        cl::CL_DEVICE_IMAGE2D_MAX_WIDTH | cl::CL_DEVICE_IMAGE2D_MAX_HEIGHT => {
            size(largest_image_side(device.adapter).into())
        }
        cl::CL_DEVICE_IMAGE3D_MAX_WIDTH | cl::CL_DEVICE_IMAGE3D_MAX_HEIGHT | cl::CL_DEVICE_IMAGE3D_MAX_DEPTH => {
            size(limits.image_side[2].into())
        }
        cl::CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => size(largest_image_buffer(device)),
        cl::CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => size(limits.image_layers.into()),
        _ => return None,
    })
}

fn arithmetic(device: &'static Device, name: u32) -> Option<Info> {
    let ieee = cl::CL_FP_ROUND_TO_NEAREST | cl::CL_FP_INF_NAN | cl::CL_FP_FMA;
    let bits_if = |offered: bool, bits: u64| if offered { bits } else { 0 };
    let offers = || device.advertised();
    Some(match name {
        cl::CL_DEVICE_SINGLE_FP_CONFIG => {
            let denormals = bits_if(device.keeps_fp32_denormals(), cl::CL_FP_DENORM);
            // Programs take this bit to mean that `fma` is quick.
            let slow = bits_if(!device.capabilities().fused_fma32, cl::CL_FP_FMA);
            Info::ulong(ieee & !slow | cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | denormals)
        }
        cl::CL_DEVICE_DOUBLE_FP_CONFIG => {
            // OpenCL 1.x asks for all the roundings, which only conversions can select.
            let roundings = cl::CL_FP_ROUND_TO_ZERO | cl::CL_FP_ROUND_TO_INF;
            Info::ulong(bits_if(offers().fp64, ieee | roundings | cl::CL_FP_DENORM))
        }
        cl::CL_DEVICE_HALF_FP_CONFIG => {
            Info::ulong(bits_if(offers().fp16, ieee | bits_if(offers().fp16_denormal_mode, cl::CL_FP_DENORM)))
        }
        // Work-items are the lanes of the hardware's vectors.
        cl::CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=cl::CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
        | cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => Info::uint(1),
        cl::CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
            Info::flag(offers().fp64)
        }
        cl::CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF | cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => Info::flag(offers().fp16),
        _ if FLOAT_ATOMIC_QUERIES.contains(&name) => {
            let offered = [true, offers().fp64 && offers().int64_atomics, false];
            Info::ulong(bits_if(offered[(name - FLOAT_ATOMIC_QUERIES[0]) as usize], FLOAT_ATOMICS))
        }
        cl::CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => Info::ulong(
            cl::CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR
                | cl::CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
        ),
        cl::CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        | cl::CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR => {
            Info::each([false; 6], Info::flag)
        }
        _ => return None,
    })
}

fn language(device: &'static Device, name: u32) -> Option<Info> {
    let spirv = scoria_spirv_reader::VERSIONS.iter();
    let lasting = |name: &'static std::ffi::CStr| Info::size(name.as_ptr() as u64);
    Some(match name {
        cl::CL_DEVICE_COMPILER_AVAILABLE
        | cl::CL_DEVICE_LINKER_AVAILABLE
        | cl::CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | cl::CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => Info::flag(true),
        // The highest version that is supported in full, and 2.0 would need device-side enqueue.
        cl::CL_DEVICE_OPENCL_C_VERSION => Info::text("OpenCL C 1.2 Scoria"),
        cl::CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => Info::version([1, 2, 0]),
        cl::CL_DEVICE_OPENCL_C_ALL_VERSIONS => Info::versions(
            &[[1, 0, 0], [1, 1, 0], [1, 2, 0], [3, 0, 0], [3, 1, 0]].map(|version| ("OpenCL C", version)),
        ),
        cl::CL_DEVICE_OPENCL_C_FEATURES => Info::versions(&device.advertised().features()),
        cl::CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT => Info::version([1, 0, 0]),
        cl::CL_DEVICE_IL_VERSION => {
            Info::text(Vec::from_iter(spirv.map(|[major, minor]| format!("SPIR-V_{major}.{minor}"))).join(" "))
        }
        cl::CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => Info::each(scoria_spirv_reader::INSTRUCTION_SETS, lasting),
        cl::CL_DEVICE_SPIRV_EXTENSIONS => {
            Info::each(scoria_spirv_reader::spirv_extensions(device.advertised()), lasting)
        }
        cl::CL_DEVICE_SPIRV_CAPABILITIES => {
            Info::each(scoria_spirv_reader::spirv_capabilities(device.advertised()), Info::uint)
        }
        cl::CL_DEVICE_ILS_WITH_VERSION => {
            Info::versions(&Vec::from_iter(spirv.map(|&[major, minor]| ("SPIR-V", [major, minor, 0]))))
        }
        _ => return None,
    })
}

/// Devices are never partitioned, and root devices have no count to keep.
#[entry_point(clRetainOrReleaseDevice)]
fn retain_or_release(_: &Handle<Device>) -> Result<()> {
    Ok(())
}

/// Device times are reported on the host's clock.
#[entry_point(clGetDeviceAndHostTimer)]
fn get_timers(_: &Handle<Device>, device: Out<u64>, host: Out<u64>) -> Result<()> {
    ensure(device.is_wanted() && host.is_wanted(), cl::CL_INVALID_VALUE, "a timestamp pointer is null")?;
    let now = clock::now();
    device.set(now);
    host.set(now);
    Ok(())
}

#[entry_point(clGetHostTimer)]
fn get_host_timer(_: &Handle<Device>, host: Out<u64>) -> Result<()> {
    ensure(host.is_wanted(), cl::CL_INVALID_VALUE, "the timestamp pointer is null")?;
    host.set(clock::now());
    Ok(())
}
