// A loop hands Booleans from one variable to the next, as a shift register does.
//! global 16
//! buffer int in[16] = i
//! buffer int out[64]
//! value int turns = 4
//! expect out = in[i / 4] >> i % 4 & 1 ? 7 : 0
kernel void k(global const int *in, global int *out, int turns) {
    int i = get_global_id(0);
    bool a = in[i] & 1, b = in[i] & 2, c = in[i] & 4, d = in[i] & 8;
#pragma nounroll
    for (int j = 0; j < turns; j++) {
        if (a) out[4 * i + j] = 7;
        a = b; b = c; c = d;
    }
}
