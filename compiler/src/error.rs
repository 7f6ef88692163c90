//! Why a build fails.

use scoria_interface::Failure;

pub struct Error {
    pub failure: Failure,
    /// For the build log. Empty when clang has said it all.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A fault of the user's program.
    pub fn program(message: impl ToString) -> Self {
        Self { failure: Failure::Program, message: message.to_string() }
    }

    pub fn malformed(message: impl ToString) -> Self {
        Self { failure: Failure::Malformed, message: message.to_string() }
    }

    /// A fault of ours.
    pub fn internal(message: impl std::fmt::Display) -> Self {
        Self { failure: Failure::Compiler, message: format!("internal error in scoria-cc: {message}") }
    }
}
