//! A small, safe OpenCL client over the system's ICD loader.
//!
//! Arguments reach the platform unchecked wherever that is memory-safe, so tests can provoke its error codes.

mod code;
mod command_buffer;
mod context;
mod device;
mod event;
mod kernel;
mod memory;
mod object;
mod program;
mod queue;
mod sharing;
pub mod sys;
mod transfer;
mod usm;

pub use code::Code;
pub use command_buffer::CommandBuffer;
pub use context::Context;
pub use device::{Device, Platform};
pub use event::Event;
pub use kernel::{Arg, Bytes, Kernel, Local, Null, Range};
pub use memory::{ImageShape, Mem, Sampler, Svm};
pub use object::{Info, check, create, query};
pub use program::Program;
pub use queue::{Commands, Queue};
pub use sharing::Semaphore;
pub use transfer::{Mapping, Rect};
pub use usm::{Usm, UsmHeap, UsmKind, UsmPointer};
