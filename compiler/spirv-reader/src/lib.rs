//! Reads OpenCL SPIR-V programs, and writes them as the LLVM IR that clang makes of OpenCL C.
//!
//! The reader checks what it needs in order to translate. That operands have fitting types, and that definitions
//! dominate their uses, is left to LLVM's parser and verifier.

mod annotations;
mod binary;
mod constants;
mod function;
mod instructions;
mod kernel;
mod mangle;
mod module;
mod support;
mod types;
mod value;

use std::collections::HashMap;

use scoria_interface::SpecConstant;
use spirv::{Decoration, Op};

use annotations::Annotations;
pub use support::{INSTRUCTION_SETS, spirv_capabilities, spirv_extensions};

/// The SPIR-V versions that are read, as major and minor.
pub const VERSIONS: &[[u32; 2]] = &[[1, 0], [1, 1], [1, 2], [1, 3], [1, 4], [1, 5], [1, 6]];

/// The OpenCL extensions that stand for what the reader accepts, each at version 1.0.0.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_il_program",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_queries",
];

/// Why a module cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("malformed SPIR-V: {0}")]
    Malformed(String),
    #[error("unsupported SPIR-V: {0}")]
    Unsupported(String),
}

type Result<T = (), E = Error> = std::result::Result<T, E>;

fn malformed(what: impl Into<String>) -> Error {
    Error::Malformed(what.into())
}

fn unsupported(what: impl Into<String>) -> Error {
    Error::Unsupported(what.into())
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
pub fn inspect(module: &[u8]) -> Result<Summary> {
    let words = binary::words(module)?;
    let instructions = binary::instructions(&words)?;
    let annotations = Annotations::gather(&instructions)?;
    let (mut sizes, mut constants) = (HashMap::new(), Vec::new());
    for instruction in instructions {
        instruction.read(|op, operands| {
            match op {
                Op::TypeBool => drop(sizes.insert(operands.word()?, 1)),
                Op::TypeInt | Op::TypeFloat => drop(sizes.insert(operands.word()?, operands.word()?.div_ceil(8))),
                Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                    let size = *sizes.get(&operands.word()?).ok_or_else(|| malformed("its type is not a scalar"))?;
                    let id = annotations.literal(operands.word()?, Decoration::SpecId);
                    constants.extend(id.map(|id| Specialisable { id, size: size as usize }));
                }
                _ => {}
            }
            Ok(())
        })?;
    }
    Ok(Summary { constants })
}

/// Gives the module as textual LLVM IR, with these values for its specialisation constants.
pub fn translate(module: &[u8], constants: &[SpecConstant]) -> Result<String> {
    let words = binary::words(module)?;
    let instructions = binary::instructions(&words)?;
    let translated = instructions.iter().try_for_each(|it| it.check_known());
    translated.and_then(|()| module::translate(&instructions, constants)).map_err(|error| {
        let (Error::Malformed(what) | Error::Unsupported(what)) = &error;
        match &support::unknown_declarations(&instructions)[..] {
            [] => error,
            names => unsupported(format!("{what}; the module needs {}", names.join(", "))),
        }
    })
}
