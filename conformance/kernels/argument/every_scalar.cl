// Scalars of every size, in an order that needs padding.
//! buffer long out[9]
//! value char a = -1
//! value long b = -5000000000
//! value uchar c = 200
//! value short d = -300
//! value float e = 7
//! value ushort f = 60000
//! value int g = -70000
//! value uint h = 4000000000
//! value ulong j = 1 << 62
//! expect out = -1, -5000000000, 200, -300, 7, 60000, -70000, 4000000000, 1 << 62
kernel void k(global long *out, char a, long b, uchar c, short d, float e, ushort f, int g, uint h, ulong j) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g; out[7] = h; out[8] = j;
}
