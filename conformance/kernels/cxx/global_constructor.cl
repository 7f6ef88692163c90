// A program-scope object's constructor runs once, before the first kernel.
//! options -cl-std=CLC++2021
//! needs cl_ext_cxx_for_opencl
//! launches 2
//! buffer int out[1]
//! expect out = 56
struct Counter {
    int value;
    Counter(int n) : value(0) { while (n) value += n--; }
};
Counter counter(10);
kernel void k(global int *out) { *out = counter.value++; }
