// A load from one address for all work-items, which none of them makes.
//! global 64
//! buffer int out[64]
//! null
//! expect out = 1
kernel void k(global int *out, global const int *optional) {
    out[get_global_id(0)] = optional ? *optional : 1;
}
