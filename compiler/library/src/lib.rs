//! The OpenCL C built-in functions, as embedded LLVM bitcode.
