//! Compiles OpenCL C and OpenCL SPIR-V to Vulkan SPIR-V.
