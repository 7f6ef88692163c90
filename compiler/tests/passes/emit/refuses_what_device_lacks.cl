// Inline assembly, SPIR-V and stored binaries can ask for what the front end would not have offered.
// Run: --device int64_atomics=false

kernel void k(global ulong *p) { asm volatile("red.global.add.u64 [%0], 1;" ::"l"(p) : "memory"); }

// Expected:
// scoria-cc: kernel 'k' needs cl_khr_int64_base_atomics, which this device lacks
