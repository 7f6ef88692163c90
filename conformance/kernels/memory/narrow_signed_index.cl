// An index narrowed to a signed byte turns negative part of the way through the launch.
//! global 64
//! buffer uchar table[512] = noise(i)
//! buffer uchar out[64]
//! expect out = table[i < 28 ? 356 + i : 100 + i]
kernel void k(global const uchar *table, global uchar *out) {
    size_t i = get_global_id(0);
    out[i] = (table + 256)[(char)(i + 100)];
}
