//! Reads OpenCL SPIR-V programs.
