// A load that no work-item makes may not be made for them.
//! global 1024
//! null
//! buffer int out[1024] = i
//! value int use = 0
//! expect out = i + 1
kernel void k(global const int *optional, global int *out, int use) {
    size_t i = get_global_id(0);
    out[i] += use ? optional[i] : 1;
}
