// Methods of a derived class called on global, local and private objects.
//! options -cl-std=CLC++2021
//! needs cl_ext_cxx_for_opencl
//! buffer int v[3] = 1, 2, 0
//! expect v = 1, 3, 9
struct First { int first; };
struct Second { int second; void bump() { second++; } };
struct Both : First, Second { int sum() const { return first + second; } };
kernel void k(global int *v) {
    local Both shared;
    auto &stored = *reinterpret_cast<global Both *>(v);
    stored.bump();
    shared = stored;
    shared.bump();
    Both mine = stored;
    v[2] = shared.sum() + mine.sum();
}
