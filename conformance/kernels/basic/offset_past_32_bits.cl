// Ids are 64 bits wide.
//! global 64
//! offset 8589934560
//! buffer ulong out[64]
//! expect out = 8589934560 + i
kernel void k(global ulong *out) {
    out[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
}
