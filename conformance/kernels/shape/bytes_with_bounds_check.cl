// Merging neighbours' accesses must respect a bound that falls inside a merged run.
//! global 4096
//! local 256
//! buffer uchar in[4096] = noise(i)
//! buffer uchar out[4096] = 77
//! value int n = 4003
//! expect out = i < 4003 ? in[i] * 3 + 1 : 77
kernel void k(global const uchar *in, global uchar *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i] * 3 + 1;
}
