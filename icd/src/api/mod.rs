//! The C entry points. Each validates its arguments, converts them and delegates to [`crate::core`].

mod buffer;
mod command_buffer;
mod context;
mod device;
mod dispatch;
mod event;
mod external;
mod external_memory;
mod ffi;
mod gl;
mod image;
mod image_transfer;
mod info;
mod kernel;
mod launch;
mod map;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
mod semaphore;
mod shown;
mod svm;
mod unsupported;
mod vendor;
