// Linear ids leave the offset out.
//! options -cl-std=CL3.0
//! global 8 4 2
//! local 4 2 2
//! offset 3 2 1
//! buffer uint out[64]
//! expect out = i % 4 + i / 8 % 2 * 4 + i / 32 * 8
kernel void k(global uint *out) {
    out[get_global_linear_id()] = get_local_linear_id();
}
