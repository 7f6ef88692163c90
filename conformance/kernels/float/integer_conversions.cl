// Casts round to nearest even one way and towards zero the other, at 64 bits too.
//! buffer ulong in[4] = 16777217, 16777219, 0xFFFFFF7FFFFFFFFF, 0x8000008000000001
//! buffer long out[6]
//! value float negative = -3.99
//! expect out = 16777216, 16777220, 0xFFFFFF0000000000, 0x8000010000000000, -3, -3
kernel void k(global const ulong *in, global long *out, float negative) {
    for (int j = 0; j < 4; j++) {
        volatile float rounded = in[j];
        out[j] = (ulong)rounded;
    }
    out[4] = (long)negative;
    out[5] = (char)negative;
}
