//! Tests, outside suites and the benchmark, for any OpenCL platform.
