//! The C API, for tests that need a call or a misuse that the safe wrapper cannot express.
//!
//! Constants come from `opencl-sys` and functions from `cl-sys`. The former can link the loader only through a
//! feature, which Cargo would then turn on for the driver too.

use std::ffi::c_void;

pub use cl_sys::{
    cl_image_desc, cl_image_format, clBuildProgram, clCloneKernel, clCompileProgram, clCreateBuffer,
    clCreateCommandQueue, clCreateCommandQueueWithProperties, clCreateContext, clCreateContextFromType,
    clCreateFromGLBuffer, clCreateFromGLRenderbuffer, clCreateFromGLTexture, clCreateImage, clCreateImage2D,
    clCreateImage3D, clCreateKernel, clCreateKernelsInProgram, clCreatePipe, clCreateProgramWithBinary,
    clCreateProgramWithBuiltInKernels, clCreateProgramWithIL, clCreateProgramWithSource, clCreateSampler,
    clCreateSamplerWithProperties, clCreateSubBuffer, clCreateSubDevices, clCreateUserEvent, clEnqueueAcquireGLObjects,
    clEnqueueBarrier, clEnqueueBarrierWithWaitList, clEnqueueCopyBuffer, clEnqueueCopyBufferRect,
    clEnqueueCopyBufferToImage, clEnqueueCopyImage, clEnqueueCopyImageToBuffer, clEnqueueFillBuffer,
    clEnqueueFillImage, clEnqueueMapBuffer, clEnqueueMapImage, clEnqueueMarker, clEnqueueMarkerWithWaitList,
    clEnqueueMigrateMemObjects, clEnqueueNDRangeKernel, clEnqueueNativeKernel, clEnqueueReadBuffer,
    clEnqueueReadBufferRect, clEnqueueReadImage, clEnqueueReleaseGLObjects, clEnqueueSVMFree, clEnqueueSVMMap,
    clEnqueueSVMMemFill, clEnqueueSVMMemcpy, clEnqueueSVMMigrateMem, clEnqueueSVMUnmap, clEnqueueTask,
    clEnqueueUnmapMemObject, clEnqueueWaitForEvents, clEnqueueWriteBuffer, clEnqueueWriteBufferRect,
    clEnqueueWriteImage, clFinish, clFlush, clGetCommandQueueInfo, clGetContextInfo, clGetDeviceAndHostTimer,
    clGetDeviceIDs, clGetDeviceInfo, clGetEventInfo, clGetEventProfilingInfo, clGetExtensionFunctionAddressForPlatform,
    clGetGLObjectInfo, clGetHostTimer, clGetImageInfo, clGetKernelArgInfo, clGetKernelInfo, clGetKernelSubGroupInfo,
    clGetKernelWorkGroupInfo, clGetMemObjectInfo, clGetPipeInfo, clGetPlatformIDs, clGetPlatformInfo,
    clGetProgramBuildInfo, clGetProgramInfo, clGetSamplerInfo, clGetSupportedImageFormats, clLinkProgram,
    clReleaseCommandQueue, clReleaseContext, clReleaseDevice, clReleaseEvent, clReleaseKernel, clReleaseMemObject,
    clReleaseProgram, clReleaseSampler, clRetainCommandQueue, clRetainContext, clRetainDevice, clRetainEvent,
    clRetainKernel, clRetainMemObject, clRetainProgram, clRetainSampler, clSVMAlloc, clSVMFree,
    clSetDefaultDeviceCommandQueue, clSetEventCallback, clSetKernelArg, clSetKernelArgSVMPointer, clSetKernelExecInfo,
    clSetMemObjectDestructorCallback, clSetUserEventStatus, clUnloadCompiler, clWaitForEvents,
};
pub use opencl_sys::*;

// `cl-sys` stops before OpenCL 3.0.
unsafe extern "C" {
    pub fn clSetProgramSpecializationConstant(program: cl_program, id: u32, size: usize, value: *const c_void) -> i32;
    pub fn clCreateBufferWithProperties(
        context: cl_context,
        properties: *const u64,
        flags: cl_mem_flags,
        size: usize,
        host: *mut c_void,
        status: *mut cl_int,
    ) -> cl_mem;
    pub fn clCreateImageWithProperties(
        context: cl_context,
        properties: *const u64,
        flags: cl_mem_flags,
        format: *const cl_image_format,
        description: *const cl_image_desc,
        host: *mut c_void,
        status: *mut cl_int,
    ) -> cl_mem;
    pub fn clSetContextDestructorCallback(
        context: cl_context,
        callback: Option<extern "C" fn(cl_context, *mut c_void)>,
        user_data: *mut c_void,
    ) -> cl_int;
}
