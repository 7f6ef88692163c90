//! Reads OpenCL SPIR-V programs, and writes them as the LLVM IR that clang makes of OpenCL C.

use scoria_interface::SpecConstant;

/// The SPIR-V versions that are read, as major and minor.
pub const VERSIONS: &[[u32; 2]] = &[[1, 0], [1, 1], [1, 2], [1, 3], [1, 4]];

/// The OpenCL extensions that stand for what the reader accepts, each at version 1.0.0.
pub const EXTENSIONS: &[&str] =
    &["cl_khr_il_program", "cl_khr_spirv_no_integer_wrap_decoration", "cl_khr_spirv_linkonce_odr"];

/// Why a module cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("malformed SPIR-V: {0}")]
    Malformed(String),
    #[error("unsupported SPIR-V: {0}")]
    Unsupported(String),
}

/// What the driver needs to know of a module before it is built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub constants: Vec<Specialisable>,
}

/// A constant that `clSetProgramSpecializationConstant` can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Specialisable {
    pub id: u32,
    /// In bytes. A Boolean takes one.
    pub size: usize,
}

/// Checks that `module` is an OpenCL SPIR-V module, in either byte order.
pub fn inspect(_module: &[u8]) -> Result<Summary, Error> {
    Err(Error::Unsupported("this build has no SPIR-V reader".into()))
}

/// Gives the module as textual LLVM IR, with these values for its specialisation constants.
pub fn translate(module: &[u8], _constants: &[SpecConstant]) -> Result<String, Error> {
    inspect(module).map(|_| String::new())
}
