//! One run of the compiler.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::{Capabilities, Executable, Facts, Member, Options};

/// A program as LLVM bitcode, before the built-in library is linked. It does not depend on the build of Scoria.
pub type Bitcode = serde_bytes::ByteBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub input: Input,
    pub goal: Goal,
    pub options: Options,
    pub capabilities: Capabilities,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    Source {
        #[serde(with = "serde_bytes")]
        text: Vec<u8>,
        headers: Vec<Header>,
    },
    Spirv {
        #[serde(with = "serde_bytes")]
        module: Vec<u8>,
        constants: Vec<SpecConstant>,
    },
    /// One or more earlier outputs, to be linked together.
    Bitcode(Vec<Bitcode>),
}

/// An embedded header of `clCompileProgram`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub text: Vec<u8>,
}

/// A value from `clSetProgramSpecializationConstant`, zero-extended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SpecConstant {
    pub id: u32,
    pub bits: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Goal {
    /// Bitcode alone: a compiled object or a library.
    Object,
    /// Bitcode, and an executable whose kernels have their demands but no code yet.
    Outline,
    /// An executable of one kernel or initialiser: its general code, or a variant for some facts. The input is an
    /// outline's bitcode, and the code runs with that outline's variables and constants.
    Kernel { name: String, facts: Option<Box<Facts>> },
    /// A whole executable at once, with the general code of every kernel.
    Executable,
    /// A variant that does the work of a chain of launches. The inputs are the outlines' bitcode, and are not linked. It
    /// needs no segment but its tables.
    Fused { members: Vec<Member>, facts: Box<Facts> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    pub log: String,
    /// Every path on disk that the result depends on.
    pub files: Vec<FileRead>,
    /// False when the source used `__DATE__` or its like, so that the result must not be cached.
    pub repeatable: bool,
    /// Whether it came from a cache.
    #[serde(skip)]
    pub is_recalled: bool,
    pub result: Result<Output, Failure>,
}

/// A path that the preprocessor tried, as it spelled it: relative paths start at the working directory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRead {
    /// Not a `PathBuf`, which serialises only if it is UTF-8.
    pub path: OsString,
    pub found: Found,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Found {
    /// A file or folder that appears there later could hide the header that was used.
    Nothing,
    Folder,
    /// The BLAKE3 hash of its contents.
    File([u8; 32]),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub bitcode: Bitcode,
    pub executable: Option<Executable>,
}

/// Why there is no output. The log has the details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Failure {
    /// The program has errors, or is past a limit.
    Program,
    /// The input is not bitcode or SPIR-V.
    Malformed,
    /// The compiler crashed, ran away or could not be started.
    Compiler,
}
