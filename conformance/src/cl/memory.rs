//! Buffers, images, pipes, samplers and shared virtual memory.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use bytemuck::Pod;

use super::object::object;
use super::sys::*;
use super::{Context, Info};
use crate::{Result, call, create, ensure, query};

object!(
    /// A buffer, an image or a pipe.
    Mem, clGetMemObjectInfo, clRetainMemObject, clReleaseMemObject
);
object!(Sampler, clGetSamplerInfo, clRetainSampler, clReleaseSampler);

/// An image's type and extent. Layers count as the axis after the last spatial one, as in a region.
#[derive(Clone, Copy, Debug)]
pub struct ImageShape {
    pub kind: cl_mem_object_type,
    pub region: [usize; 3],
}

impl ImageShape {
    pub fn plane(width: usize, height: usize) -> Self {
        Self { kind: CL_MEM_OBJECT_IMAGE2D, region: [width, height, 1] }
    }

    pub fn volume(region: [usize; 3]) -> Self {
        Self { kind: CL_MEM_OBJECT_IMAGE3D, region }
    }

    pub fn pixels(&self) -> usize {
        self.region.iter().product()
    }

    pub fn description(&self) -> cl_image_desc {
        let [width, second, third] = self.region;
        let (image_height, image_depth, image_array_size) = match self.kind {
            CL_MEM_OBJECT_IMAGE1D_ARRAY => (0, 0, second),
            CL_MEM_OBJECT_IMAGE2D => (second, 0, 0),
            CL_MEM_OBJECT_IMAGE2D_ARRAY => (second, 0, third),
            CL_MEM_OBJECT_IMAGE3D => (second, third, 0),
            _ => (0, 0, 0),
        };
        cl_image_desc {
            image_type: self.kind,
            image_width: width,
            image_height,
            image_depth,
            image_array_size,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        }
    }
}

impl Context {
    /// A buffer of `size` bytes with undefined contents.
    pub fn buffer(&self, flags: cl_mem_flags, size: usize) -> Result<Mem> {
        // SAFETY: there is no host pointer.
        unsafe { self.buffer_over(flags, size, null_mut()) }
    }

    /// A buffer that starts as a copy of `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Mem> {
        // SAFETY: the data is only read, and only during the call.
        unsafe { self.buffer_over(CL_MEM_COPY_HOST_PTR, size_of_val(data), data.as_ptr().cast_mut().cast()) }
    }

    /// # Safety
    /// `host` is null or points at `size` bytes, which with `CL_MEM_USE_HOST_PTR` outlive the buffer.
    pub unsafe fn buffer_over(&self, flags: cl_mem_flags, size: usize, host: *mut c_void) -> Result<Mem> {
        // SAFETY: this function's contract.
        unsafe { create!(clCreateBuffer(self.raw(), flags, size, host)) }.map(Mem)
    }

    /// An image with undefined contents. `format` is the channel order and the channel type.
    pub fn image(&self, flags: cl_mem_flags, format: [u32; 2], shape: ImageShape) -> Result<Mem> {
        // SAFETY: there is no host pointer and no parent.
        unsafe { self.image_over(flags, format, &shape.description(), null_mut()) }
    }

    /// An image that shares `buffer`'s memory. A `row_pitch` of 0 means packed.
    pub fn image_of_buffer(&self, format: [u32; 2], shape: ImageShape, buffer: &Mem, row_pitch: usize) -> Result<Mem> {
        let description = cl_image_desc { buffer: buffer.0, image_row_pitch: row_pitch, ..shape.description() };
        // SAFETY: the parent is live and there is no host pointer.
        unsafe { self.image_over(0, format, &description, null_mut()) }
    }

    /// # Safety
    /// The description's parent is null or live, and `host` is as for [`Self::buffer_over`].
    pub unsafe fn image_over(
        &self,
        flags: cl_mem_flags,
        format: [u32; 2],
        description: &cl_image_desc,
        host: *mut c_void,
    ) -> Result<Mem> {
        // SAFETY: a `cl_image_format` is two `u32`s; the caller answers for the rest.
        unsafe { create!(clCreateImage(self.raw(), flags, format.as_ptr().cast(), description, host)) }.map(Mem)
    }

    pub fn image_formats(&self, flags: cl_mem_flags, kind: cl_mem_object_type) -> Result<Vec<[u32; 2]>> {
        let mut count = 0;
        // SAFETY: only the count is written.
        unsafe { call!(clGetSupportedImageFormats(self.raw(), flags, kind, 0, null_mut(), &mut count)) }?;
        let mut formats = vec![[0; 2]; count as usize];
        if count > 0 {
            // SAFETY: there is room for `count` formats, each two `u32`s.
            unsafe {
                call!(clGetSupportedImageFormats(
                    self.raw(),
                    flags,
                    kind,
                    count,
                    formats.as_mut_ptr().cast(),
                    null_mut()
                ))
            }?;
        }
        Ok(formats)
    }

    pub fn sampler(&self, normalised: bool, addressing: cl_addressing_mode, filter: cl_filter_mode) -> Result<Sampler> {
        // SAFETY: the context is live.
        unsafe { create!(clCreateSampler(self.raw(), normalised.into(), addressing, filter)) }.map(Sampler)
    }

    pub fn pipe(&self, flags: cl_mem_flags, packet_size: u32, max_packets: u32) -> Result<Mem> {
        // SAFETY: the context is live.
        unsafe { create!(clCreatePipe(self.raw(), flags, packet_size, max_packets, null())) }.map(Mem)
    }

    pub fn svm(&self, flags: cl_svm_mem_flags, size: usize, alignment: u32) -> Result<Svm> {
        // SAFETY: the context is live.
        let address = unsafe { clSVMAlloc(self.raw(), flags, size, alignment) };
        ensure!(!address.is_null(), "clSVMAlloc of {size} bytes returned null");
        Ok(Svm { context: self.clone(), address, size })
    }
}

impl Mem {
    pub fn size(&self) -> Result<usize> {
        self.info(CL_MEM_SIZE)
    }

    pub fn sub_buffer(&self, flags: cl_mem_flags, origin: usize, size: usize) -> Result<Self> {
        let region = [origin, size];
        // SAFETY: a `cl_buffer_region` is two sizes.
        unsafe { create!(clCreateSubBuffer(self.0, flags, CL_BUFFER_CREATE_TYPE_REGION, region.as_ptr().cast())) }
            .map(Self)
    }

    pub fn image_info<T: Info>(&self, name: u32) -> Result<T> {
        // SAFETY: the object is live.
        unsafe { query!(clGetImageInfo(self.0, name)) }
    }

    pub fn pipe_info<T: Info>(&self, name: u32) -> Result<T> {
        // SAFETY: the object is live.
        unsafe { query!(clGetPipeInfo(self.0, name)) }
    }
}

/// An SVM allocation. Finish the commands that use it before dropping it.
pub struct Svm {
    context: Context,
    address: *mut c_void,
    size: usize,
}

impl Svm {
    pub fn raw(&self) -> *mut c_void {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Svm {
    fn drop(&mut self) {
        // SAFETY: the allocation belongs to this value and to that context.
        unsafe { clSVMFree(self.context.raw(), self.address) }
    }
}
