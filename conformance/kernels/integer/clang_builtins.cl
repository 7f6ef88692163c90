// Built-ins that programs ported from C and CUDA use.
//! buffer ulong out[6]
//! value ulong x = 0x0123456789ABCDE0
//! expect out = 0xE0CDAB8967452301, 0x07B3D591, 7, 5, 28, 1
kernel void k(global ulong *out, ulong x) {
    ulong product;
    out[0] = __builtin_bswap64(x); out[1] = __builtin_bitreverse32(x); out[2] = __builtin_clzl(x);
    out[3] = __builtin_ctzl(x); out[4] = __builtin_popcountl(x); out[5] = __builtin_mul_overflow(x, x, &product);
}
