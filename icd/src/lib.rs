//! `libscoria.so`: an OpenCL 3.1 driver for Vulkan devices, loaded by the system's ICD loader.
//!
//! Each folder is a layer, and may name only those declared before it. `tests/layers.rs` reads the order from here.

/// Errors, handles, threads, the clock, the log, and the geometry of boxes.
mod base;

/// The link to an application's OpenGL.
mod gl;

/// What is known of a device without opening it.
mod device;

/// An open device's stream of batches.
mod engine;

/// Pipelines, grids and the launch ABI.
mod shader;

/// Moving bytes on a device, and between it and the host.
mod copy;

/// The list of devices, and opening and probing them.
mod platform;

/// Contexts and memory objects.
mod memory;

/// What a command is, and those that move memory.
mod command;

/// Loaded executables, launches and variants.
mod launch;

/// Programs and kernels.
mod program;

/// Queues, events and command buffers.
mod queue;

/// The C entry points, which validate, convert and delegate.
mod api;
