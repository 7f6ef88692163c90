//! Build options, parsed.

use bstr::BString;
use serde::{Deserialize, Serialize};

/// The language that `-cl-std` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Standard {
    C10,
    C11,
    C12,
    C20,
    C30,
    Cxx10,
    Cxx2021,
    C31,
}

/// The options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.
///
/// Those that shape code are recorded in the program's bitcode, so later steps need not repeat them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Options {
    /// With none, the compiler finds the version that the source was written in.
    pub standard: Option<Standard>,
    /// `-D`, `-U`, `-I`, `-w`, `-Werror`, `-Wno-*` and the `-cl-*` flags, each as one clang argument, in the user's order.
    /// Paths and string literals need not be UTF-8.
    pub front_end: Vec<BString>,
    /// `-create-library`.
    pub create_library: bool,
}

impl Options {
    pub fn has(&self, flag: &str) -> bool {
        self.front_end.iter().any(|option| option == flag)
    }
}
