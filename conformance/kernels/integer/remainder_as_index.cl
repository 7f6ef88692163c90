// A 64-bit remainder by a constant, of a sum that may carry past 32 bits, used as an index and as a value.
//! global 64
//! buffer uchar table[64] = noise(i)
//! buffer uchar out[128]
//! value uint start = 0x9E3779B5
//! expect out = i < 64 ? table[(i + start[0]) % 61] : (i - 64 + start[0]) % 59
kernel void k(global const uchar *table, global uchar *out, uint start) {
    size_t i = get_global_id(0);
    out[i] = table[(i + start) % 61];
    out[64 + i] = (i + start) % 59;
}
