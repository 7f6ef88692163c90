// A program that has its own stand-in for one of Intel's functions keeps it.
//! needs scoria
//! buffer int out[1]
//! expect out = 12
int intel_sub_group_shuffle(int value, int lane) { return value * lane; }
kernel void k(global int *out) { *out = intel_sub_group_shuffle(3, 4); }
