//! The contract with the ICD loader: the dispatch table, the lookup of functions by name, and the exported symbols.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Once};

use opencl_sys as cl;
use opencl_sys::cl_icd::cl_icd_dispatch;
use scoria_entry_point::entry_point;

use super::ffi::FromC;
use crate::base::error::Result;
use crate::base::handle::{DISPATCH, DISPATCH_DATA, Handle};
use crate::base::logger;
use crate::platform::Platform;

/// In the entries of `clGetPlatformIDs` and `clUnloadCompiler`, which no loader calls, it announces `cl_khr_icd` 2.0.
const ICD2_TAG: usize = 0x4F50_454E_434C_3331;

/// Only ocl-icd asks for `clGetPlatformInfo` by name. It is not offered version 2.0, because its release 2.3.3 moves
/// the dispatch data after handing it over, and so crashes as soon as a second platform is installed.
static LOADER_IS_OCL_ICD: AtomicBool = AtomicBool::new(false);

type Named = (&'static str, usize);

/// Builds the table and the list of names. Entries in `typed` are checked against their C types; each function in
/// `erased` serves several entries, and so has the type of none.
macro_rules! functions {
    (
        typed { $($module:ident: $($entry:ident)+;)+ }
        erased { $($function:expr => $($erased:ident)+;)+ }
        by_name { $($home:ident: $($extension:ident)+;)+ }
        aliases { $($target:expr => $($alias:ident)+;)+ }
    ) => {
        #[allow(clippy::missing_transmute_annotations)]
        fn table() -> cl_icd_dispatch {
            let is_plain = LOADER_IS_OCL_ICD.load(Ordering::Relaxed);
            let tagged = |function: *const ()| if is_plain { function as usize } else { ICD2_TAG };
            // SAFETY: an entry holds any address, and each erased function can take its entries' arguments.
            unsafe {
                cl_icd_dispatch {
                    clGetPlatformIDs: std::mem::transmute(tagged(super::platform::clIcdGetPlatformIDsKHR as _)),
                    clUnloadCompiler: std::mem::transmute(tagged(super::platform::clUnloadCompiler as _)),
                    $($($entry: Some(super::$module::$entry),)+)+
                    $($($erased: std::mem::transmute($function as *const ()),)+)+
                }
            }
        }

        fn core_functions() -> Vec<Named> {
            vec![
                $($((stringify!($entry), super::$module::$entry as *const () as usize),)+)+
                $($((stringify!($erased), $function as *const () as usize),)+)+
            ]
        }

        fn extension_functions() -> Vec<Named> {
            vec![
                $($((stringify!($extension), super::$home::$extension as *const () as usize),)+)+
                $($((stringify!($alias), $target as *const () as usize),)+)+
            ]
        }
    };
}

functions! {
    typed {
        dispatch: clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform;
        buffer: clEnqueueCopyBuffer clEnqueueCopyBufferRect clEnqueueFillBuffer clEnqueueReadBuffer
            clEnqueueReadBufferRect clEnqueueWriteBuffer clEnqueueWriteBufferRect;
        context: clCreateContext clCreateContextFromType clGetContextInfo clReleaseContext clRetainContext
            clSetContextDestructorCallback;
        device: clGetDeviceAndHostTimer clGetDeviceInfo clGetHostTimer;
        event: clCreateUserEvent clEnqueueBarrier clEnqueueBarrierWithWaitList clEnqueueMarker
            clEnqueueMarkerWithWaitList clEnqueueWaitForEvents clGetEventInfo clGetEventProfilingInfo clReleaseEvent
            clRetainEvent clSetEventCallback clSetUserEventStatus clWaitForEvents;
        gl: clCreateEventFromGLsyncKHR clCreateFromGLBuffer clCreateFromGLRenderbuffer clCreateFromGLTexture
            clCreateFromGLTexture2D clCreateFromGLTexture3D clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects
            clGetGLContextInfoKHR clGetGLObjectInfo clGetGLTextureInfo;
        image: clCreateImage clCreateImage2D clCreateImage3D clCreateImageWithProperties clGetImageInfo
            clGetSupportedImageFormats;
        image_transfer: clEnqueueCopyBufferToImage clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueFillImage
            clEnqueueReadImage clEnqueueWriteImage;
        kernel: clCloneKernel clCreateKernel clCreateKernelsInProgram clGetKernelArgInfo clGetKernelInfo
            clGetKernelSubGroupInfo clGetKernelWorkGroupInfo clReleaseKernel clRetainKernel clSetKernelArg
            clSetKernelArgSVMPointer clSetKernelExecInfo;
        launch: clEnqueueNDRangeKernel clEnqueueTask;
        map: clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject;
        memory: clCreateBuffer clCreateBufferWithProperties clCreatePipe clCreateSubBuffer clEnqueueMigrateMemObjects
            clGetMemObjectInfo clGetPipeInfo clReleaseMemObject clRetainMemObject clSetMemObjectDestructorCallback;
        platform: clGetDeviceIDs clGetPlatformInfo clUnloadPlatformCompiler;
        program: clBuildProgram clCompileProgram clCreateProgramWithBinary clCreateProgramWithBuiltInKernels
            clCreateProgramWithIL clCreateProgramWithSource clGetProgramBuildInfo clGetProgramInfo clLinkProgram
            clReleaseProgram clRetainProgram clSetProgramSpecializationConstant;
        queue: clCreateCommandQueue clCreateCommandQueueWithProperties clFinish clFlush clGetCommandQueueInfo
            clReleaseCommandQueue clRetainCommandQueue;
        sampler: clCreateSampler clCreateSamplerWithProperties clGetSamplerInfo clReleaseSampler clRetainSampler;
        svm: clEnqueueSVMFree clEnqueueSVMMap clEnqueueSVMMemFill clEnqueueSVMMemcpy clEnqueueSVMMigrateMem
            clEnqueueSVMUnmap clSVMAlloc clSVMFree;
        unsupported: clCreateSubDevices clSetCommandQueueProperty clSetDefaultDeviceCommandQueue
            clSetProgramReleaseCallback;
    }
    erased {
        super::device::clRetainOrReleaseDevice => clRetainDevice clReleaseDevice clRetainDeviceEXT clReleaseDeviceEXT;
        super::kernel::clGetKernelSubGroupInfo => clGetKernelSubGroupInfoKHR;
        super::launch::clGetKernelSuggestedLocalWorkSizeKHR => clGetKernelSuggestedLocalWorkSize;
        super::unsupported::clCreateSubDevices => clCreateSubDevicesEXT;
        super::unsupported::clEnqueueNativeKernel => clEnqueueNativeKernel;
        super::unsupported::from_3 => clCreateEventFromEGLSyncKHR clCreateFromD3D10BufferKHR clCreateFromD3D11BufferKHR;
        super::unsupported::from_4 => clCreateFromD3D10Texture2DKHR clCreateFromD3D10Texture3DKHR
            clCreateFromD3D11Texture2DKHR clCreateFromD3D11Texture3DKHR;
        super::unsupported::from_5 => clCreateFromDX9MediaSurfaceKHR clCreateFromEGLImageKHR;
        super::unsupported::status => clEnqueueAcquireD3D10ObjectsKHR clEnqueueAcquireD3D11ObjectsKHR
            clEnqueueAcquireDX9MediaSurfacesKHR clEnqueueAcquireEGLObjectsKHR
            clEnqueueReleaseD3D10ObjectsKHR clEnqueueReleaseD3D11ObjectsKHR clEnqueueReleaseDX9MediaSurfacesKHR
            clEnqueueReleaseEGLObjectsKHR clGetDeviceIDsFromD3D10KHR
            clGetDeviceIDsFromD3D11KHR clGetDeviceIDsFromDX9MediaAdapterKHR;
    }
    by_name {
        command_buffer: clCommandBarrierWithWaitListKHR clCommandCopyBufferKHR clCommandCopyBufferRectKHR
            clCommandCopyBufferToImageKHR clCommandCopyImageKHR clCommandCopyImageToBufferKHR clCommandFillBufferKHR
            clCommandFillImageKHR clCommandNDRangeKernelKHR clCommandSVMMemFillKHR clCommandSVMMemcpyKHR
            clCreateCommandBufferKHR clEnqueueCommandBufferKHR clFinalizeCommandBufferKHR clGetCommandBufferInfoKHR
            clReleaseCommandBufferKHR clRetainCommandBufferKHR;
        dispatch: clIcdGetFunctionAddressForPlatformKHR clIcdSetPlatformDispatchDataKHR;
        external_memory: clEnqueueAcquireExternalMemObjectsKHR clEnqueueReleaseExternalMemObjectsKHR;
        gl: clCreateEventFromGLsyncKHR clCreateFromGLBuffer clCreateFromGLRenderbuffer clCreateFromGLTexture
            clCreateFromGLTexture2D clCreateFromGLTexture3D clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects
            clGetGLContextInfoKHR clGetGLObjectInfo clGetGLTextureInfo;
        kernel: clSetKernelArgDevicePointerEXT clSetKernelArgMemPointerINTEL;
        launch: clGetKernelSuggestedLocalWorkSizeKHR;
        platform: clGetPlatformInfo clIcdGetPlatformIDsKHR;
        semaphore: clCreateSemaphoreWithPropertiesKHR clEnqueueSignalSemaphoresKHR clEnqueueWaitSemaphoresKHR
            clGetSemaphoreHandleForTypeKHR clGetSemaphoreInfoKHR clReImportSemaphoreSyncFdKHR clReleaseSemaphoreKHR
            clRetainSemaphoreKHR;
        usm: clDeviceMemAllocINTEL clEnqueueMemAdviseINTEL clEnqueueMemFillINTEL clEnqueueMemcpyINTEL
            clEnqueueMigrateMemINTEL clGetMemAllocInfoINTEL clHostMemAllocINTEL clMemBlockingFreeINTEL clMemFreeINTEL
            clSharedMemAllocINTEL;
    }
    aliases {
        super::kernel::clGetKernelSubGroupInfo => clGetKernelSubGroupInfoKHR;
        super::program::clCreateProgramWithIL => clCreateProgramWithILKHR;
        super::queue::clCreateCommandQueueWithProperties => clCreateCommandQueueWithPropertiesKHR;
    }
}

/// Runs before the first handle is made.
pub fn initialise() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        logger::install();
        // The driver has its own copy of Rust's runtime, so this hook is not the application's.
        std::panic::set_hook(Box::new(|panic| log::info!("{panic}")));
        DISPATCH.store(Box::into_raw(Box::new(table())).cast(), Ordering::Relaxed);
    });
}

