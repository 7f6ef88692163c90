// Pointers to half need no extension.
//! global 4
//! buffer ushort bits[4] = 0x3C00, 0xC100, 0x0001, 0x7BFF
//! expect bits = 0x4000, 0xC500, 0x0002, 0x7C00
kernel void k(global half *bits) {
    vstore_half(2 * vload_half(get_global_id(0), bits), get_global_id(0), bits);
}
