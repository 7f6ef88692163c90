// One local array written as shorts and read as bytes, longs and vectors.
//! global 64
//! local 64
//! buffer ulong out[64]
//! expect out = i * 3 % 64 + (i % 16 * 4 * 0x0001000100010001 + 0x0003000200010000) + (i % 4 * 16 + 13)
kernel void k(global ulong *out) {
    local ushort shorts[64] __attribute__((aligned(32)));
    size_t l = get_local_id(0);
    shorts[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = ((local uchar *)shorts)[l * 3 % 64 * 2] + ((local ulong *)shorts)[l % 16] +
             ((local ushort16 *)shorts)[l % 4].sd;
}