fn find(functions: &[Named], name: Option<&CStr>) -> Option<*mut c_void> {
    let name = name?.to_bytes();
    functions.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, address)| address as _)
}

/// The one symbol that loaders need; they find the rest through it.
///
/// # Safety
/// `name` is null or a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    static FUNCTIONS: LazyLock<Vec<Named>> = LazyLock::new(extension_functions);
    // SAFETY: the caller's promise.
    let name = unsafe { FromC::from_c(name) }.unwrap_or_default();
    LOADER_IS_OCL_ICD.fetch_or(name == Some(c"clGetPlatformInfo"), Ordering::Relaxed);
    find(&FUNCTIONS, name).unwrap_or_default()
}

/// # Safety
/// `platform` is null or a live handle, and `name` is null or a string.
#[allow(non_snake_case)]
unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: *mut c_void,
    name: *const c_char,
) -> *mut c_void {
    // SAFETY: the caller's promise.
    unsafe { Handle::<Platform>::from_raw(platform).map(|_| clGetExtensionFunctionAddress(name)) }.unwrap_or_default()
}

/// # Safety
/// `name` is null or a string.
#[allow(non_snake_case)]
unsafe extern "C" fn clIcdGetFunctionAddressForPlatformKHR(_: cl::cl_platform_id, name: *const c_char) -> *mut c_void {
    static FUNCTIONS: LazyLock<Vec<Named>> = LazyLock::new(core_functions);
    // SAFETY: the caller's promise.
    unsafe {
        find(&FUNCTIONS, FromC::from_c(name).unwrap_or_default()).unwrap_or_else(|| clGetExtensionFunctionAddress(name))
    }
}

/// The loader calls this before anything but the platform exists.
#[entry_point(clIcdSetPlatformDispatchDataKHR)]
fn set_dispatch_data(platform: &Handle<Platform>, data: *mut c_void) -> Result<()> {
    DISPATCH_DATA.store(data, Ordering::Relaxed);
    platform.dispatch_data.store(data, Ordering::Relaxed);
    Ok(())
}

/// The specification has drivers export this, and the next, under their own names too.
///
/// # Safety
/// As OpenCL asks.
#[unsafe(no_mangle)]
unsafe extern "C" fn clIcdGetPlatformIDsKHR(room: u32, platforms: *mut cl::cl_platform_id, count: *mut u32) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { super::platform::clIcdGetPlatformIDsKHR(room, platforms, count) }
}

/// # Safety
/// As OpenCL asks.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetPlatformInfo(
    platform: cl::cl_platform_id,
    name: u32,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { super::platform::clGetPlatformInfo(platform, name, room, value, size) }
}
