// Switches on 8 and 64 bits, with negative and large cases.
//! global 5
//! buffer long in[5] = -1, 1 << 40, 255, (1 << 40) + 3, 3
//! buffer int out[5]
//! expect out = 11, 2, 10, 20, 23
kernel void k(global const long *in, global int *out) {
    size_t i = get_global_id(0);
    switch (in[i]) {
    case -1: out[i] += 1; break;
    case 1L << 40: atomic_add(out + i, 2); break;
    case 3: atomic_or(out + i, 3);
    }
    switch ((char)in[i]) {
    case -1: out[i] += 10; break;
    case 3: atomic_add(out + i, 20); break;
    case -128: out[i] = 0;
    }
}
