//! Kernels, their arguments and the ranges they run over.

use std::ptr::null;

use bytemuck::Pod;

use super::object::{c_string, object};
use super::{Device, Info, Mem, Program, Sampler, Svm};
use crate::{Result, call, create, query};

object!(Kernel, clGetKernelInfo, clRetainKernel, clReleaseKernel);

impl Program {
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name)?;
        // SAFETY: the name is a C string.
        unsafe { create!(clCreateKernel(self.raw(), name.as_ptr())) }.map(Kernel)
    }
}

impl Kernel {
    pub fn set_arg(&self, index: u32, argument: &dyn Arg) -> Result {
        argument.set(self, index)
    }

    pub fn set_args(&self, arguments: &[&dyn Arg]) -> Result {
        (0..).zip(arguments).try_for_each(|(index, argument)| argument.set(self, index))
    }

    /// A separate kernel with the same arguments.
    pub fn duplicate(&self) -> Result<Self> {
        // SAFETY: the kernel is live.
        unsafe { create!(clCloneKernel(self.0)) }.map(Self)
    }

    pub fn group_info<T: Info>(&self, device: Device, name: u32) -> Result<T> {
        // SAFETY: both handles are live.
        unsafe { query!(clGetKernelWorkGroupInfo(self.0, device.raw(), name)) }
    }

    pub fn arg_info<T: Info>(&self, index: u32, name: u32) -> Result<T> {
        // SAFETY: the kernel is live.
        unsafe { query!(clGetKernelArgInfo(self.0, index, name)) }
    }
}

/// A kernel argument: any plain value or array of them, a memory object, a sampler, or one of the types below.
pub trait Arg {
    fn set(&self, kernel: &Kernel, index: u32) -> Result;
}

/// A by-value argument, given as its bytes.
pub struct Bytes<'a>(pub &'a [u8]);
/// This many bytes of local memory.
pub struct Local(pub usize);
/// A null buffer.
pub struct Null;

impl Arg for Bytes<'_> {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        // SAFETY: the value has that size.
        unsafe { call!(clSetKernelArg(kernel.0, index, self.0.len(), self.0.as_ptr().cast())) }
    }
}

impl Arg for Local {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        // SAFETY: a null value is never read.
        unsafe { call!(clSetKernelArg(kernel.0, index, self.0, null())) }
    }
}

impl Arg for Svm {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        // SAFETY: the pointer is the start of a live allocation.
        unsafe { call!(clSetKernelArgSVMPointer(kernel.0, index, self.raw())) }
    }
}

impl<T: Pod> Arg for T {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        Bytes(bytemuck::bytes_of(self)).set(kernel, index)
    }
}

impl Arg for Null {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        0usize.set(kernel, index)
    }
}

impl Arg for Mem {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        (self.raw() as usize).set(kernel, index)
    }
}

impl Arg for Sampler {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        (self.raw() as usize).set(kernel, index)
    }
}

/// The work-items of a launch. A number or an array of numbers converts into one with no group size.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub dimensions: u32,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: Option<[usize; 3]>,
}

impl Range {
    pub fn new(global: &[usize]) -> Self {
        Self { dimensions: global.len() as u32, global: padded(global, 1), local: None, offset: None }
    }

    /// One dimension, in groups of `local`.
    pub fn groups(global: usize, local: usize) -> Self {
        Self::new(&[global]).local(&[local])
    }

    pub fn local(self, local: &[usize]) -> Self {
        Self { local: Some(padded(local, 1)), ..self }
    }

    pub fn offset(self, offset: &[usize]) -> Self {
        Self { offset: Some(padded(offset, 0)), ..self }
    }
}

fn padded(values: &[usize], fill: usize) -> [usize; 3] {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(fill))
}

impl From<usize> for Range {
    fn from(global: usize) -> Self {
        Self::new(&[global])
    }
}

impl<const N: usize> From<[usize; N]> for Range {
    fn from(global: [usize; N]) -> Self {
        Self::new(&global)
    }
}
