//! Programs.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use super::object::{c_string, object, pointer_or_null};
use super::sys::*;
use super::{Context, Info};
use crate::{Error, Result, call, create, query};

object!(Program, clGetProgramInfo, clRetainProgram, clReleaseProgram);

impl Context {
    /// A program that is not built yet.
    pub fn program(&self, source: impl AsRef<[u8]>) -> Result<Program> {
        // A length of zero means "terminated", so there has to be a terminator.
        let terminated = [source.as_ref(), &[0]].concat();
        let (text, length) = (terminated.as_ptr().cast(), terminated.len() - 1);
        // SAFETY: there is one string of that length.
        unsafe { create!(clCreateProgramWithSource(self.raw(), 1, &text, &length)) }.map(Program)
    }

    pub fn build(&self, source: impl AsRef<[u8]>, options: &str) -> Result<Program> {
        let program = self.program(source)?;
        program.build(options)?;
        Ok(program)
    }

    /// A program for the context's first device.
    pub fn program_from_binary(&self, binary: &[u8]) -> Result<Program> {
        let device = self.info::<Vec<usize>>(CL_CONTEXT_DEVICES)?[0] as cl_device_id;
        // SAFETY: there is one device and one binary of that length.
        unsafe {
            create!(clCreateProgramWithBinary(self.raw(), 1, &device, &binary.len(), &binary.as_ptr(), null_mut()))
        }
        .map(Program)
    }

    pub fn program_from_il(&self, il: &[u8]) -> Result<Program> {
        // SAFETY: the module has that length.
        unsafe { create!(clCreateProgramWithIL(self.raw(), il.as_ptr().cast(), il.len())) }.map(Program)
    }

    pub fn link(&self, inputs: &[&Program], options: &str) -> Result<Program> {
        let (options, inputs) = (c_string(options)?, inputs.iter().map(|input| input.0).collect::<Vec<_>>());
        let (count, inputs) = (inputs.len() as u32, pointer_or_null(&inputs));
        // SAFETY: the list holds `count` live programs.
        unsafe { create!(clLinkProgram(self.raw(), 0, null(), options.as_ptr(), count, inputs, None, null_mut())) }
            .map(Program)
    }
}

impl Program {
    pub fn build(&self, options: &str) -> Result {
        let options = c_string(options)?;
        // SAFETY: the options are a C string.
        self.with_log(unsafe { call!(clBuildProgram(self.0, 0, null(), options.as_ptr(), None, null_mut())) })
    }

    /// Compiles without linking. Each header comes with the name that the source includes it by.
    pub fn compile(&self, options: &str, headers: &[(&str, &Program)]) -> Result {
        let options = c_string(options)?;
        let names: Vec<CString> = headers.iter().map(|(name, _)| c_string(name)).collect::<Result<_>>()?;
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let programs: Vec<_> = headers.iter().map(|(_, program)| program.0).collect();
        let (count, programs, names) = (headers.len() as u32, pointer_or_null(&programs), pointer_or_null(&names));
        // SAFETY: both lists hold `count` entries.
        self.with_log(unsafe {
            call!(clCompileProgram(self.0, 0, null(), options.as_ptr(), count, programs, names, None, null_mut()))
        })
    }

    fn with_log(&self, result: Result) -> Result {
        match result {
            Err(Error::Call { code, .. }) => {
                Err(Error::Build { code, log: self.build_info(CL_PROGRAM_BUILD_LOG).unwrap_or_default() })
            }
            other => other,
        }
    }

    /// Asks about the build for the program's first device.
    pub fn build_info<T: Info>(&self, name: u32) -> Result<T> {
        let device = self.info::<Vec<usize>>(CL_PROGRAM_DEVICES)?[0] as cl_device_id;
        // SAFETY: both handles are live.
        unsafe { query!(clGetProgramBuildInfo(self.0, device, name)) }
    }

    /// The binary for the program's first device.
    pub fn binary(&self) -> Result<Vec<u8>> {
        let sizes: Vec<usize> = self.info(CL_PROGRAM_BINARY_SIZES)?;
        let mut binaries: Vec<_> = sizes.iter().map(|&size| vec![0u8; size]).collect();
        let mut places: Vec<_> = binaries.iter_mut().map(|binary| binary.as_mut_ptr()).collect();
        let size = size_of_val(places.as_slice());
        // SAFETY: each place has room for its binary.
        unsafe { call!(clGetProgramInfo(self.0, CL_PROGRAM_BINARIES, size, places.as_mut_ptr().cast(), null_mut())) }?;
        Ok(binaries.swap_remove(0))
    }
}
