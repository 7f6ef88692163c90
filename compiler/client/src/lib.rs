//! Runs the compiler for the driver and caches what it makes.
