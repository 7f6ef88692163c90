// Narrow scalars widen before arithmetic, and wrap when stored.
//! buffer int out[8]
//! value uchar u = 200
//! value char c = -100
//! value ushort w = 65535
//! expect out = 400, 144, 56, 0, 1, -201, 156, 1
kernel void k(global int *out, uchar u, char c, ushort w) {
    out[0] = u + u; out[1] = (uchar)(u + u); out[2] = (char)(c + c); out[3] = (ushort)(w + 1);
    out[4] = c < u; out[5] = ~u; out[6] = (uchar)c; out[7] = c > 1u;
}
