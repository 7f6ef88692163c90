//! `libscoria.so`: an OpenCL 3.0 driver for Vulkan devices, loaded by the system's ICD loader.
//!
//! [`api`] has the C entry points, which validate and convert. [`core`] has the objects that they delegate to.

mod api;
mod core;
