// Vectors by value, more than push constants hold.
//! buffer long out[6]
//! value char a[2] = i + 1
//! value long b[16] = i << 40
//! value uchar c[4] = 250 + i
//! value float d[16] = i
//! value short e[8] = -i
//! value long f[16] = 100 + i
//! expect out = 2, 15 << 40, 252, 9, -7, 100
kernel void k(global long *out, char2 a, long16 b, uchar3 c, float16 d, short8 e, long16 f) {
    out[0] = a.y; out[1] = b.sf; out[2] = c.z; out[3] = d.s9; out[4] = e.s7; out[5] = f.s0;
}
