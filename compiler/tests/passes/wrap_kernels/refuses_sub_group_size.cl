// A required sub-group size must be one that the device has.

__attribute__((intel_reqd_sub_group_size(64))) kernel void k(void) {}

// Expected:
// scoria-cc: kernel 'k' requires sub-groups of 64, but the device's are of 8 or 16 or 32
