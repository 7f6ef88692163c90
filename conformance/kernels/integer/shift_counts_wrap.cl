// Only a count's low bits matter, and vectors of narrow types are not promoted.
//! global 80
//! buffer long out[320]
//! expect out = 0x80000001 << i / 4 % 32 & 0xFFFFFFFF, -1000000007 >> i / 4 % 32, 3 << i / 4 % 64, 0x81 >> i / 4 % 8
kernel void k(global long4 *out) {
    uint n = get_global_id(0);
    out[n] = (long4)(0x80000001u << n, -1000000007 >> n, 3L << n, ((uchar2)0x81 >> (uchar2)n).y);
}
