//! Build options, parsed.

use bstr::BString;
use serde::{Deserialize, Serialize};

/// The language that `-cl-std` names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Standard {
    C10,
    C11,
    #[default]
    C12,
    C20,
    C30,
    Cxx10,
    Cxx2021,
}

/// The options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.
///
/// Those that shape code are recorded in the program's bitcode, so later steps need not repeat them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Options {
    pub standard: Standard,
    /// `-D`, `-U`, `-I`, `-w`, `-Werror` and the `-cl-*` flags, each as one clang argument, in the user's order.
    /// Paths and string literals need not be UTF-8.
    pub front_end: Vec<BString>,
    /// `-create-library`.
    pub create_library: bool,
}
