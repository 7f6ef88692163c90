// The difference wraps only for work-items that do not use it, which are neighbours of some that do.
//! global 64
//! value uint n = 3
//! buffer int flag[1]
//! buffer ulong out[64]
//! expect out = i >= 3 ? (i - 3) * 3 : 5
kernel void k(uint n, global const int *flag, global ulong *out) {
    uint i = get_global_id(0);
    ulong result = 5;
    if (i >= n) {
        result = (ulong)(i - n) * 3;
        if (*flag > 7) out[i] = 1;
    }
    out[i] = result;
}
