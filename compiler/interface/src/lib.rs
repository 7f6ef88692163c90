//! What the driver and the compiler agree on: requests, kernel descriptions and the launch ABI.
//!
//! The driver runs `scoria-cc --serve` with an encoded [`Request`] on standard input, and reads an encoded
//! [`Response`] from standard output.

mod capabilities;
mod executable;
mod fusion;
mod launch;
mod options;
mod request;

pub use capabilities::{Capabilities, DenormalInstructions, Denormals, FloatAtomics, Independence, Versioned};
pub use executable::{
    AddressSpace, Argument, ArgumentKind, Demands, Executable, ImageAccess, ImageShape, Kernel, PrintfArgument,
    PrintfKind, Relocation, Segment, SegmentId,
};
pub use fusion::{Amount, Binding, Count, ElementWise, MOST_BYTES, MOST_ELEMENTS, Member, Reach};
pub use launch::{
    Addressing, ArgumentFacts, Coarsening, Code, Descriptor, Effects, Facts, Format, ImageProperty, Overflow,
    PIPE_HEADER_BYTES, PRINTF_HEADER_BYTES, Parameter, SMALL_BUFFER_BYTES, STAND_IN_INVOCATIONS, Slot, SpecId, Sum,
    Unrolling, Usage, WINDOW_MARGIN, shape_words,
};
pub use options::{Options, Standard};
pub use request::{Bitcode, Failure, FileRead, Found, Goal, Header, Input, Output, Request, Response, SpecConstant};

/// Encodes a message between two parts of the same build.
pub fn encode<T: serde::Serialize>(message: &T) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every message has a known length")
}

/// Decodes what [`encode`] made, or gives `None` for anything else.
pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
